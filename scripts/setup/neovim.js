// What only the tests need: an editor with which to drive the language server.
import { join } from "node:path";
import { condaPrefix } from "../cache.js";
import { findProgram } from "../commands.js";
import { aptThenConda, ensureForTests } from "./for-tests.js";

const PREFIX = condaPrefix("neovim");

/** @returns {string} its path */
export function ensureNeovim() {
  const find = () => findProgram(["nvim"], [join(PREFIX, "bin")]);
  return ensureForTests("Neovim", find, { apt: ["neovim"], conda: ["nvim"] }, aptThenConda(PREFIX));
}
