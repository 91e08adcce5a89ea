/**
 * Scout IR. Control flow is structured and every value is a scalar. Variables, arrays, planes and labels are
 * compared by identity; their names are for people. Passes build new nodes and never change old ones.
 */
import type { Span } from "../diagnostics/span.ts";
import type {
  BinaryOperator,
  ComparisonOperator,
  Scalar,
  ScalarType,
  UnaryOperator,
} from "../numeric/scalar.ts";
import type { Checkpoint, Reversal } from "./checkpoints.ts";
import type { Export, External } from "./exports.ts";
import type { FileStatement } from "./files.ts";
import type { Chain } from "./lines/chain.ts";
import type { Sweep, SweepStatement } from "./sweep/sweep.ts";

/** Strings exist on the host only. */
export type ValueType = ScalarType | "string";

/** It may be set many times, and is set before it is read. It belongs to one function or one kernel. */
export interface Variable {
  readonly kind: "variable";
  readonly name: string;
  readonly type: ValueType;
  /**
   * A `long` with the bits of a result that a GPU need not have yet, so nothing waits for it. Kernels read it like any
   * variable. The host may only copy it to another future, or `await` it. It lasts while its launch runs twice more.
   */
  readonly future?: true;
}

/** Storage for a run-time index. It belongs to one function or one kernel, unless it is a constant table. */
export interface LocalArray {
  readonly kind: "array";
  readonly name: string;
  readonly type: ValueType;
  readonly length: number;
  readonly table?: readonly (Scalar | string)[];
}

export const MAX_CELLS_PER_AXIS = 2 ** 31 - 2;

export interface Grid {
  readonly name: string;
  /** Cells per axis: `int` constants, or variables that do not change while the grid lives. */
  readonly size: readonly Expression[];
  /** It was made to fit the scatters that go to it, so they are never few beside its cells. */
  readonly dense?: true;
}

/** Per axis: whether there is one more element than there are cells. */
export type Stagger = readonly boolean[];

/** The elements of one site of a grid. */
export interface Domain {
  readonly grid: Grid;
  readonly stagger: Stagger;
}

/** One scalar of a field's element. The entries of arrays around that scalar are its layers. */
export interface Plane {
  readonly kind: "plane";
  readonly name: string;
  readonly type: ScalarType;
  readonly layers: number;
  readonly grid: Grid;
  readonly stagger: Stagger;
}

export interface Label {
  readonly name: string;
  /** For `--explain`: which turns of a loop in the source this one runs, if not all. */
  readonly turns?: string;
  /** Likewise, the conditions under which this copy of it runs, if the loop does not change them. */
  readonly options?: string;
  /** If this copy of a loop runs only there. */
  readonly device?: "cpu" | "gpu";
}

/** Under `inside`, a read from outside gives any value at all; lowering guards it with `outside`. */
export type EdgeRule = "inside" | "circular" | "clamp" | "mirror" | "symmetric";

/** Expressions have no effects and cannot fail, so any of them may be computed early, or not at all. */
export type Expression =
  | Variable
  | { readonly kind: "constant"; readonly type: ScalarType; readonly value: Scalar }
  | { readonly kind: "text"; readonly type: "string"; readonly value: string }
  | {
      readonly kind: "unary";
      readonly type: ScalarType;
      readonly operator: UnaryOperator;
      readonly operand: Expression;
    }
  /** Both operands have its type. Integers wrap, a shift's count is taken modulo the width, and `x / 0` is any value. */
  | {
      readonly kind: "binary";
      readonly type: ScalarType;
      readonly operator: BinaryOperator;
      readonly left: Expression;
      readonly right: Expression;
    }
  | {
      readonly kind: "compare";
      readonly type: "bool";
      readonly operator: ComparisonOperator;
      readonly left: Expression;
      readonly right: Expression;
    }
  | { readonly kind: "fma"; readonly type: ScalarType; readonly operands: readonly Expression[] }
  | {
      readonly kind: "select";
      readonly type: ValueType;
      readonly condition: Expression;
      readonly then: Expression;
      readonly otherwise: Expression;
    }
  /** `convert` is the language's cast. `bitcast` keeps the bits, between types of one size. */
  | { readonly kind: "convert" | "bitcast"; readonly type: ScalarType; readonly operand: Expression }
  /** A function of the math library: scalars in, one out. */
  | {
      readonly kind: "apply";
      readonly type: ScalarType;
      readonly callee: string;
      readonly operands: readonly Expression[];
    }
  | CellExpression
  | Shifted;

