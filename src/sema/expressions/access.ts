/** Checks a name with any members and subscripts after it, such as `p[i, j].v.x`. */
import { gap, replace, rewrite } from "../../diagnostics/fixes.ts";
import { counted } from "../../diagnostics/phrases.ts";
import { type Span, spanText } from "../../diagnostics/span.ts";
import type * as ast from "../../parser/ast.ts";
import { isNamedRule } from "../builtins/border-rules.ts";
import type { Context, FieldBinding, Operand } from "../context.ts";
import { asInteger, whatItIs } from "./conversions.ts";
import { checkExpression, checkExpressions } from "./expressions.ts";
import { fail, warn } from "../faults.ts";
import { elementAt, namesOwnElement, ownElement, refuseNegative } from "./fields.ts";
import { checkName, fromOutside } from "./names.ts";
import { constantNumber, entry, member } from "../nodes.ts";
import type { Expression } from "../program.ts";
import { fieldNamed } from "../declarations/scopes.ts";
import { aType, AXES, hasEntries, isComplex, scalarType } from "../types.ts";
import { didYouMean, exampleIndices, excerpt, quote, quoteAll } from "../wording.ts";
import { checkRuledRead } from "./ruled-reads.ts";
import { isVector } from "./whole-field.ts";

type Subscript = Extract<ast.Expression, { kind: "subscript" }>;

/** What a bare field name at the head of the access stands for. */
type BareField = (context: Context, binding: FieldBinding, span: Span) => Expression;

export function checkAccess(context: Context, syntax: ast.Expression, bare: BareField = ownElement): Operand {
  const binding = fieldNamed(context, syntax);
  if (binding) return { value: bare(context, binding, syntax.span) };
  switch (syntax.kind) {
    case "name":
      return checkName(context, syntax.name);
    case "member":
      refuseAttribute(context, syntax.of, syntax.member);
      return selectMember(context, checkAccess(context, syntax.of, bare), syntax.member, syntax.span);
    case "subscript":
      return checkSubscript(context, syntax, bare);
    default:
      return checkExpression(context, syntax);
  }
}

/** `u.shape`, as in NumPy. */
function refuseAttribute(context: Context, of: ast.Expression, name: ast.Name): void {
  const field = fieldNamed(context, of)?.field;
  if (field?.element.kind !== "scalar") return;
  fail(name.span, `\`${field.name}\` is a field of scalars, so it has no member \`${name.text}\``, {
    help: `its sizes are \`width(${field.name})\`, \`height(${field.name})\` and \`depth(${field.name})\``,
  });
}

export function selectMember(context: Context, of: Operand, name: ast.Name, span: Span): Operand {
  const { type } = of.value;
  context.namespace.survey?.owners.set(name, type);
  if (type.kind !== "struct" && type.kind !== "vector")
    fail(name.span, `${whatItIs(of)}, so it has no member \`${name.text}\``);
  const names = type.kind === "struct" ? type.members.map((each) => each.name) : AXES.slice(0, type.size);
  const index = names.indexOf(name.text);
  if (index < 0) {
    const part = isComplex(type) ? names.filter((each) => name.text.toLowerCase().startsWith(each)) : [];
    const all = {
      help: `its members are ${quoteAll(names)}`,
      fixes: part.map((each) => replace(name.span, each)),
    };
    fail(
      name.span,
      `${aType(type)} has no member \`${name.text}\``,
      (isComplex(type) ? undefined : didYouMean(name, names)) ?? all,
    );
  }
  return partOf(of, member(of.value, index, span));
}

function partOf(whole: Operand, value: Expression): Operand {
  const doubleSource = whole.doubleSource && fromOutside(value).doubleSource;
  return { value, untyped: whole.untyped, doubleSource };
}

function checkSubscript(context: Context, syntax: Subscript, bare: BareField): Operand {
  const binding = fieldNamed(context, syntax.of);
  if (binding && !binding.gridless) return checkFieldSubscript(context, binding, syntax, bare);
  if (binding && (!hasEntries(binding.field.element) || syntax.indices.length > 1)) {
    const { name } = binding.field;
    fail(syntax.span, `\`${name}\` names no grid, so it cannot be read by cell index`, {
      help: `read around the own element, as with \`east(${name}, clamp)\`, or give the parameter a grid: \`@cell G[nx, ny] ${name}\``,
    });
  }
  refuseMisplacedIndices(context, syntax);
  const of = checkAccess(context, syntax.of, bare);
  return selectEntry(context, of, checkExpressions(context, syntax.indices), syntax.span);
}

