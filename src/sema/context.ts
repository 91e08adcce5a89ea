/** What the checker knows at a place in the program. */
import type { Note } from "../diagnostics/diagnostic.ts";
import type { Span } from "../diagnostics/span.ts";
import type * as ast from "../parser/ast.ts";
import type { Reporter } from "./faults.ts";
import type {
  Domain,
  Expression,
  Field,
  FunctionDefinition,
  Grid,
  Statement,
  Type,
  Variable,
} from "./program.ts";
import type { Survey } from "./survey.ts";

/** A checked expression, with what the rules about literals, fusing and warnings need to know of how it is written. */
export interface Operand {
  readonly value: Expression;
  /** It is held as a `long` or a `double` until it meets a type. */
  readonly untyped?: boolean;
  /** It is written as a typed product. This is the `*` node, which is not folded even if `value` is. */
  readonly product?: Expression;
  /** The same for a product that is an array, a struct, or a complex number times a real. */
  readonly factors?: readonly Operand[];
  /** It is an integer quotient. */
  readonly quotient?: boolean;
  /** The `double` from outside the cells that makes it a `double`. */
  readonly doubleSource?: Span;
}

export interface VariableBinding {
  readonly kind: "variable";
  readonly variable: Variable;
  readonly readOnly?: "const" | "array parameter" | "size";
  readonly untyped?: boolean;
  /** Where it is declared. Seen from other cells, it is an outer variable. */
  readonly cells?: Cells;
}

export interface FieldBinding {
  readonly kind: "field";
  readonly field: Field;
  readonly readOnly: boolean;
  /** A parameter that names no grid. */
  readonly gridless: boolean;
}

export type Meaning =
  | VariableBinding
  | FieldBinding
  | { readonly kind: "constant"; readonly operand: Operand }
  | { readonly kind: "index"; readonly axis: number }
  | { readonly kind: "grid"; readonly grid: Grid }
  /** Its declaration has an error. */
  | { readonly kind: "faulty" };

export type Binding = Meaning & { readonly span: Span };

export interface Scope {
  readonly names: Map<string, Binding>;
  readonly parent?: Scope;
}

/** Code that runs once for each cell. */
export interface Cells {
  /** A `called function` is an ordinary one, checked again because it writes to fields from inside a `forall`. */
  readonly kind:
    | "forall"
    | "renderall"
    | "whole-field statement"
    | "whole-field expression"
    | "element function"
    | "called function";
  /** Absent if the `forall`'s header has an error. */
  readonly domain?: Domain;
  /** The domain's grid and, in a function, the parameters' grids that stand for it. */
  readonly grids: Set<Grid>;
  /** In a function: the call that gave it this domain. */
  readonly origin: readonly Note[];
  /** What runs first, outside the cells. */
  readonly setup: Statement[];
  readonly fields: Set<Field>;
  /** The first place where a `float` meets a `double` from outside. */
  widening?: { readonly span: Span; readonly source: Span };
}

/** One checked version of a function. */
export interface Instance extends Reporter {
  readonly entry: FunctionEntry;
  readonly definition: FunctionDefinition;
  /** Whether its parameters and result are free of errors. */
  readonly callable: boolean;
  readonly callers: Set<Instance>;
  readonly callees: Set<Instance>;
  /** A `forall` or a whole-field operation, in itself or in a function that it calls. */
  holdsWholeFieldWork: boolean;
}

export interface FunctionEntry {
  readonly syntax: ast.FunctionDefinition;
  readonly namespace: Namespace;
  /** The version for calls outside a `forall`. An element function has none. */
  plain?: Instance;
  /** Why it is an element function, once that is known. */
  elementReason?: Note;
  /** The versions for calls from cells, by domain. */
  readonly versions: Map<string, Instance>;
}

/** Something at the top level, which is checked on first use since order does not matter there. */
export interface Deferred<Result> {
  readonly name: ast.Name;
  readonly check: (context: Context) => Result;
  state: "waiting" | "checking" | "checked";
  result?: Result;
}

/** The top level of the user's files, or that of the built-in library. */
export interface Namespace extends Reporter {
  readonly fuse: boolean;
  readonly constants: Map<string, Deferred<Operand>>;
  readonly types: Map<string, Deferred<Type>>;
  readonly functions: Map<string, FunctionEntry>;
  /** Absent in the library itself. */
  readonly library?: Namespace;
  /** Reads the files that may declare a name, where that is put off. */
  readonly load?: (name: string) => void;
  /** Present if an editor asks. */
  readonly survey?: Survey;
}

export interface Context extends Reporter {
  readonly namespace: Namespace;
  readonly scope: Scope;
  /** Absent at the top level and among parameters. */
  readonly instance?: Instance;
  readonly cells?: Cells;
  /** Whether a loop lies between here and the nearest `forall` or function. */
  readonly inLoop?: boolean;
}

export type CellContext = Context & { readonly cells: Cells };

export function topLevelContext(namespace: Namespace): Context {
  return { namespace, scope: { names: new Map() }, diagnostics: namespace.diagnostics };
}

export function innerScope<Outer extends Context>(context: Outer): Outer {
  return { ...context, scope: { names: new Map(), parent: context.scope } };
}
