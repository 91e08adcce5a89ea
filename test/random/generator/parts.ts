/** The headers of foralls. */
import { times } from "./dice.ts";
import { pointOn } from "./reads.ts";
import { type CellScope, cellScope, type Scope } from "./scope.ts";
import { INDICES, perAxis, type Site, SIZES } from "./world.ts";

export type PartKind = "whole" | "interior" | "wall" | "strided" | "mixed";

interface AxisPart {
  readonly text: string;
  readonly safe: CellScope["safe"][number];
}

const WHOLE: AxisPart = { text: ":", safe: [0, 0] };

function interior({ world }: Scope, site: Site, axis: number): AxisPart {
  const margin = world.radius;
  return { text: `${margin} : ${SIZES[axis]} - ${margin - site.stagger[axis]}`, safe: [-margin, margin] };
}

function wall({ dice }: Scope, site: Site, axis: number): AxisPart {
  const n = SIZES[axis];
  return dice.pick<AxisPart>([
    { text: "0", safe: [0, 1] },
    { text: site.stagger[axis] ? n : `${n} - 1`, safe: [-1, 0] },
    { text: "0", safe: [0, 0] },
    { text: `${n} - 1 :`, safe: [0, 0] },
    { text: `: min(3, ${n})`, safe: [0, 0] },
  ]);
}

function strided({ dice }: Scope, axis: number): AxisPart {
  const low = dice.pick(["0", "1", "t % 2", "t % 3"]);
  return {
    text: `${low} : ${SIZES[axis]} : ${dice.pick(["2", "2", "3", "5", "1 + t % 2", "steps + 1"])}`,
    safe: [0, 0],
  };
}

function anyAxisPart(scope: Scope, site: Site, axis: number): AxisPart {
  const n = SIZES[axis];
  const ranges = [
    `${n} / 3 :`,
    `: ${n} / 2`,
    `t : ${n} - t`,
    `${n} / 4 : 3 * ${n} / 4`,
    `: min(9 * t, ${n})`,
    "1 :",
  ];
  return scope.dice.choose<AxisPart>(
    [2, () => WHOLE],
    [2, () => interior(scope, site, axis)],
    [1, () => wall(scope, site, axis)],
    [1, () => strided(scope, axis)],
    [1, () => ({ text: pointOn(scope, axis), safe: [0, 0] })],
    [3, () => ({ text: scope.dice.pick(ranges), safe: [0, 0] })],
  );
}

export function anyPartKind({ dice }: Scope): PartKind {
  return dice.pick([
    "whole",
    "whole",
    "whole",
    "whole",
    "interior",
    "interior",
    "interior",
    "strided",
    "mixed",
  ]);
}

export function openForall(scope: Scope, site: Site, kind: PartKind): { header: string; cell: CellScope } {
  const { dice, world } = scope;
  const special = dice.between(0, world.rank - 1);
  const parts = times(world.rank, (axis) => {
    switch (kind) {
      case "whole":
        return WHOLE;
      case "interior":
        return interior(scope, site, axis);
      case "wall":
        return axis === special
          ? wall(scope, site, axis)
          : dice.pick([WHOLE, WHOLE, interior(scope, site, axis)]);
      case "strided":
        return axis === special || dice.chance(0.4) ? strided(scope, axis) : WHOLE;
      case "mixed":
        return anyAxisPart(scope, site, axis);
    }
  });
  const part = kind === "whole" ? "" : `[${perAxis(world, (axis) => parts[axis].text)}]`;
  return {
    header: `forall ${site.plural} (${perAxis(world, (axis) => INDICES[axis])}) in G${part}`,
    cell: { ...cellScope(scope, site, true), safe: parts.map(({ safe }) => safe) },
  };
}
