/** Has the open programs built on another thread, one at a time, once the typing pauses. */
import { readFileSync } from "node:fs";
import { Worker } from "node:worker_threads";
import type { Home } from "../editor-commands.ts";
import type { Build, Order } from "./build.ts";
import type { Reply } from "./build-thread.ts";
import { describeBug } from "./guard.ts";
import type { Program, Programs } from "./programs.ts";

const PAUSE_MS = 300;
/** A stale build stops by itself between two passes, which keeps the thread's compiled code. */
const GRACE_MS = 2000;
const LONGEST_BUILD_MS = 300_000;
/** The compiler recurses over its input. */
const STACK_MB = 192;

const NOTHING: Build = { diagnostics: [], headlines: [] };

interface Job {
  readonly program: Program;
  readonly stale: Int32Array;
  deadline: NodeJS.Timeout;
}

export class Builds {
  private readonly done = new WeakMap<Program, Build>();
  /** Read at once, since an upgrade may remove the file while the server runs. */
  private readonly code: string;
  private worker?: Worker;
  private job?: Job;
  private pause?: NodeJS.Timeout;

  constructor(
    private readonly home: Home,
    private readonly programs: Programs,
    private readonly log: (message: string) => void,
    private readonly onBuilt: () => void,
  ) {
    this.code = readFileSync(home.script, "utf8");
  }

  /** None while it is still to come. A program with errors has nothing to wait for. */
  of(program: Program): Build | undefined {
    return program.analysis?.result.program ? this.done.get(program) : NOTHING;
  }

  /** To be called when any text has changed. */
  reconsider(): void {
    const { job } = this;
    if (job && !this.programs.allReady().includes(job.program) && !Atomics.exchange(job.stale, 0, 1)) {
      clearTimeout(job.deadline);
      job.deadline = setTimeout(() => this.abandon("it was stale"), GRACE_MS);
    }
    clearTimeout(this.pause);
    this.pause = setTimeout(() => {
      this.pause = undefined;
      this.startNext();
    }, PAUSE_MS);
  }

  private startNext(): void {
    if (this.job || this.pause) return;
    const program = this.programs.allReady().find((each) => !this.of(each));
    if (!program) return;
    const order: Order = {
      root: this.home.root,
      entry: program.entry.file,
      imports: program.imports.map(({ from, written, found }) => ({
        from: from.path,
        written,
        file: program.fileOf(found),
      })),
      stale: new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)),
    };
    const deadline = setTimeout(() => this.abandon("it took too long"), LONGEST_BUILD_MS);
    this.job = { program, stale: order.stale, deadline };
    (this.worker ??= this.startWorker()).postMessage(order);
  }

  private startWorker(): Worker {
    const worker = new Worker(this.code, { eval: true, resourceLimits: { stackSizeMb: STACK_MB } });
    return worker
      .on("message", (reply: Reply) => worker === this.worker && this.finish(reply))
      .on("error", (error) => worker === this.worker && this.abandon(error));
  }

  private abandon(failure: unknown): void {
    void this.worker?.terminate();
    this.worker = undefined;
    this.finish({ failure });
  }

  private finish(reply: Reply): void {
    const { job } = this;
    if (!job) return;
    this.job = undefined;
    clearTimeout(job.deadline);
    if (!Atomics.load(job.stale, 0)) {
      if ("failure" in reply) this.log(describeBug(`building ${job.program.entry.uri}`, reply.failure));
      this.done.set(job.program, "failure" in reply ? NOTHING : reply);
      this.onBuilt();
    }
    this.startNext();
  }
}
