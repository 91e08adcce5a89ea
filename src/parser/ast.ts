/**
 * The syntax tree: the program as it was written. Names are only text here, and nothing is checked that needs to
 * know what a name means.
 */
import type { SourceFile, Span } from "../diagnostics/span.ts";

export interface Name {
  readonly text: string;
  readonly span: Span;
}

export type UnaryOperator = "+" | "-" | "!" | "~";
export type ArithmeticOperator = "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<<" | ">>";
export type ComparisonOperator = "==" | "!=" | "<" | "<=" | ">" | ">=";
export type BinaryOperator = ArithmeticOperator | ComparisonOperator | "&&" | "||";

/** If the expression stands in parentheses, its span includes them. */
export type Expression = ExpressionNode & { readonly span: Span; readonly parenthesized?: true };

export type ExpressionNode =
  /** `text` is as written, less the suffix (`42`, `0x1f`), and `value` may be too large for any type. */
  | { readonly kind: "integer"; readonly text: string; readonly value: bigint; readonly suffix?: "u" | "l" }
  /** `text` is as written, less the suffix (`.5`, `1e-3`, and `2` for `2f`), so that it can be rounded once. */
  | { readonly kind: "floating"; readonly text: string; readonly suffix?: "f" }
  | { readonly kind: "bool"; readonly value: boolean }
  /** Escapes are resolved, and adjacent literals joined. */
  | { readonly kind: "string"; readonly value: string }
  | { readonly kind: "name"; readonly name: Name }
  | { readonly kind: "unary"; readonly operator: UnaryOperator; readonly operand: Expression }
  | {
      readonly kind: "binary";
      readonly operator: BinaryOperator;
      readonly left: Expression;
      readonly right: Expression;
    }
  | {
      readonly kind: "conditional";
      readonly condition: Expression;
      readonly then: Expression;
      readonly otherwise: Expression;
    }
  /** `int(x)` or `(int)x`, to a reserved type name. Other conversions, such as `real(x)`, are calls. */
  | { readonly kind: "cast"; readonly type: Name; readonly operand: Expression }
  /** Of a function, or of a type name that is not reserved: `float3(1, 2, 3)`, `P(r, m)`. */
  | { readonly kind: "call"; readonly callee: Name; readonly arguments: readonly Expression[] }
  /** One pair of brackets, with at least one index: `f[i, j][k]` is two of these. */
  | { readonly kind: "subscript"; readonly of: Expression; readonly indices: readonly Expression[] }
  | { readonly kind: "member"; readonly of: Expression; readonly member: Name };

/** `{1, 2, 3}`, which may nest. */
export interface InitializerList {
  readonly kind: "list";
  readonly items: readonly Initializer[];
  readonly span: Span;
}

export type Initializer = Expression | InitializerList;

/** The `f[9] = 0` of a declaration. `dimensions` are the array's sizes, outermost first. */
export interface Declarator {
  readonly name: Name;
  readonly dimensions: readonly Expression[];
  readonly value?: Initializer;
  readonly span: Span;
}

/** The `@cell G[nx, ny]` that makes a type a field's. `site` is not checked; `G:G` has become `G`. */
export interface Placement {
  readonly site: Name;
  /** Only a parameter can leave it out. */
  readonly grid?: Name;
  /** Only in a parameter. */
  readonly sizes?: readonly Expression[];
  readonly span: Span;
}

/** `float a, b = 1;`, `const N = 64;`, `float@cell G u, f[9];`. At the top level it is always `const`. */
export interface Declaration {
  readonly kind: "declaration";
  readonly isConst: boolean;
  /** A reserved type name (`void` too) or any other. Only a `const` can leave it out. */
  readonly type?: Name;
  readonly placement?: Placement;
  readonly declarators: readonly Declarator[];
  readonly span: Span;
}

export interface GridDeclarator {
  readonly name: Name;
  /** At least one. */
  readonly sizes: readonly Expression[];
  readonly clauses: readonly GridClause[];
  readonly span: Span;
}

/** `spacing (dx, dy)` or `origin (x, y)`. */
export interface GridClause {
  readonly word: Name;
  readonly values: readonly Expression[];
  readonly span: Span;
}

/** `along z`, or `along -z` if it is `falling`. */
export interface Along {
  readonly axis: Name;
  readonly falling: boolean;
}