function checkFieldSubscript(
  context: Context,
  binding: FieldBinding,
  syntax: Subscript,
  bare: BareField,
): Operand {
  const { field } = binding;
  if (namesOwnElement(context, field, syntax.indices))
    return { value: ownElement(context, binding, syntax.span) };
  const ruled = checkRuledRead(context, field, syntax);
  if (ruled) return { value: ruled };
  const indices = checkExpressions(context, syntax.indices);
  if (mayBeEntry(binding, syntax) && indices[0].value.type.kind !== "vector")
    return selectEntry(context, { value: bare(context, binding, syntax.of.span) }, indices, syntax.span);
  return { value: elementAt(context, field, indices, syntax.span) };
}

/** Whether a subscript on a field's name is an entry of the own element, provided that its index is no vector. */
export function mayBeEntry({ field, gridless }: FieldBinding, { indices }: Subscript): boolean {
  return hasEntries(field.element) && indices.length === 1 && (gridless || field.grid.rank > 1);
}

/** `u[i][j]` and `p.rho[i, j]`. */
function refuseMisplacedIndices(context: Context, syntax: Subscript): void {
  const indices = [...syntax.indices];
  let [head, members] = [syntax.of, ""];
  for (; head.kind === "member"; head = head.of) members = `.${head.member.text}${members}`;
  for (; !members && head.kind === "subscript"; head = head.of) indices.unshift(...head.indices);
  const binding = fieldNamed(context, head);
  if (!binding || binding.gridless) return;
  const { name, grid, element } = binding.field;
  const given = members ? indices.filter((index) => !isNamedRule(context, index)) : indices;
  if (given.length !== grid.rank || grid.rank === 1 || element.kind === "array") return;
  // In `v[at][k]` the first brackets are complete.
  if (!members && syntax.of.kind === "subscript" && isVector(context, indices[0], binding.field)) return;
  const message = members
    ? `the cell's indices come straight after \`${name}\`, before its members`
    : `the field \`${name}\` takes all its indices in one pair of brackets`;
  fail(syntax.span, message, {
    help: `write \`${name}[${indices.map(excerpt).join(", ")}]${members}\``,
    fixes: [
      replace(syntax.span, `${name}[${indices.map(({ span }) => spanText(span)).join(", ")}]${members}`),
    ],
  });
}

export function selectEntry(context: Context, of: Operand, indices: readonly Operand[], span: Span): Operand {
  const { type } = of.value;
  if (!hasEntries(type)) {
    fail(span, `${whatItIs(of)}, so it takes no subscript`, { help: helpWithoutEntries(of.value) });
  }
  if (indices.length > 1 && type.kind === "vector") fail(span, `${whatItIs(of)}, so it takes one index`);
  if (indices.length > 1) {
    fail(span, "an array takes one index in each pair of brackets", {
      help: `write \`${excerpt(of.value)}${indices.map(({ value }) => `[${excerpt(value)}]`).join("")}\``,
      fixes: [
        rewrite(
          span,
          ...indices
            .slice(1)
            .map(({ value }, n) => ({ span: gap(indices[n].value.span, value.span), text: "][" })),
        ),
      ],
    });
  }
  const index = asInteger(indices[0], "an index");
  const length = type.kind === "array" ? type.length : type.size;
  refuseNegative(context, index, `${length - 1}`);
  const known = constantNumber(index) ?? -1;
  if (known >= length) {
    const size = type.kind === "array" ? counted(length, "entry", "entries") : counted(length, "component");
    warn(context, index.span, `the index ${known} is out of range: ${quote(of.value)} has ${size}`, {
      help: `indices run from 0, so the last is ${length - 1}`,
    });
  }
  if (type.kind === "array") return partOf(of, entry(of.value, index, type.element, span));
  if (known >= 0 && known < length) return partOf(of, member(of.value, known, span));
  return partOf(of, entry(of.value, index, scalarType(type.scalar), span));
}

function helpWithoutEntries(of: Expression): string | undefined {
  if (isComplex(of.type)) return "its parts are `.re` and `.im`";
  if (of.kind !== "member" || of.of.kind !== "own") return undefined;
  const { name, grid } = of.of.field;
  return `the cell's indices come first: \`${name}[${exampleIndices(grid.rank)}].…\``;
}
