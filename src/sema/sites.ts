/** Where a field's elements lie: in cells, or on faces, edges or vertices. */
import { SITE_OF_ELEMENTS, type Name } from "../parser/ast.ts";
import { fail } from "./faults.ts";
import type { Domain, Field, Grid, Site } from "./program.ts";
import { typeName } from "./types.ts";
import { axes, declaredHere, didYouMean, meant, quoteAll } from "./wording.ts";

/** The built-in functions that give the size of each axis. */
export const SIZE_NAMES: readonly string[] = ["width", "height", "depth"];

export const COMPASS: readonly (readonly [back: string, forward: string])[] = [
  ["west", "east"],
  ["south", "north"],
  ["down", "up"],
];

/** For each site: the fewest axes that a grid needs for it, and the axes along which it lies half a cell back. */
const SITES: ReadonlyMap<string, { readonly rank: number; readonly back: readonly number[] }> = new Map([
  ["cell", { rank: 1, back: [] }],
  ["xface", { rank: 1, back: [0] }],
  ["yface", { rank: 2, back: [1] }],
  ["zface", { rank: 3, back: [2] }],
  ["xedge", { rank: 3, back: [1, 2] }],
  ["yedge", { rank: 3, back: [0, 2] }],
  ["zedge", { rank: 3, back: [0, 1] }],
  ["vertex", { rank: 1, back: [0, 1, 2] }],
]);

/** The sites that a grid of this rank has, by name. */
export function sitesOfRank(rank: number): Map<string, Site> {
  const present = [...SITES].filter(([, site]) => site.rank <= rank);
  return new Map(
    present.map(([name, { back }]) => [name, Array.from({ length: rank }, (_, k) => back.includes(k))]),
  );
}

export function cellsOf(grid: Grid): Domain {
  return { grid, site: new Array<boolean>(grid.rank).fill(false) };
}

export function fieldDomain({ grid, site }: Field): Domain {
  return { grid, site };
}

export function resolveSite({ text, span }: Name, grid: Grid): Site {
  const site = sitesOfRank(grid.rank).get(text);
  if (site) return site;
  if (SITES.has(text)) {
    fail(span, `\`${grid.name}\` has ${axes(grid.rank)}, so it has no \`@${text}\` site`, {
      help: `its sites are ${quoteAll([...sitesOfRank(grid.rank).keys()])}`,
      notes: declaredHere(grid.name, grid.span),
    });
  }
  const singular = SITE_OF_ELEMENTS.get(text);
  const suggestion = singular ? meant(span, singular) : didYouMean({ text, span }, SITES.keys());
  return fail(
    span,
    `there is no site named \`@${text}\``,
    suggestion ?? { help: `the sites are ${quoteAll([...SITES.keys()])}` },
  );
}

export function sameSite(a: Site, b: Site): boolean {
  return a.length === b.length && a.every((back, axis) => back === b[axis]);
}

function siteName(site: Site): string {
  return [...sitesOfRank(site.length)].find(([, other]) => sameSite(site, other))?.[0] ?? "cell";
}

/** "cells", "xfaces" */
export function elementsName(site: Site): string {
  return [...SITE_OF_ELEMENTS].find(([, name]) => name === siteName(site))?.[0] ?? "cells";
}

/** `float@cell` */
export function fieldTypeName(field: Field): string {
  return `${typeName(field.element)}@${siteName(field.site)}`;
}
