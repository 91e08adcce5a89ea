// cleaner.js NAME=VALUE: reads paths until its input ends, which means that the compiler has been killed. It
// then ends the tools, which have that variable, and removes the paths. `clean-up.js` starts it.
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";

const PAUSE_MS = 10;
/** Tools get this many pauses to remove their own files, and as many again to die. */
const PATIENCE = 50;

/** @param {string} mark @param {NodeJS.Signals} signal @returns {string[]} their numbers */
function signalTools(mark, signal) {
  return readdirSync("/proc").filter((pid) => {
    try {
      const isTool = /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/environ`).includes(`${mark}\0`);
      return isTool && process.kill(Number(pid), signal);
    } catch {
      return false; // It has ended, or is another user's.
    }
  });
}

/** @param {string[]} paths */
function remove(paths) {
  for (const path of paths)
    rmSync(path, { recursive: true, force: true, maxRetries: 3, retryDelay: PAUSE_MS });
}

const paths = (await text(process.stdin)).split("\0").slice(0, -1);
// A process shows no variables while it starts or ends. So this looks at least twice, and waits for those it has seen.
/** @type {Set<string>} */
const seen = new Set();
for (let round = 0; round < 2 * PATIENCE; round++) {
  for (const pid of signalTools(process.argv[2], round < PATIENCE ? "SIGTERM" : "SIGKILL")) seen.add(pid);
  const running = [...seen].some((pid) => existsSync(`/proc/${pid}/root`));
  remove(paths);
  if (!running && round > 0) break;
  await setTimeout(PAUSE_MS);
}