export type AxisPart =
  | { readonly kind: "index"; readonly index: Expression; readonly span: Span }
  | {
      readonly kind: "range";
      readonly low?: Expression;
      readonly high?: Expression;
      readonly step?: Expression;
      readonly span: Span;
    };

/** `cells (i, j) in G[1 : nx-1, :]` */
export interface Domain {
  /** One of `SITE_OF_ELEMENTS`' keys. */
  readonly elements: Name;
  readonly indices?: readonly Name[];
  readonly grid: Name;
  readonly part?: readonly AxisPart[];
  readonly span: Span;
}

/** What a `forall` can run over, and the `@site` of each. */
export const SITE_OF_ELEMENTS: ReadonlyMap<string, string> = new Map([
  ["cells", "cell"],
  ["xfaces", "xface"],
  ["yfaces", "yface"],
  ["zfaces", "zface"],
  ["xedges", "xedge"],
  ["yedges", "yedge"],
  ["zedges", "zedge"],
  ["vertices", "vertex"],
]);

export interface Block {
  readonly kind: "block";
  readonly body: readonly Statement[];
  readonly span: Span;
}

export type Statement = StatementNode & { readonly span: Span };

export type StatementNode =
  /** A lone `;` is an empty block. */
  | Block
  | Declaration
  | { readonly kind: "grid"; readonly declarators: readonly GridDeclarator[] }
  /** `operator` is the `+` of `+=`, and absent for `=`. The target can be any expression. */
  | {
      readonly kind: "assign";
      readonly target: Expression;
      readonly operator?: ArithmeticOperator;
      readonly value: Expression;
    }
  /** `++` or `--`, before or after. */
  | { readonly kind: "increment"; readonly target: Expression; readonly operator: "+" | "-" }
  /** Any expression, also one that does nothing. */
  | { readonly kind: "expression"; readonly value: Expression }
  | {
      readonly kind: "if";
      readonly condition: Expression;
      readonly then: Statement;
      readonly otherwise?: Statement;
    }
  /** `start` is one declaration or, like `step`, a list of assignments, increments and expressions. */
  | {
      readonly kind: "for";
      readonly start: readonly Statement[];
      readonly condition?: Expression;
      readonly step: readonly Statement[];
      readonly body: Statement;
    }
  | { readonly kind: "while"; readonly condition: Expression; readonly body: Statement }
  | { readonly kind: "do"; readonly body: Statement; readonly condition: Expression }
  | { readonly kind: "break" }
  | { readonly kind: "continue" }
  | { readonly kind: "return"; readonly value?: Expression }
  | { readonly kind: "forall"; readonly domain: Domain; readonly along?: Along; readonly body: Statement }
  | {
      readonly kind: "renderall";
      readonly domain: Domain;
      readonly path: Expression;
      readonly body: Statement;
    };

/** The declarator's value is the default. */
export interface Parameter {
  readonly modifier?: "const" | "out";
  readonly type: Name;
  readonly placement?: Placement;
  readonly declarator: Declarator;
  readonly span: Span;
}

export interface FunctionDefinition {
  readonly kind: "function";
  readonly exported: boolean;
  /** Declared with `extern`. Its body is then empty. */
  readonly external?: true;
  readonly result: Name;
  readonly name: Name;
  readonly parameters: readonly Parameter[];
  readonly body: Block;
  /** The comment directly above it, without comment marks; empty if there is none. */
  readonly comment: string;
  readonly span: Span;
}

export interface StructDefinition {
  readonly kind: "struct";
  readonly name: Name;
  /** `float a, b;` is two members. No declarator has a value. */
  readonly members: readonly { readonly type: Name; readonly declarator: Declarator }[];
  readonly span: Span;
}

/** `typedef float real;`, `typedef float Row[3];`. The declarator has no value. */
export interface Typedef {
  readonly kind: "typedef";
  readonly type: Name;
  readonly declarator: Declarator;
  readonly span: Span;
}

export interface Import {
  readonly kind: "import";
  readonly path: string;
  readonly span: Span;
}

export type Item = FunctionDefinition | Declaration | StructDefinition | Typedef | Import;

/** After a syntax error it lacks what could not be read. In a mended tree, a missing name or value is a name with no text. */
export interface SyntaxTree {
  readonly file: SourceFile;
  readonly items: readonly Item[];
}
