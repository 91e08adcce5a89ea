/** The machines that `--target` names. */
import { AARCH64_LINUX } from "./aarch64-linux.ts";
import { X86_64_LINUX } from "./x86_64-linux.ts";

export const MACHINES = { "x86_64-linux": X86_64_LINUX, "aarch64-linux": AARCH64_LINUX };

export type MachineName = keyof typeof MACHINES;

export const MACHINE_NAMES = Object.keys(MACHINES) as MachineName[];
