/** The Python module: the support code, and then a typed, documented function for each export. */
import type {
  Export,
  ExportParameter,
  FieldParameter,
  ScalarParameter,
  SizeParameter,
} from "../ir/exports.ts";
import { shortestText } from "../numeric/arithmetic.ts";
import { isFloating, type Scalar, type ScalarType } from "../numeric/scalar.ts";
import {
  axesOf,
  bytesOf,
  canBeLeftOut,
  documentation,
  spread,
  structsOf,
  writtenParameters,
} from "./library.ts";
import type { Library, Spread, Struct } from "./library.ts";
import { avoiding, privateNames, PYTHON_KEYWORDS, pythonSpelling, words } from "./names.ts";

const DTYPES: Record<ScalarType, string> = {
  bool: "bool",
  byte: "uint8",
  int: "int32",
  unsigned: "uint32",
  long: "int64",
  float: "float32",
  double: "float64",
};

/** A module is one file, so it holds the text of these. Each follows those that it imports. */
export const PYTHON_SUPPORT = ["console.py", "arrays.py", "parameters.py", "labels.py", "support.py"];

/** What they define in public or take from Python's built-ins by bare names, which a function must not hide. */
const SUPPORT_NAMES = words(`
  Array Error free_resources BaseException Exception OSError OverflowError RuntimeError TypeError ValueError
  bool dict float getattr globals hasattr int isinstance len memoryview object reversed str tuple type zip`);

/** Python's name for each struct. */
type Names = ReadonlyMap<string, string>;

/** JSON's escapes mean the same in Python. */
const quoted = (text: string): string => JSON.stringify(text);

function tuple(items: readonly (string | number)[]): string {
  return `(${items.join(", ")}${items.length === 1 ? "," : ""})`;
}

/** NumPy's name for the type, unless it is a struct of the program's. */
function builtInDtype(entry: Spread["entry"]): string | undefined {
  if (typeof entry === "string") return DTYPES[entry];
  return entry.complex && `complex${8 * bytesOf(entry)}`;
}

function dtypeOf(entry: Spread["entry"], names: Names): string {
  const builtIn = builtInDtype(entry);
  return builtIn ? quoted(builtIn) : names.get((entry as Struct).name)!;
}

function defineStruct(struct: Struct, names: Names): string {
  const members = struct.members.map(({ name, type }) => {
    const { axes, entry } = spread(type);
    return tuple([quoted(name), dtypeOf(entry, names), ...(axes.length > 0 ? [tuple(axes)] : [])]);
  });
  return `${names.get(struct.name)} = _numpy.dtype([${members.join(", ")}])`;
}

function hintOf(type: ScalarType): string {
  return type === "bool" ? "bool" : isFloating(type) ? "float" : "int";
}

function literal(type: ScalarType, value: Scalar): string {
  if (type === "bool") return value ? "True" : "False";
  if (!isFloating(type)) return String(value);
  const text = shortestText(type, Number(value));
  if (!Number.isFinite(value)) return `float(${quoted(text)})`;
  return /[.e]/.test(text) ? text : `${text}.0`;
}

function declareParameter(
  parameter: FieldParameter | ScalarParameter,
  name: string,
  hasToDefault: boolean,
): string {
  const { kind } = parameter;
  const own =
    kind === "scalar" && parameter.default !== undefined && literal(parameter.type, parameter.default);
  const fallback = own || (hasToDefault && "_REQUIRED");
  return `${name}: ${kind === "field" ? "Array" : hintOf(parameter.type)}${fallback ? ` = ${fallback}` : ""}`;
}

function describeSize(exported: Export, { text, fixed, sameAs, formula }: SizeParameter): string {
  const described = [quoted(text)];
  if (fixed !== undefined) described.push(`fixed=${fixed}`);
  if (sameAs !== undefined) described.push(`same_as=${sameAs}`);
  if (formula) {
    const scalars = formula.arguments.map((place) => {
      const parameter = exported.parameters[place];
      return describeScalar(parameter.name, parameter.kind === "scalar" ? parameter.type : "int");
    });
    const head = [quoted(exported.name), formula.index, quoted(DTYPES[formula.result])].join(", ");
    described.push(
      `formula=_Function(${head}, [${scalars.join(", ")}])`,
      `arguments=${tuple(formula.arguments)}`,
    );
  }
  return `_Size(${described.join(", ")})`;
}

function describeScalar(name: string, type: ScalarType): string {
  return `_Scalar(${quoted(name)}, ${quoted(DTYPES[type])})`;
}

function describeParameter(exported: Export, parameter: ExportParameter, names: Names): string {
  if (parameter.kind === "size") return describeSize(exported, parameter);
  if (parameter.kind === "scalar") return describeScalar(parameter.name, parameter.type);
  const { axes, entry } = spread(parameter.element);
  const flags = { written: parameter.written, is_out: parameter.isOut, placed: parameter.placed };
  return `_Field${tuple([
    quoted(parameter.name),
    dtypeOf(entry, names),
    `grid=${parameter.firstSize}`,
    `grid_name=${quoted(parameter.gridName)}`,
    `stagger=${tuple(parameter.stagger.map(Number).reverse())}`,
    `tail=${tuple(axes)}`,
    `shape=${quoted(tuple(axesOf(exported, parameter)))}`,
    ...Object.entries(flags).flatMap(([flag, holds]) => (holds ? `${flag}=True` : [])),
  ])}`;
}

