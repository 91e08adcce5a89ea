/** How a name is described, in a hover and beside a completion. */
import type { SourceFile } from "../diagnostics/span.ts";
import type { Surveyed } from "../sema/check.ts";
import type { Operand } from "../sema/context.ts";
import type { Type, Value } from "../sema/program.ts";
import { aType, holdsFloating, isComplex, isScalar, partTypes, typeName } from "../sema/types.ts";
import type { Hover } from "./answers.ts";
import { bindingOf, isBuiltIn, ownerOf, type Subject, subjectOf } from "./subjects.ts";
import { commentOn, oneLine, spanOf, wordAt } from "./text.ts";
import { type Declaration, writtenIn } from "./written.ts";

export type Description = Omit<Hover, "span">;

/** Of an array, in a constant's value. */
const MOST_ENTRIES = 12;

export function hover(surveyed: Surveyed, file: SourceFile, offset: number): Hover | undefined {
  const token = wordAt(file, offset);
  const subject = token && subjectOf(surveyed, file, token);
  if (!token || !subject) return undefined;
  const span = spanOf(file, token);
  const use = writtenIn(file).uses.get(span.start);
  const { code, documentation } = describe(
    surveyed,
    subject,
    use?.role === "member" ? ownerOf(surveyed, use) : undefined,
  );
  const binding = use?.role === "value" ? bindingOf(surveyed, use.name) : undefined;
  const isElement = [...surveyed.survey.ownElements].some(
    (each) => each.file === file && each.start === span.start,
  );
  const here =
    isElement &&
    binding?.kind === "field" &&
    `Here it is the cell's own element, ${aType(binding.field.element)}.`;
  return {
    span,
    code: isBuiltIn(subject) ? code : withMembers(subject, code),
    documentation: paragraphs(here, documentation),
  };
}

/** `owner` is the type that a member belongs to. */
export function describe(surveyed: Surveyed, subject: Subject, owner?: Type): Description {
  if (isBuiltIn(subject)) {
    const { forms, name, documentation } = subject;
    const part = owner && partTypes(owner)?.[0];
    return { code: part ? `${typeName(part)} ${name}` : forms.join("\n"), documentation };
  }
  const { statement, remark, kind } = subject;
  const { code, documentation } =
    kind === "constant"
      ? describeConstant(surveyed, subject)
      : {
          code: kind === "parameter" && statement ? oneLine(statement) : subject.heading(),
          documentation: remark,
        };
  const membership = owner && `A member of \`${typeName(owner)}\`.`;
  return { code, documentation: paragraphs(statement && commentOn(statement), documentation, membership) };
}

function paragraphs(...texts: readonly (string | false | undefined)[]): string {
  return texts.filter(Boolean).join("\n\n");
}

function withMembers({ kind, parts = [] }: Declaration, code: string): string {
  return kind === "struct" ? `${code} {\n${parts.map(({ heading }) => `  ${heading()};\n`).join("")}}` : code;
}

function describeConstant({ namespace, survey }: Surveyed, { name, heading }: Declaration): Description {
  const binding = survey.bindings.get(name);
  const topLevel = namespace.constants.get(name.text);
  const operand: Operand | undefined =
    topLevel?.name === name ? topLevel.result : binding?.kind === "constant" ? binding.operand : undefined;
  const variable = binding?.kind === "variable" ? binding : undefined;
  const type = operand?.value.type ?? variable?.variable.type;
  if (!type) return { code: heading(), documentation: "" };
  const untyped = operand?.untyped ?? variable?.untyped;
  const isInferred = heading() === `const ${name.text}` && !untyped;
  const value = operand?.value.kind === "constant" ? ` = ${showValue(operand.value.value, type)}` : "";
  return {
    code: (isInferred ? `const ${typeName(type)} ${name.text}` : heading()) + value,
    documentation: untyped
      ? `Untyped ${holdsFloating(type) ? "floating" : "integer"}: it takes the type that it meets.`
      : "",
  };
}

function showValue(value: Value, type: Type): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (isScalar(type, "bool")) return String(Boolean(value));
  if (typeof value !== "object")
    return holdsFloating(type) ? showFloating(Number(value), isScalar(type, "float")) : String(value);
  const types = partTypes(type) ?? [];
  const parts = value.slice(0, MOST_ENTRIES).map((part, index) => showValue(part, types[index]));
  const list = [...parts, ...(value.length > MOST_ENTRIES ? ["…"] : [])].join(", ");
  return type.kind === "vector" || isComplex(type) ? `${typeName(type)}(${list})` : `{${list}}`;
}

/** With the fewest digits that give the same number. */
function showFloating(value: number, isFloat: boolean): string {
  if (!Number.isFinite(value)) return String(value).replace("Infinity", "inf").toLowerCase();
  let shown = value;
  for (let digits = 9; isFloat && digits > 0; digits--) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) shown = rounded;
  }
  return Object.is(value, -0) ? "-0.0" : String(shown).replace(/^-?\d+$/, "$&.0");
}
