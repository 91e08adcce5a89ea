// The machine's OpenCL devices, as a program finds them. Only the runtime can judge one, so this compiles an empty
// program and starts it on each. A driver that crashes then takes only that down.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "./cache.js";

/** @typedef {{ setting: string, name: string, refusal?: string }} OpenClDevice */

const LIMIT_MS = 120_000;

/** More than the runtime counts. It answers with the list. */
const NO_DEVICE = "opencl:999";

/** @param {string[]} command @param {string} [SCOUT_DEVICE] @returns {string | undefined} why it failed, if it did */
function failureOf([program, ...args], SCOUT_DEVICE) {
  const env = { ...process.env, SCOUT_DEVICE, SCOUT_STATS: undefined };
  const { status, signal, stderr, error } = spawnSync(program, args, {
    env,
    encoding: "utf8",
    timeout: SCOUT_DEVICE ? LIMIT_MS : 0,
  });
  if (status === 0) return undefined;
  if (error) return `the trial did not finish: ${error.message}`;
  return signal
    ? `a driver crashed, with ${signal}`
    : stderr.replace(/^[^]*no usable OpenCL device: /, "").trim();
}

/** @returns {OpenClDevice[] | string} or else why there are none */
export function findOpenClDevices() {
  const folder = mkdtempSync(join(tmpdir(), "scoutc-doctor-"));
  const [source, program] = ["empty.scout", "empty"].map((name) => join(folder, name));
  try {
    writeFileSync(source, "void main() {}\n");
    const answer =
      failureOf([join(ROOT, "bin/scoutc"), source, "-o", program]) ?? failureOf([program], NO_DEVICE) ?? "";
    const listed = [...answer.matchAll(/^ +(opencl:\d+) +(.*)/gm)];
    if (listed.length === 0) return answer;
    return listed.map(([, setting, name]) => ({ setting, name, refusal: failureOf([program], setting) }));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