/** A function that was imported before a reload finds its new code by this, if it can still call it. */
function keyOf(exported: Export): string {
  const parameters = writtenParameters(exported).map(({ name }) => name);
  return quoted(
    `${exported.name}(${parameters.join(", ")})${exported.result ? ` -> ${hintOf(exported.result)}` : ""}`,
  );
}

function describeFunction(exported: Export, index: number, names: Names): string {
  const parameters = exported.parameters.map(
    (each) => `        ${describeParameter(exported, each, names)},`,
  );
  const result = exported.result ? quoted(DTYPES[exported.result]) : "None";
  return [
    `    ${keyOf(exported)}: _Function(${quoted(exported.name)}, ${index}, ${result}, [`,
    ...parameters,
    "    ]),",
  ].join("\n");
}

/** What it returns with none of its `out` fields left out, with one, and so on. */
function resultHint({ result }: Export, outs: number): string {
  const hints = Array.from({ length: outs + 1 }, (_, count) => {
    const parts = [...(result ? [hintOf(result)] : []), ...Array<string>(count).fill("Array")];
    return parts.length > 1 ? `_typing.Tuple[${parts.join(", ")}]` : (parts[0] ?? "None");
  });
  return outs > 0 ? `_typing.Union[${hints.join(", ")}]` : hints[0];
}

function defineFunction(exported: Export, name: string, structs: Names): string {
  const parameters = writtenParameters(exported);
  const wanted = parameters.map((parameter) => parameter.name);
  const names = avoiding(new Set([...PYTHON_KEYWORDS, "_FUNCTIONS"]), wanted, pythonSpelling);
  const isOptional = parameters.map((each) => each.kind === "field" && canBeLeftOut(exported, each));
  const outs = names.filter((_, n) => isOptional[n]);
  const lines = documentation(exported, (field) => {
    const { entry } = spread(field.element);
    const dtype = builtInDtype(entry) ?? dtypeOf(entry, structs);
    return `${names[parameters.indexOf(field)]}: ${dtype} array of shape ${tuple(axesOf(exported, field))}`;
  });
  if (outs.length > 0) {
    const order = exported.result
      ? ", in a tuple after the result"
      : outs.length > 1
        ? ", in a tuple if several are"
        : "";
    lines.push("", `If ${outs.join(" or ")} is left out, a new array is returned for it${order}.`);
  }
  const text = lines.map((line) => line && `    ${quoted(line).slice(1, -1)}`).join("\n");
  const followsOut = (place: number): boolean => isOptional.slice(0, place).includes(true);
  const declared = parameters.map((parameter, n) =>
    isOptional[n]
      ? `${names[n]}: _typing.Optional[Array] = None`
      : declareParameter(parameter, names[n], followsOut(n)),
  );
  const hasGaps = isOptional.some((optional, n) => !optional && followsOut(n));
  const returns = exported.result || outs.length > 0;
  return [
    ...(hasGaps ? ["@_closing_gaps"] : []),
    `def ${name}(${declared.join(", ")}) -> ${resultHint(exported, outs.length)}:`,
    ...(text ? [`    """${text.trimStart()}${lines.length > 1 ? "\n    " : ""}"""`] : []),
    `    ${returns ? "return " : ""}_FUNCTIONS[${keyOf(exported)}].call(${names.join(", ")})`,
  ].join("\n");
}

export function pythonModule(library: Library, files: readonly string[]): string {
  const support = files.map((file) => file.replace(/^from \.\w+ import .*\n/gm, "").trim()).join("\n\n\n");
  const { name, exports } = library;
  const structs = structsOf(library).filter(({ complex }) => !complex);
  const reserved = new Set([
    ...PYTHON_KEYWORDS,
    ...SUPPORT_NAMES,
    ...privateNames(support),
    "_FUNCTIONS",
    "__all__",
  ]);
  const wanted = [...exports, ...structs].map((item) => item.name);
  const names = avoiding(reserved, wanted, pythonSpelling);
  const structNames = new Map(structs.map((struct, n) => [struct.name, names[exports.length + n]]));
  const parts = [
    `# Generated by scoutc. It needs NumPy, and lib${name}.so in the same folder.
"""The Scout library ${name}: ${names.slice(0, exports.length).join(", ")}."""

__all__ = [${["Error", "free_resources", ...names].map(quoted).join(", ")}]
_NAME = ${quoted(name)}
_PROCESSOR = ${quoted(library.processor)}

${support}`,
    structs.map((struct) => defineStruct(struct, structNames)).join("\n"),
    [
      "_FUNCTIONS = _Functions({",
      ...exports.map((exported, n) => describeFunction(exported, n, structNames)),
      "})",
    ].join("\n"),
    ...exports.map((exported, n) => defineFunction(exported, names[n], structNames)),
  ];
  return `${parts.filter(Boolean).join("\n\n\n")}\n`;
}