/** Only in a kernel. */
export type CellExpression =
  | { readonly kind: "position"; readonly type: "int"; readonly axis: number }
  /** Whether position + offset is no index of the grid along this axis, staggered or not. */
  | {
      readonly kind: "outside";
      readonly type: "bool";
      readonly axis: number;
      readonly offset: number;
      readonly staggered: boolean;
    }
  | Neighbour;

/** What a plane of the kernel's grid held before the kernel, at the running cell's index plus a constant. */
export interface Neighbour {
  readonly kind: "neighbour";
  readonly type: ScalarType;
  readonly plane: Plane;
  readonly layer: number;
  /** Each at most MAX_NEIGHBOUR_OFFSET either way; anything further is a `load`. */
  readonly offsets: readonly number[];
  /** `inside` on an axis where the index cannot leave the plane. */
  readonly rules: readonly EdgeRule[];
}

export const MAX_NEIGHBOUR_OFFSET = 64;

/** A neighbour whose layer or offsets are computed. Passes turn each into a `neighbour` or a `load`. */
export interface Shifted extends Omit<Neighbour, "kind" | "layer" | "offsets"> {
  readonly kind: "shifted";
  readonly layer: Expression;
  readonly offsets: readonly Expression[];
}

/** Indices and layers are `int`s, and in range wherever the address is used. */
export type Address =
  | { readonly kind: "entry"; readonly array: LocalArray; readonly index: Expression }
  /** In a kernel, a load sees the plane as it was before, and a store (a scatter) is the plane's only use. */
  | {
      readonly kind: "element";
      readonly plane: Plane;
      readonly layer: Expression;
      readonly indices: readonly Expression[];
    }
  /** The running cell's element as it is now, in a plane of several layers that the kernel writes. */
  | { readonly kind: "own"; readonly plane: Plane; readonly layer: Expression };

export type Element = Extract<Address, { kind: "element" }>;

/**
 * Of a scatter, to a plane of `int`, `unsigned` or `long`. `+` also adds a `double` to a floating plane, which for `float`
 * is right only where no other cell does. `ifZero` stores to an element that holds 0.
 */
export type AtomicOperator = "+" | "&" | "|" | "^" | "min" | "max" | "ifZero";

/**
 * A C format with no length modifiers. Each value is a `long` (for `d i u x`), a `double` (`f e g`) or,
 * on the host, a string (`s`).
 */
export interface Message {
  readonly format: string;
  readonly values: readonly Expression[];
}

/** In the message of a kernel's check. */
export { SCOUT_FAILURE_VALUES as MAX_FAILURE_VALUES } from "../runtime/abi/kernels.ts";

/** Under `--debug` it knows its `source`. */
export type Statement = (CommonStatement | HostStatement) & { readonly source?: Span };

export type StatementOf<Kind> = Extract<Statement, { kind: Kind }>;
export type Loop = StatementOf<"loop">;
export type If = StatementOf<"if">;

/** On the host and in kernels. */
export type CommonStatement =
  | { readonly kind: "set"; readonly target: Variable; readonly value: Expression }
  | { readonly kind: "load"; readonly target: Variable; readonly from: Address }
  | {
      readonly kind: "store";
      readonly to: Address;
      readonly value: Expression;
      readonly atomic?: AtomicOperator;
      /** Gets what the element held just before an atomic operation. */
      readonly old?: Variable;
      /** Of a scatter whose result must not depend on the order of the cells, until a pass has seen to that. */
      readonly unordered?: Span;
      /** Under MPI: it may meet other scatters, and the runtime sees to their order. */
      readonly orderedByRanks?: true;
    }
  | {
      readonly kind: "if";
      readonly condition: Expression;
      readonly then: readonly Statement[];
      readonly otherwise: readonly Statement[];
      /** For `--explain`: the source's condition, of which this may be the opposite. */
      readonly written?: { readonly span: Span; readonly negated: boolean };
    }
  /** `break` leaves the block or loop of its label; a `continue` or an inlined `return` leaves a block. */
  | { readonly kind: "block"; readonly label: Label; readonly body: readonly Statement[] }
  /** Repeats until a `break`. */
  | { readonly kind: "loop"; readonly label: Label; readonly body: readonly Statement[]; readonly span: Span }
  | { readonly kind: "break"; readonly label: Label }
  /** A run-time error unless the condition holds. In a kernel that ends the cell, and the runtime names it. */
  | { readonly kind: "check"; readonly condition: Expression; readonly message: Message; readonly span: Span }
  | { readonly kind: "print"; readonly message: Message };

