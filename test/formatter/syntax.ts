/** Programs that use the whole grammar and mean nothing, with names long enough that their lines must break. */
import { Dice } from "../random/generator/dice.ts";

const NAMES = [
  "a",
  "ρ",
  "in",
  "next",
  "pressure",
  "the_speed_of_sound",
  "a_name_that_takes_a_third_of_a_whole_line",
];
const NUMBERS = ["0", "1.", ".5", "-2", "0x1E", "1e-3f", "1000000L", "3.14159265358979"];
const OPERATORS = "+ + - * * / % < == && || & | ^ <<".split(" ");

export function nonsense(seed: number): string {
  const dice = new Dice(seed);
  const oneOf = (...choices: (() => string)[]): string => dice.pick(choices)();
  const maybe = (make: () => string): string => (dice.chance(0.5) ? make() : "");
  const some = (most: number, make: () => string, separator = " , "): string =>
    Array.from({ length: 1 + Math.floor(dice.fraction() * most) }, make).join(separator);
  const name = (): string => dice.pick(NAMES);

  function value(depth = 2): string {
    if (depth === 0)
      return oneOf(
        name,
        name,
        () => dice.pick(NUMBERS),
        () => some(1.1, () => '"a // text"', " "),
      );
    const inner = (): string => value(dice.chance(0.3) ? 0 : depth - 1);
    return oneOf(
      () => inner() + some(5, () => ` ${dice.pick(OPERATORS)} ${inner()}`, ""),
      () => `${name()} * ( ${some(6, inner, " + ")} )`,
      () => `${some(3, () => `${inner()} ? ${inner()} :`, " ")} ${inner()}`,
      () => `${dice.pick(["-", "+", "!", "- -", "( int )"])} ${inner()}`,
      () => `${name()} ( ${maybe(() => some(5, inner))} )`,
      () =>
        `${value(0)} ${some(
          3,
          () =>
            oneOf(
              () => `[ ${some(3, inner)} ]`,
              () => ". x",
            ),
          " ",
        )}`,
      () => `${dice.pick(["", "float"])} ( ( ${inner()} ) )`,
    );
  }

  function table(depth: number): string {
    const item = dice.pick([
      () => dice.pick(NUMBERS),
      () => value(1),
      () => (depth > 0 ? table(depth - 1) : "1"),
    ]);
    return `{ ${some(dice.pick([3, 3, 20]), item)} ${maybe(() => ",")} }`;
  }

  const declared = (): string => name() + maybe(() => ` [ ${value(1)} ]`);
  const declarator = (): string => declared() + maybe(() => ` = ${oneOf(value, () => table(1))}`);
  const declaration = (): string =>
    `${dice.pick(["const", "real", "const float @ cell G : G"])} x = 1 , ${some(2, declarator)}`;
  const simple = (): string =>
    oneOf(
      () => `${value(1)} += ${value(3)}`,
      () => `-- ${name()}`,
      () => `${value(1)} ++`,
      value,
    );
  const bound = (): string => maybe(() => value(1));
  const axis = (): string =>
    oneOf(
      () => value(1),
      () => `${bound()} : ${bound()} ${maybe(() => `: ${value(1)}`)}`,
    );
  const domain = (): string =>
    `cells ${maybe(() => `( ${some(3, name)} )`)} in G ${maybe(() => `[ ${some(3, axis)} ]`)}`;
  const block = (depth: number): string =>
    `{ ${dice.chance(0.9) ? some(3, () => statement(depth), " ") : ""} }`;

  function statement(depth: number): string {
    if (depth === 0 || dice.chance(0.3)) {
      const grid = (): string =>
        `G [ ${some(3, () => value(1))} ] ${maybe(() => `spacing ( ${value()} ) origin ( 0 )`)}`;
      return `${oneOf(
        simple,
        () => "x = 1",
        declaration,
        () => `return ${maybe(value)}`,
        () => "",
        () => `uniform grid ${some(2, grid)}`,
      )} ;`;
    }
    const body = (): string =>
      oneOf(
        () => block(depth - 1),
        () => statement(depth - 1),
      );
    const plain = (): string =>
      oneOf(
        () => block(depth - 1),
        () => `x = ${value()} ;`,
      );
    return oneOf(
      () => `${some(3, () => `if ( ${value()} ) ${body()}`, " else ")} ${maybe(() => `else ${body()}`)}`,
      () =>
        `for ( ${maybe(() => oneOf(declaration, simple))} ; ${maybe(value)} ; ${maybe(() => some(2, simple))} ) ${body()}`,
      () => `while ( ${value()} ) ${body()}`,
      () => `do ${body()} while ( ${value()} ) ;`,
      () => `forall ${domain()} ${maybe(() => "along - z")} ${plain()}`,
      () => `renderall ${domain()} to ${value(1)} ${plain()}`,
      () => block(depth - 1),
    );
  }

  const parameter = (): string =>
    `${dice.pick(["int", "out real", "const float @ cell", "float @ xface G [ n , 2 ]"])} ${declarator()}`;
  const header = (): string =>
    `float f ( ${oneOf(
      () => some(5, parameter),
      () => "void",
      () => "",
    )} )`;
  const item = (): string =>
    oneOf(
      () => `${maybe(() => "export")} ${header()} ${block(2)}`,
      () => `void main ( ) ${block(1)}`,
      () => `extern ${header()} ;`,
      () => `const ${some(2, declarator)} ;`,
      () => `struct S { ${some(3, () => `int ${some(3, declared)} ;`, " ")} } ;`,
      () => dice.pick([`typedef float ${declared()} ;`, 'import "a.scout" ;', ";"]),
    );
  return some(3, item, " ");
}
