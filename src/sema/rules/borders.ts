/** A read with no border rule that is sure to leave the grid is an error at compile time. */
import type { Diagnostic, Fix } from "../../diagnostics/diagnostic.ts";
import { after, rewrite } from "../../diagnostics/fixes.ts";
import { spanText } from "../../diagnostics/span.ts";
import { BORDER_RULES } from "../builtins/border-rules.ts";
import type { Domain } from "../program.ts";
import { COMPASS } from "../sites.ts";
import { firstOfEach, type UnguardedRead } from "./effects.ts";
import { notesInside, type Place } from "./place.ts";

/** For cells that cover the whole of `domain`. */
export function checkBorders(reads: readonly UnguardedRead[], domain: Domain): Diagnostic[] {
  const outside = reads.filter((read) => leavesGrid(read, domain));
  return firstOfEach(outside, ({ root, place }) => [root, `${place.span.start}`]).map(
    ({ root: { name }, axis, offset, place }) => {
      const direction = COMPASS[axis][Number(offset >= 0)];
      const side = { up: "top", down: "bottom" }[direction] ?? `${direction} edge`;
      return {
        severity: "error",
        span: place.span,
        message: `this reads \`${name}\` beyond the ${side} of \`${domain.grid.name}\`, and no rule says what lies there`,
        notes: notesInside(place, "reads it"),
        help: `add a value or one of \`circular\`, \`clamp\`, \`mirror\` and \`symmetric\`, as in \`${direction}(${name}, 0)\`; or run over a part of the grid that leaves the border out`,
        fixes: addRules(place),
      };
    },
  );
}

/** One fix for each rule, at the read itself, which may lie in a function that the cells call. */
function addRules({ span, inside }: Place): Fix[] {
  if (inside) return addRules(inside.place);
  const text = spanText(span);
  const [lead] = /^[(\s]*/.exec(text)!;
  const closers = lead.split("(").length;
  const tail = new RegExp(`(\\s*\\)){${closers}}$`).exec(text);
  if (!tail) return [];
  const end = { ...span, end: span.start + tail.index };
  return ["0", ...BORDER_RULES].map((rule) => rewrite(span, after(end, `, ${rule}`)));
}

/** Both count from 0, and a site that lies half a cell back has one more element. */
function leavesGrid({ root, axis, offset }: UnguardedRead, domain: Domain): boolean {
  return offset < 0 || offset + Number(domain.site[axis]) > Number(root.site[axis]);
}