/** Of CommonStatement. */
export const COMMON_KINDS: ReadonlySet<Statement["kind"]> = new Set([
  "set",
  "load",
  "store",
  "if",
  "block",
  "loop",
  "break",
  "check",
  "print",
]);

export type HostStatement =
  /** All zero. On every path but an error or `exit`, a `release` follows. */
  | { readonly kind: "create"; readonly plane: Plane; readonly span: Span }
  | { readonly kind: "release"; readonly plane: Plane }
  /** Makes it all zero again. */
  | { readonly kind: "clear"; readonly plane: Plane }
  /** `to = from` as a renaming: the two share a buffer until one is written. */
  | { readonly kind: "share"; readonly to: Plane; readonly from: Plane }
  | { readonly kind: "swap"; readonly first: Plane; readonly second: Plane }
  /** Copies the plane to the device unless it is there. A launch copies nothing by itself. */
  | { readonly kind: "upload"; readonly plane: Plane; readonly span: Span }
  /** Moves the plane to the host: the next kernel needs an `upload`. */
  | { readonly kind: "download"; readonly plane: Plane; readonly span: Span }
  /** Between an array and a 1-D plane of its type and length, which is how a kernel reaches a host array. */
  | {
      readonly kind: "arrayToPlane" | "planeToArray";
      readonly array: LocalArray;
      readonly plane: Plane;
      readonly span: Span;
    }
  /** Of a real and an imaginary plane, in place, along the axes that are true. It needs no `upload`, and is none. */
  | {
      readonly kind: "fft";
      readonly planes: readonly Plane[];
      readonly axes: readonly boolean[];
      readonly inverse: boolean;
      readonly span: Span;
    }
  | Launch
  /** Waits for a future, and gives its bits. */
  | { readonly kind: "await"; readonly target: Variable; readonly future: Variable }
  | SweepStatement
  | FileStatement
  | Checkpoint
  /** These stand around a counted loop, and each of its turns says how far it is, in `double`s. */
  | { readonly kind: "startProgress"; readonly span: Span }
  | { readonly kind: "progress"; readonly at: Expression; readonly end: Expression }
  | { readonly kind: "endProgress" }
  /** Planes and arrays go by reference. */
  | {
      readonly kind: "call";
      readonly callee: string;
      readonly arguments: readonly (Expression | Plane | LocalArray)[];
      readonly results: readonly Variable[];
      readonly span: Span;
      /**
       * Until gradients are made: the places of the arguments by which its last result is differentiated. A place for
       * each derivative follows the usual arguments or, for a scalar, the usual results.
       */
      readonly gradient?: readonly number[];
    }
  /** Of one of the module's `externals`, by its place there. It finds the planes wherever they are. */
  | {
      readonly kind: "callExternal";
      readonly external: number;
      readonly arguments: readonly (Expression | Plane)[];
      readonly results: readonly Variable[];
    }
  | { readonly kind: "format"; readonly target: Variable; readonly message: Message }
  /** On a CPU, the planes of `zeroes` that have no memory yet get it first. */
  | {
      readonly kind: "clock";
      readonly target: Variable;
      readonly span: Span;
      readonly zeroes?: readonly Plane[];
    }
  /** Sets a `bool` to whether kernels run on the host. */
  | { readonly kind: "onCpu"; readonly target: Variable }
  | { readonly kind: "interrupted"; readonly target: Variable; readonly span: Span }
  | { readonly kind: "exit"; readonly code: Expression };

/** Host `int`s. The part is empty if `low >= high` on any axis, and is otherwise inside the grid. */
export interface AxisRange {
  readonly low: Expression;
  readonly high: Expression;
  readonly step: Expression;
}

/** A plane's elements outside a launch's part: nothing reads what they hold after it, or they are zero before and after. */
export type Margin = "unread" | "zero";

