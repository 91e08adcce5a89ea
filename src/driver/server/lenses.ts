/** The line above each time loop. It follows its loop through edits until a build brings a new one. */
import type { CancellationToken, CodeLens, Hover } from "vscode-languageserver";
import { hasErrors } from "../../diagnostics/diagnostic.ts";
import type { Builds } from "./builds.ts";
import type { Program, Programs } from "./programs.ts";
import { sharedEnds, type Text } from "./text.ts";

interface Line {
  readonly offset: number;
  readonly title: string;
}

interface Shown {
  readonly text: Text;
  readonly lines: readonly Line[];
  /** Whether an error keeps them from being worked out anew. */
  readonly outdated?: boolean;
}

export class Lenses {
  /** By URI. */
  private readonly shown = new Map<string, Shown>();
  /** Each says whether it is done. */
  private waiting: (() => boolean)[] = [];
  private waits = true;

  constructor(
    private readonly programs: Programs,
    private readonly builds: Builds,
  ) {}

  /** To be called with each new version of an open text. */
  follow(text: Text): void {
    const last = this.shown.get(text.uri);
    if (!last) return;
    const [before, after] = [last.text.file.text, text.file.text];
    const { head, tail } = sharedEnds(before, after);
    const lines = last.lines.flatMap((line) => {
      if (line.offset >= before.length - tail)
        return { ...line, offset: line.offset + after.length - before.length };
      return line.offset < head ? line : [];
    });
    this.shown.set(text.uri, { ...last, text, lines });
  }

  forget(uri: string): void {
    this.shown.delete(uri);
  }

  /** Takes in what has been built. Says whether any line has changed. */
  update(): boolean {
    const ready = this.programs.allReady();
    const changed = ready.filter((program) => {
      const { uri } = program.entry;
      const before = JSON.stringify(this.now(uri));
      const users = this.usersOf(program, ready);
      if (users.every((user) => this.builds.of(user))) this.shown.set(uri, this.gather(program.entry, users));
      return JSON.stringify(this.now(uri)) !== before;
    });
    this.waiting = this.waiting.filter((answer) => !answer());
    return changed.length > 0;
  }

  private now(uri: string): CodeLens[] {
    const { text, lines, outdated } = this.shown.get(uri) ?? {};
    if (!text || !lines) return [];
    return lines.map(({ offset, title }) => ({
      range: text.rangeOf({ start: offset, end: offset }),
      command: { title: outdated ? `before the error: ${title}` : title, command: "" },
    }));
  }

  /** The line of the loop whose first word is at `offset`, since some editors show no lenses. */
  hover(text: Text, offset: number): Hover | undefined {
    for (const { range, command } of this.now(text.uri)) {
      const start = text.offsetAt(range.start);
      const end = start + text.file.text.slice(start).search(/\W|$/);
      if (command && start <= offset && offset <= end)
        return { range: text.rangeOf({ start, end }), contents: { kind: "plaintext", value: command.title } };
    }
    return undefined;
  }

  /**
   * Other requests are answered meanwhile. An early answer would not do, since many editors cannot be told to ask again,
   * and Neovim 0.12 says that it can, but ignores that after an edit.
   */
  whenBuilt(uri: string, token: CancellationToken): Promise<CodeLens[]> {
    return new Promise((settle) => {
      const answer = (): boolean => {
        if (this.waits && !token.isCancellationRequested && this.isPending(uri)) return false;
        settle(this.now(uri));
        return true;
      };
      token.onCancellationRequested(answer);
      this.waiting.push(answer);
      this.update();
    });
  }

  /** Answers every request with the lines that there are. */
  stopWaiting(): void {
    this.waits = false;
    for (const answer of this.waiting.splice(0)) answer();
  }

  private isPending(uri: string): boolean {
    const { texts } = this.programs;
    const ready = this.programs.allReady();
    if (!texts.openAt(uri)) return false;
    const own = ready.find(({ entry }) => entry.uri === uri);
    return (
      !own ||
      ready.length < texts.open().length ||
      this.usersOf(own, ready).some((user) => !this.builds.of(user))
    );
  }

  /** A loop that its own file never runs is shown as an open importer runs it. */
  private usersOf(own: Program, ready: readonly Program[]): Program[] {
    const { entry } = own;
    return [own, ...ready.filter((other) => other !== own && other.texts.get(entry.identity) === entry)];
  }

  private gather(text: Text, users: readonly Program[]): Shown {
    const titles = new Map<number, string>();
    for (const user of users)
      for (const { loop, text: title } of this.builds.of(user)?.headlines ?? [])
        if (loop.file.path === text.file.path && !titles.has(loop.start)) titles.set(loop.start, title);
    const isFaulty = (user: Program): boolean =>
      !user.analysis?.result.program || hasErrors(this.builds.of(user)?.diagnostics ?? []);
    if (titles.size === 0 && users.some(isFaulty))
      return { text, lines: this.shown.get(text.uri)?.lines ?? [], outdated: true };
    const lines = [...titles].map(([offset, title]) => ({ offset, title }));
    return { text, lines: lines.sort((a, b) => a.offset - b.offset) };
  }
}
