import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../support/scout.ts";

/** A new folder that holds these files. */
export function folderWith(files: Record<string, string> = {}): string {
  const folder = scratchFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

export function namesIn(folder: string): string[] {
  return readdirSync(folder).sort();
}

export function textOf(folder: string, name: string): string {
  return readFileSync(join(folder, name), "utf8");
}

/** The rows of a saved table. */
export function tableOf(folder: string, name: string): number[][] {
  const lines = textOf(folder, name).trim().split("\n");
  return lines.map((line) => line.split(/[,\s]/).map(Number));
}

/** The values of a .npy file of `float`s. */
export function floatsOf(folder: string, name: string): Float32Array {
  const bytes = readFileSync(join(folder, name));
  return new Float32Array(new Uint8Array(bytes.subarray(10 + bytes.readUInt16LE(8))).buffer);
}

/** The rows of a binary .ppm from the top, each pixel as six hex digits. */
export function pixelsOf(folder: string, name: string): string[][] {
  const bytes = readFileSync(join(folder, name));
  const [header, width] = /^P6\s(\d+)\s\d+\s255\s/.exec(bytes.toString("latin1"))!;
  const rows = bytes.toString("hex", header.length).match(new RegExp(`.{${6 * Number(width)}}`, "g"))!;
  return rows.map((row) => row.match(/.{6}/g)!);
}