/** Stored to the own element at the end of every cell's turn. */
export interface Output {
  readonly plane: Plane;
  readonly layer: number;
  readonly value: Variable;
  /** Where given, the launch needs neither the plane's old values nor an `upload` of it. All its layers have the same. */
  readonly margin?: Margin;
}

/**
 * Combines what `term` holds at the end of every cell's turn. `sum` adds `double`s in the fixed order, from −0.
 * `add` and `or` take `long`s. `max` takes `int`s or `long`s, from the type's lowest.
 */
export interface Reduction {
  readonly operator: "sum" | "add" | "or" | "max";
  readonly term: Variable;
}

/** The body may read variables of the host, which are the kernel's arguments. It sets only its own. */
export interface Kernel {
  readonly span: Span;
  readonly grid: Grid;
  readonly stagger: Stagger;
  readonly body: readonly Statement[];
  readonly outputs: readonly Output[];
  readonly reductions: readonly Reduction[];
  /** It is host code, moved into one cell. So its planes need no `upload`, and its messages name no cell. */
  readonly scalar?: true;
  /** Its part is known to be a small share of the grid, though its bounds are not constants. */
  readonly thin?: true;
  /** It only makes the checks of another kernel, and uses no plane. */
  readonly screen?: true;
  /** No statement launches it: MPI ranks run it to reach elements through lists. */
  readonly companion?: true;
  /** It is the body of a `forall … along`. That is one forall, so any of its cells that fails may be the one named. */
  readonly along?: {
    readonly axis: number;
    /** Whether a read of old values may land on an `own` element that the cell stores. */
    readonly mayReadOwnStores: boolean;
  };
  readonly march?: March;
  /** With this, the body only shows what the chain computes, and there are no outputs. */
  readonly chain?: Chain;
}

/** The slices of the part along this axis run one after another, so a cell sees what earlier ones wrote on its line. */
export interface March {
  readonly axis: number;
  readonly direction: 1 | -1;
}

export interface Launch {
  readonly kind: "launch";
  readonly kernel: Kernel;
  /** Per axis; `undefined` for all of it. */
  readonly part: readonly (AxisRange | undefined)[];
  /** One host variable per reduction: each of its term's type, or each a future. */
  readonly results: readonly Variable[];
}

/** It returns by reaching its end, with `results` set. */
export interface Procedure {
  readonly name: string;
  readonly span: Span;
  /** The sizes of a plane's grid are among the variables. */
  readonly parameters: readonly (Variable | Plane | LocalArray)[];
  readonly results: readonly Variable[];
  readonly body: readonly Statement[];
  /** It is one of the language's own functions. */
  readonly builtIn?: boolean;
  /** A function of the runtime that may do all that it does, with kernels that Scout cannot express. */
  readonly standIn?: "sort_by_digit";
}

/** A parameter of `main`, as the command line sees it. */
export interface Option {
  readonly name: string;
  readonly type: ValueType;
  readonly default?: Scalar | string;
  /** For a path: what its file is for, in words. */
  readonly file?: string;
}

/** Why the forall at a span did not join the stages before it, or why a sweep's steps are not blocked. */
export interface Remark {
  readonly about: Span | Sweep;
  /** Of the loop. A forall may stand in several variants of it. */
  readonly within: Label;
  readonly reason: string;
  readonly advice?: string;
  /** The statement that is in the way, if it is another. */
  readonly at?: Span;
}

export interface Module {
  readonly debug?: boolean;
  /** Scatters land in any order, so two runs of one kernel may give different results. */
  readonly racing?: boolean;
  /** For `--explain`. */
  readonly remarks?: readonly Remark[];
  readonly reversals?: readonly Reversal[];
  /** Host code, by unique names. */
  readonly procedures: readonly Procedure[];
  /** What `apply` names: only variables, constant tables and control flow, with no recursion. */
  readonly library: readonly Procedure[];
  /** An executable has the first, and a library the second. */
  readonly main?: Main;
  readonly exports?: readonly Export[];
  /** All that the program declares, called or not. */
  readonly externals?: readonly External[];
}

/** Its procedure takes one variable per option, and gives the exit status as its one `int` result. */
export interface Main {
  readonly procedure: string;
  readonly options: readonly Option[];
  readonly comment: string;
}
