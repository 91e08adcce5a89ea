/** Bounds on a file, so that no later stage runs out of stack, memory or time. */
import type { Item } from "./ast.ts";
import { type Node, nodesInside } from "./nodes.ts";
import { giveUp, type Problems } from "./errors/problems.ts";

export const LONGEST_FILE = 2_000_000;
const MOST_TOKENS = 500_000;
export const SPLIT_THE_FILE = "keep data in a file that the program loads, or split the code with `import`";

/** Each link of a chain, such as `a + b + c` or `else if`, is one level of the tree. */
const DEEPEST_TREE = 2500;

function refuseFile(problems: Problems, message: string, help: string): never {
  return giveUp(problems, { file: problems.file, start: 0, end: 0 }, { message, help });
}

export function checkText(problems: Problems): void {
  const { text } = problems.file;
  if (text.length > LONGEST_FILE)
    refuseFile(problems, `this file has more than ${LONGEST_FILE} characters`, SPLIT_THE_FILE);
  // UTF-16 and binary files have zero bytes early on, and an error for each would help nobody.
  if (text.slice(0, 64).includes("\0"))
    refuseFile(problems, "this file is not UTF-8 text", "save it with the encoding UTF-8");
}

export function checkTokenCount(count: number, problems: Problems): void {
  if (count > MOST_TOKENS)
    refuseFile(problems, `this file has more than ${MOST_TOKENS} names, numbers and signs`, SPLIT_THE_FILE);
}

export function checkDepth(item: Item, problems: Problems): void {
  let level: readonly Node[] = [item];
  for (let depth = 0; depth < DEEPEST_TREE && level.length > 0; depth++) level = nodesInside(level);
  if (level.length === 0) return;
  giveUp(problems, level[0].span ?? item.span, {
    message: `this chain of operators or \`else if\`s is too long: the limit is about ${DEEPEST_TREE}`,
    help: "split it into several statements, or use a loop over an array",
  });
}
