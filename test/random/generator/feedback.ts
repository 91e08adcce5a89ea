/** Host scalars that come from a reduction or a single element, and that the next forall needs. */
import { isFloating } from "../../../src/numeric/scalar.ts";
import { times } from "./dice.ts";
import { asReal, assignment, real } from "./expressions.ts";
import { cellBody, update } from "./foralls.ts";
import { failing } from "./idioms.ts";
import { anyPartKind, openForall } from "./parts.ts";
import { neighbour, ownElement, singleElement } from "./reads.ts";
import { bitsOf, bounded, leaving, measurement } from "./reductions.ts";
import { cellScope, needsIndex, pickField, type Scope, simpler, twinsOf } from "./scope.ts";
import { type Field, type Leaf, perAxis, SIZES } from "./world.ts";

/** Between −1 and 1. */
function derived(scope: Scope, results: readonly Leaf[]): string {
  const { dice } = scope;
  const [a, b] = times(2, () => bounded(dice.pick(results)));
  return dice.choose(
    [4, () => a],
    [2, () => `${a} / (0.01 + abs(${a}) + abs(${dice.pick([b, "level", "gain"])}))`],
    [1, () => `${dice.pick(["sin", "tanh"])}(5 * ${a})`],
    [1, () => `sqrt(abs(${a}))`],
    [1, () => `${a} > ${dice.pick(["0", "gain", "rate"])} ? ${b} : -0.5`],
    [1, () => `${a} * ${real(simpler(scope))}`],
    [
      0.5,
      () => `${a} * ${dice.pick(["WEIGHTS[t % 4]", "table[t % 3]", `WEIGHTS[${bitsOf(results[0])} & 3]`])}`,
    ],
    [0.3, () => `collatz(1 + int(9 * abs(${a})), 0) / 20.0`],
  );
}

/** What the host does with the scalar before a forall has it. */
function interlude(scope: Scope, scalar: Leaf): string {
  const { dice } = scope;
  const [y, bits] = [scalar.text, bitsOf(scalar)];
  return dice.choose(
    [2, () => `if (${y} > ${dice.pick(["0", "0.5"])}) ${y} *= -0.7;${dice.pick(["", " else tally++;"])}`],
    [2, () => `${dice.pick(["level", "gain"])} = ${y};`],
    [1, () => `digest = digest * 31 + ${bits};`],
    [
      2,
      () =>
        `${dice.pick(["", "if (t % 3 == 1) ", `if (${bits} % 3 == 0) `])}printf("%d: %d\\n", t, ${bits});`,
    ],
    [1, () => dice.pick([`assert(t != fail || ${bits} == 5);`, `assert(abs(${y}) < (t == fail ? 0 : 2));`])],
    [0.5, () => `tally += 1000 / (t - fail + int(${bits} == 5));`],
    [0.5, () => `if (t == fail && ${bits} != 5) exit(3);`],
    [0.5, () => `for (int q = 0; q < (${bits} & 3); q++) ${y} *= 0.9;`],
    [
      scope.mayLeave && 3,
      () => `if (${dice.pick([`${bits} % 13 == 3`, `t >= stop && ${bits} != 5`])}) ${leaving(scope)}`,
    ],
  );
}

/** Work that does not need the scalar, but must keep its place among the statements that compute it. */
function bystander(scope: Scope, field: Field): string {
  const { dice } = scope;
  const twin = twinsOf(scope, field).at(0);
  return dice.choose(
    [3, () => update(simpler(scope), field)],
    [
      twin !== undefined && 2,
      () => dice.pick([`swap(${field.name}, ${twin!.name});`, `${field.name} = ${twin!.name};`]),
    ],
    [1, () => assignment(simpler(scope), singleElement(scope, field))],
    [4, () => `printf("step %d\\n", t);`],
    [2, () => failing(scope)[0]],
    [1, () => dice.pick(["gain *= -0.9;", "level = 0.5 - level / 2;", "table[t % 3] *= -0.9;"])],
    [scope.mayLeave && 1, () => `if (t == stop) ${leaving(scope)}`],
  );
}

/** Nothing here makes the host wait, so the scalar can stay on a device while other work goes past. */
function unwatched(scope: Scope): string[] {
  const { dice, world } = scope;
  const field = pickField(scope, scope.fields);
  const { lines, results } = dice.chance(0.5) ? measurement(scope) : { lines: [], results: [] };
  const y = world.freshName("y");
  const start = results.length > 0 ? derived(scope, results) : asReal(singleElement(scope, field));
  const work = (): string =>
    dice.choose(
      [3, () => `${y} = 0.5 * (${y} - ${asReal(singleElement(scope, field))});`],
      // Only a check that compares floats alone can move to a device.
      [5, () => `assert(${y} > (t == fail ? 2 : -2));`],
      [1, () => `${y} *= WEIGHTS[t == fail ? 4 + int(${y} > 0) : int(${y} > 0)];`],
      [1, () => `if (${y} > 0) ${y} *= -0.7;`],
      [2, () => blend(singleElement(scope, field), y)],
      [3, () => `${y} = 0.5 * (${y} + gain); gain = 0.1 * (t % 7);`],
      [
        2,
        () =>
          `level = ${y}; if (t % 3 == 0) level = ${y}; else { if (t == stop) ${dice.pick(['printf("here\\n");', "tally++;"])} ${dice.pick(["level", y])} = 0.25; }`,
      ],
      [
        2,
        () =>
          `trace[t % nl] = ${y}; ${dice.pick(["", "trace[0] = rate;", "trace[t % nl] *= -0.9;", "profile = 0.6 * east(profile, circular) - 0.3 * trace;"])}`,
      ],
      [1, () => `${dice.pick(["level", "gain"])} = 0.5 * (${y} + ${dice.pick(["level", "gain"])});`],
    );
  return [
    ...lines,
    `${dice.pick(["float", "double"])} ${y} = ${start};`,
    ...times(dice.between(1, 2), () => [work(), bystander(scope, field)]).flat(),
    use(scope, pickField(scope, scope.fields), y),
  ];
}

