/** Reductions, and what a loop does with their results. */
import { isFloating, type ScalarType } from "../../../src/numeric/scalar.ts";
import { times } from "./dice.ts";
import { asInteger, asReal, condition, integer, real } from "./expressions.ts";
import { cellBody } from "./foralls.ts";
import { anyPartKind, openForall } from "./parts.ts";
import { singleElement } from "./reads.ts";
import { type CellScope, cellScope, needsIndex, pickField, type Scope } from "./scope.ts";
import type { Field, Leaf } from "./world.ts";

/** Code that leaves results in new variables. Floating ones may have any size. */
interface Measurement {
  readonly lines: readonly string[];
  readonly results: readonly Leaf[];
}

function wholeField(scope: Scope, field: Field): Measurement {
  const { dice, world } = scope;
  const cell = cellScope(scope, field.site, false);
  const leaf = dice.pick(field.element.leaves);
  const own = { text: field.name + leaf.text, scalar: leaf.scalar };
  const plain = dice.chance(0.4);
  const reals = (): string => (plain ? asReal(own) : `${asReal(own)} - ${real(cell)}`);
  const integers = (): string => (plain ? asInteger(own) : `${asInteger(own)} ^ ${integer(cell)}`);
  const [scalar, value] = dice.choose<[ScalarType, string]>(
    [5, () => ["double", `${dice.pick(["sum", "sum", "mean", "min", "max"])}(${reals()})`]],
    [2, () => ["double", `max(abs(${reals()}))`]],
    [2, () => ["long", `${dice.pick(["sum", "min", "max"])}(${integers()})`]],
    [0.5, () => ["double", `mean(${integers()})`]],
    [1, () => ["long", `count(${reals()} > 0.1)`]],
    [1, () => ["bool", dice.pick([`any(${reals()} > 0.8)`, `all(${reals()} > -0.8)`])]],
    [
      1,
      () => [
        "int",
        `${dice.pick(["argmin", "argmax"])}(${dice.pick([reals, integers])()}).${"xyz"[dice.between(0, world.rank - 1)]}`,
      ],
    ],
  );
  const text = world.freshName("found");
  return { lines: [`${scalar} ${text} = ${value};`], results: [{ text, scalar }] };
}

function contribution(cell: CellScope, { text, scalar }: Leaf): string {
  const { dice } = cell;
  if (scalar === "bool") return `${text} = ${text} ${dice.pick(["||", "&&"])} ${condition(cell)};`;
  const term = isFloating(scalar) ? real(cell) : `${scalar}(${integer(cell)})`;
  return dice.choose(
    [3, () => `${text} ${dice.pick(["+=", "+=", "-="])} ${term};`],
    [2, () => `${text} = ${dice.pick(["min", "max"])}(${text}, ${term});`],
    [!isFloating(scalar) && 1, () => dice.pick([`${text}++;`, `${text} |= ${term};`, `${text} &= ${term};`])],
  );
}

function outerVariables(scope: Scope, field: Field): Measurement {
  const { dice, world } = scope;
  const results = times(dice.pick([1, 1, 2]), () => ({
    text: world.freshName("found"),
    scalar: dice.pick<ScalarType>(["float", "float", "double", "double", "int", "unsigned", "long", "bool"]),
  }));
  const { header, cell } = openForall(scope, field.site, dice.chance(0.1) ? "wall" : anyPartKind(scope));
  const body = [
    ...(dice.chance(0.6) ? [cellBody(cell, field)] : []),
    ...results.map(
      (result) => (dice.chance(0.3) ? `if (${condition(cell)}) ` : "") + contribution(cell, result),
    ),
  ];
  const declarations = results.map(
    ({ text, scalar }) => `${scalar} ${text} = ${scalar}(${dice.pick([0, 0, 1, 7])});`,
  );
  return { lines: [...declarations, `${header} { ${body.join(" ")} }`], results };
}

function receiver(scope: Scope, field: Field): Measurement {
  const { text: element, scalar } = singleElement(scope, field);
  const text = scope.world.freshName("found");
  return { lines: [`${scalar} ${text} = ${element};`], results: [{ text, scalar }] };
}

export function bitsOf({ text, scalar }: Leaf): string {
  return isFloating(scalar) ? `bits(${text})` : `long(${text})`;
}

export function leaving({ dice }: Scope): string {
  return dice.pick(["break;", "break;", "break;", "continue;", "continue;", "return;"]);
}

/** Between −1 and 1. */
export function bounded(result: Leaf): string {
  return isFloating(result.scalar) ? `(${result.text} / (1 + abs(${result.text})))` : asReal(result);
}

function consume(scope: Scope, result: Leaf): string[] {
  const { dice } = scope;
  const bits = bitsOf(result);
  const small = bounded(result);
  const record = dice.pick([`printf("%d: %d\\n", t, ${bits});`, `digest = digest * 31 + ${bits};`]);
  const use = dice.choose<string[]>(
    [4, () => []],
    [1, () => [`if (t % 4 == 3) printf("now %d\\n", ${bits});`]],
    [1, () => [`trace[t % nl] = ${small};`]],
    [2, () => [`${dice.pick(["gain", "level", "table[t % 3]"])} = ${small};`]],
    [1, () => [`if (${bits} % 7 == 3) ${dice.pick(["gain", "level"])} *= -0.9;`]],
    [
      scope.mayLeave && 4,
      () => [`if (${dice.pick([`${bits} % 11 == 3`, `t >= stop && ${bits} != 5`])}) ${leaving(scope)}`],
    ],
    [0.7, () => [`assert(t != fail || ${bits} == 5);`]],
  );
  return use.length > 0 && dice.chance(0.3) ? use : [record, ...use];
}

export function measurement(scope: Scope): Measurement {
  const field = pickField(scope, scope.fields);
  return scope.dice.choose(
    [!needsIndex(scope, field) && 4, () => wholeField(scope, field)],
    [4, () => outerVariables(scope, field)],
    [3, () => receiver(scope, field)],
  );
}

export function measure(scope: Scope): string[] {
  const { lines, results } = measurement(scope);
  return [...lines, ...results.flatMap((result) => consume(scope, result))];
}

/** A result meets a variable that the host also uses and changes, so no statement may pass another. */
export function bookkeeping(scope: Scope): string[] {
  const { dice } = scope;
  const { lines, results } = measurement(scope);
  const name = dice.pick(["gain", "level"]);
  const meeting = dice.pick([
    `digest = digest * 31 + ${bitsOf(results[0])} + bits(${name});`,
    `${name} = ${bounded(results[0])};`,
  ]);
  const other = (): string =>
    dice.pick([`${name} *= -0.9;`, `${name} = 0.1 * (t % 7);`, `total += int(1000 * ${name});`]);
  return [...lines, meeting, ...times(dice.between(1, 2), other)];
}
