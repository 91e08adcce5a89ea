/** Operations for which LLVM 14 chooses Arm instructions that give other bits. Each becomes the call of a helper. */

const INLINED = "alwaysinline nounwind readnone";
const FENCE = "arithmetic.fence";

/** Only at an instruction's start, since a program's strings may hold any text. */
const MULTIPLY_ADD = /^( +%\S+) = call (float|double) @llvm\.fma\.f\d+\(/gm;
const ORDER = /^( +%\S+) = fcmp (o[lg][te]) (?:<(\d+) x )?(float|double)>? (<.*?>|\S+), (<.*?>|[^\s,]+)/gm;
const LONG_TO_FLOAT = /^( +%\S+) = sitofp (?:<(\d+) x i64>|i64) (%\S+) to (?:<\d+ x float>|float)/gm;

function typeOf(scalar: string, lanes: number): string {
  return lanes === 1 ? scalar : `<${lanes} x ${scalar}>`;
}

function intrinsicFor(verb: string, scalar: string, lanes: number): string {
  const element = { float: "f32", double: "f64" }[scalar] ?? scalar;
  return `@llvm.${verb}.${lanes === 1 ? "" : `v${lanes}`}${element}`;
}

function declareFence(scalar: string, lanes: number): string {
  const type = typeOf(scalar, lanes);
  return `declare ${type} ${intrinsicFor(FENCE, scalar, lanes)}(${type})`;
}

/**
 * `-fma(a, b, c)` becomes `fnmadd`, which negates the terms instead of their sum, and so gives +0 for −0 where they
 * cancel. A fence keeps the two operations apart. Vectors have no such instruction.
 */
function fencedMultiplyAdd(name: string, type: string): string {
  const operands = `${type} %a, ${type} %b, ${type} %c`;
  return `define private ${type} ${name}(${operands}) ${INLINED} {
      %sum = call ${type} ${intrinsicFor("fma", type, 1)}(${operands})
      %r = call ${type} ${intrinsicFor(FENCE, type, 1)}(${type} %sum)
      ret ${type} %r
    }`;
}

/**
 * `x < y ? x : y` may become `fmin` or `fminnm`, which choose otherwise between zeros and for a signalling NaN. A fence
 * hides that the values compared are those chosen, unless the answer is known anyway.
 */
function fencedOrder(name: string, order: string, scalar: string, lanes: number): string {
  const [type, flags] = [scalar, "i1"].map((each) => typeOf(each, lanes));
  return `define private ${flags} ${name}(${type} %a, ${type} %b) ${INLINED} {
      %plain = fcmp ${order} ${type} %a, %b
      %known = call i1 ${intrinsicFor("is.constant", "i1", lanes)}(${flags} %plain)
      %hidden = call ${type} ${intrinsicFor(FENCE, scalar, lanes)}(${type} %a)
      %fenced = fcmp ${order} ${type} %hidden, %b
      %r = select i1 %known, ${flags} %plain, ${flags} %fenced
      ret ${flags} %r
    }`;
}

/**
 * A vector of `long`s goes to `float` by way of `double`, and so is rounded twice. The first rounding is exact if the
 * last 11 bits of a large number only set the one above them. Scalars need it too, since LLVM may join them.
 */
function longToFloat(name: string, lanes: number): string {
  const [longs, floats, flags] = ["i64", "float", "i1"].map((scalar) => typeOf(scalar, lanes));
  const each = (value: bigint): string =>
    lanes === 1 ? `${value}` : `<${Array(lanes).fill(`i64 ${value}`).join(", ")}>`;
  return `define private ${floats} ${name}(${longs} %a) ${INLINED} {
      %low = and ${longs} %a, ${each(2047n)}
      %carry = add ${longs} %low, ${each(2047n)}
      %marked = or ${longs} %a, %carry
      %short = and ${longs} %marked, ${each(~2047n)}
      %raised = add ${longs} %a, ${each(1n << 53n)}
      %fits = icmp ult ${longs} %raised, ${each(1n << 54n)}
      %exact = select ${flags} %fits, ${longs} %a, ${longs} %short
      %r = sitofp ${longs} %exact to ${floats}
      ret ${floats} %r
    }`;
}

export function repairForArm(llvm: string): string {
  const helpers = new Set<string>();
  const repaired = llvm
    .replace(MULTIPLY_ADD, (_, result: string, type: string) => {
      const name = `@fenced.fma.${type}`;
      helpers.add(declareFence(type, 1)).add(fencedMultiplyAdd(name, type));
      return `${result} = call ${type} ${name}(`;
    })
    .replace(ORDER, (_, ...[result, order, count, scalar, left, right]: string[]) => {
      const lanes = Number(count ?? 1);
      const [type, flags] = [scalar, "i1"].map((each) => typeOf(each, lanes));
      const name = `@fenced.${order}.${scalar}.${lanes}`;
      helpers.add(declareFence(scalar, lanes)).add(fencedOrder(name, order, scalar, lanes));
      helpers.add(`declare i1 ${intrinsicFor("is.constant", "i1", lanes)}(${flags})`);
      return `${result} = call ${flags} ${name}(${type} ${left}, ${type} ${right})`;
    })
    .replace(LONG_TO_FLOAT, (_, result: string, count: string | undefined, operand: string) => {
      const lanes = Number(count ?? 1);
      const name = `@rounded.once.${lanes}`;
      helpers.add(longToFloat(name, lanes));
      return `${result} = call ${typeOf("float", lanes)} ${name}(${typeOf("i64", lanes)} ${operand})`;
    });
  return [repaired, ...helpers].join("\n");
}