function blend({ text, scalar }: Leaf, term: string): string {
  if (isFloating(scalar)) return `${text} = 0.6 * ${text} + 0.39 * ${term};`;
  return scalar === "bool" ? `${text} ^= ${term} > 0.1;` : `${text} += int(1e6 * ${term});`;
}

function use(scope: Scope, field: Field, y: string): string {
  const { dice, world } = scope;
  const { header, cell } = openForall(scope, field.site, anyPartKind(scope));
  const leaf = dice.pick(field.element.leaves);
  const own = { text: ownElement(cell, field) + leaf.text, scalar: leaf.scalar };
  const scaled = (): string => `{ ${blend(own, `${y} * ${real(cell)}`)} }`;
  const bordered = (): string => {
    const text = neighbour({ ...cell, world: { ...world, habit: y } }, field, leaf);
    return `${header} { ${blend(own, asReal({ text, scalar: leaf.scalar }))} }`;
  };
  const inPart = (): string => {
    const part = perAxis(world, (axis) => `int(0.5 * min(1, abs(${y})) * ${SIZES[axis]}) :`);
    const whole = openForall(scope, field.site, "whole");
    return `${whole.header}[${part}] { ${cellBody(whole.cell, field)} }`;
  };
  scope.recent.push(field);
  return dice.choose(
    [10, () => `${header} ${scaled()}`],
    [1, () => `${header} if (${y} > ${real(cell)}) { ${cellBody(cell, field)} }`],
    [1, () => `if (${y} > 0) ${header} ${scaled()}`],
    [1, bordered],
    [1, inPart],
    [1.5, () => blend(singleElement(scope, field), y)],
  );
}

function round(scope: Scope): string[] {
  const { dice, world } = scope;
  const { lines, results } = measurement(scope);
  const scalar: Leaf = { text: world.freshName("y"), scalar: dice.pick(["float", "double"]) };
  const code = [
    ...lines,
    `${scalar.scalar} ${scalar.text} = ${derived(scope, results)};`,
    ...times(dice.pick([0, 0, 1, 1, 2, 3]), () => interlude(scope, scalar)),
    ...times(dice.pick([1, 1, 2]), () => use(scope, pickField(scope, scope.fields), scalar.text)),
  ];
  scope.scalars.push(scalar);
  return code;
}

function normalisation(scope: Scope, field: Field, u: string): string[] {
  const element = asReal(singleElement(scope, field));
  return scope.dice.pick([
    [`${u} /= max(abs(${u}));`],
    [`${u} /= max(${u});`, `${u} = clamp(${u}, -1, 1);`],
    [`${u} = 0.5 * (${u} - mean(${u}));`],
    [`${u} = (${u} - min(${u})) / (0.01 + max(${u}) - min(${u}));`],
    [`${u} /= 0.01 + sqrt(sum(${u} * ${u}));`],
    [`${u} = 0.5 * (${u} - ${element});`],
  ]);
}

/** The shape of conjugate gradients, with factors that keep all values in range. `level` is the last residual. */
function gradients(scope: Scope, field: Field, twin: Field, leaf: Leaf): string[] {
  const { dice, world } = scope;
  const [p, r] = [field.name + leaf.text, twin.name + leaf.text];
  const [product, rr] = [world.freshName("temporary"), world.freshName("found")];
  const [alpha, beta] = times(2, () => ({ text: world.freshName("y"), scalar: leaf.scalar }));
  const cell = cellScope(scope, field.site, false);
  const interludes = (scalar: Leaf): string[] =>
    times(dice.pick([0, 0, 1, 2]), () => interlude(scope, scalar));
  return [
    `${leaf.scalar}@${field.site.name} G ${product} = 0.5 * ${p} - 0.25 * (${neighbour(cell, field, leaf)} + ${neighbour(cell, field, leaf)});`,
    `${leaf.scalar} ${alpha.text} = level / (1 + abs(mean(${p} * ${product})));`,
    ...interludes(alpha),
    `${r} = 0.55 * ${r} - 0.44 * ${alpha.text} * ${product};`,
    `double ${rr} = sum(${r} * ${r});`,
    `${leaf.scalar} ${beta.text} = ${rr} / (${rr} + abs(level) + 0.01);`,
    `level = (0.5 + ${rr}) / (1 + ${rr});`,
    ...interludes(beta),
    `${p} = 0.5 * ${r} + 0.49 * ${beta.text} * ${p};`,
  ];
}

export function feedback(scope: Scope): string[] {
  const { dice } = scope;
  const field = pickField(scope, scope.fields);
  const leaf = dice.pick(field.element.leaves);
  const twin = twinsOf(scope, field).at(0);
  const isPlain = isFloating(leaf.scalar) && !needsIndex(scope, field);
  return dice.choose(
    [5, () => times(dice.pick([1, 1, 2]), () => round(scope)).flat()],
    [7, () => unwatched(scope)],
    [isPlain && 3, () => normalisation(scope, field, field.name + leaf.text)],
    [isPlain && twin !== undefined && 3, () => gradients(scope, field, twin!, leaf)],
  );
}
