/** Operations for which LLVM 14 chooses Arm instructions that give other bits. Each becomes the call of a helper. */

const INLINED = "alwaysinline nounwind readnone";

/** Only at an instruction's start, since a program's strings may hold any text. */
const MULTIPLY_ADD = /^( +%\S+) = call (float|double) @llvm\.fma\.(f\d+)\(/gm;
const LONG_TO_FLOAT = /^( +%\S+) = sitofp (?:<(\d+) x i64>|i64) (%\S+) to (?:<\d+ x float>|float)/gm;

/**
 * `-fma(a, b, c)` becomes `fnmadd`, which negates the terms instead of their sum, and so gives +0 for −0 where they
 * cancel. A fence keeps the two operations apart. Vectors have no such instruction.
 */
function fencedMultiplyAdd(name: string, type: string, suffix: string): string {
  const operands = `${type} %a, ${type} %b, ${type} %c`;
  return `declare ${type} @llvm.arithmetic.fence.${suffix}(${type})
    define private ${type} ${name}(${operands}) ${INLINED} {
      %sum = call ${type} @llvm.fma.${suffix}(${operands})
      %r = call ${type} @llvm.arithmetic.fence.${suffix}(${type} %sum)
      ret ${type} %r
    }`;
}

function typeOf(scalar: string, lanes: number): string {
  return lanes === 1 ? scalar : `<${lanes} x ${scalar}>`;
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
    .replace(MULTIPLY_ADD, (_, result: string, type: string, suffix: string) => {
      const name = `@fenced.fma.${suffix}`;
      helpers.add(fencedMultiplyAdd(name, type, suffix));
      return `${result} = call ${type} ${name}(`;
    })
    .replace(LONG_TO_FLOAT, (_, result: string, count: string | undefined, operand: string) => {
      const lanes = Number(count ?? 1);
      const name = `@rounded.once.${lanes}`;
      helpers.add(longToFloat(name, lanes));
      return `${result} = call ${typeOf("float", lanes)} ${name}(${typeOf("i64", lanes)} ${operand})`;
    });
  return [repaired, ...helpers].join("\n");
}
