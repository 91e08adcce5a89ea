/** What all the generated interfaces know of a library. */
import type { Export, FieldParameter, ScalarParameter } from "../ir/exports.ts";
import type { ElementType } from "../ir/files.ts";
import { BYTES, type ScalarType } from "../numeric/scalar.ts";

export interface Library {
  readonly name: string;
  /** That it is compiled for, as `uname -m` names it. */
  readonly processor: string;
  readonly exports: readonly Export[];
}

export type Struct = Extract<ElementType, { kind: "struct" }>;

/** An element as NumPy sees it: further axes, and what each entry is. */
export interface Spread {
  readonly axes: readonly number[];
  readonly entry: ScalarType | Struct;
}

export function spread(element: ElementType): Spread {
  switch (element.kind) {
    case "scalar":
      return { axes: [], entry: element.scalar };
    case "vector":
      return { axes: [element.size], entry: element.scalar };
    case "array": {
      const { axes, entry } = spread(element.element);
      return { axes: [element.length, ...axes], entry };
    }
    case "struct":
      return { axes: [], entry: element };
  }
}

export function bytesOf(entry: Spread["entry"]): number {
  if (typeof entry === "string") return BYTES[entry];
  return entry.members
    .map(({ type }) => spread(type))
    .reduce((sum, member) => sum + member.axes.reduce((a, b) => a * b, bytesOf(member.entry)), 0);
}

export function fieldsOf({ parameters }: Export): FieldParameter[] {
  return parameters.filter((parameter) => parameter.kind === "field");
}

/** Those of the source. Python and JavaScript take the sizes from the arrays. */
export function writtenParameters({ parameters }: Export): (FieldParameter | ScalarParameter)[] {
  return parameters.filter((parameter) => parameter.kind !== "size");
}

/** The structs that fields hold, each after those inside it. No two have one name. */
export function structsOf({ exports }: Library): Struct[] {
  const found = new Map<string, Struct>();
  const visit = (element: ElementType): void => {
    const { entry } = spread(element);
    if (typeof entry === "string" || found.has(entry.name)) return;
    for (const { type } of entry.members) visit(type);
    found.set(entry.name, entry);
  };
  for (const { element } of exports.flatMap(fieldsOf)) visit(element);
  return [...found.values()];
}

/** The lengths of a field's array, slowest axis first: `ny`, `nx + 1`, `2`. */
export function axesOf({ parameters }: Export, field: FieldParameter): string[] {
  const cells = field.stagger.map((staggered, axis) => {
    const size = parameters[field.firstSize + axis];
    if (size.kind !== "size") throw new Error(`\`${field.name}\` has no size along axis ${axis}`);
    if (size.fixed !== undefined) return String(size.fixed + Number(staggered));
    if (!staggered) return size.text;
    return /^[\p{L}\p{M}\p{N}_]+$/u.test(size.text) ? `${size.text} + 1` : `(${size.text}) + 1`;
  });
  return [...cells.reverse(), ...spread(field.element).axes.map(String)];
}

/** Whether a caller that makes arrays can find the field's sizes from the other arguments. */
export function canBeLeftOut({ parameters }: Export, field: FieldParameter): boolean {
  const isGivenBesides = (grid: number): boolean =>
    parameters.some((each) => each.kind === "field" && each !== field && each.firstSize === grid);
  const isKnown = (place: number): boolean => {
    const size = parameters[place];
    if (size.kind !== "size" || !size.isFree)
      return size.kind !== "size" || (size.fixed ?? size.sameAs ?? size.formula) !== undefined;
    return parameters.some(
      (each) => each.kind === "size" && each.sameAs === place && each.field !== field.name,
    );
  };
  return (
    field.isOut &&
    (isGivenBesides(field.firstSize) || field.stagger.every((_, axis) => isKnown(field.firstSize + axis)))
  );
}

/** The function's own comment, then a line for each field, in which `describe` gives the type and shape. */
export function documentation(exported: Export, describe: (field: FieldParameter) => string): string[] {
  const comment = exported.comment.trim();
  const fields = fieldsOf(exported).map(
    (field) => `${describe(field)}; ${field.written ? "changed in place" : "only read"}.`,
  );
  const lines = [
    ...(comment ? comment.split("\n") : []),
    ...(comment && fields.length ? [""] : []),
    ...fields,
  ];
  return lines.map((line) => line.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, " ").trimEnd());
}

/** For C and JavaScript. No text can end it early, open another, or be a trigraph. */
export function blockComment(lines: readonly string[]): string[] {
  if (lines.length === 0) return [];
  const safe = lines.map((line) => line.replace(/\*(?=\/)|\/(?=\*)|\?(?=\?)/g, "$& "));
  return ["/**", ...safe.map((line) => ` * ${line}`.trimEnd()), " */"];
}
