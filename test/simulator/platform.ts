// The prelude with which a kernel's LLVM IR runs on the host. Its two globals mirror libcuda/kernels.h.
import type { WarpWidth } from "../../src/llvm/warps.ts";
import {
  ORDINARY,
  ORDINARY_DOUBLE,
  type GpuPlatform,
  type KernelDeclaration,
  type Shortcut,
} from "../../src/ptx/platform.ts";

export const EXPORTED_SYMBOLS = ["simulated_place", "simulated_kernels"];

const REGISTERS = ["thread", "blockSize", "block", "gridSize"].flatMap((name) =>
  ["x", "y", "z"].map((axis) => `${name}.${axis}`),
);

const registerReaders = REGISTERS.map(
  (register, index) => `
define internal i32 @gpu.${register}() alwaysinline {
  %value = load i32, i32* getelementptr (%Place, %Place* @simulated_place, i32 0, i32 0, i32 ${index})
  ret i32 %value
}`,
);

const conditionalStores = [1, 2, 4].map((count) => {
  const indices = Array.from({ length: count }, (_, n) => n);
  const vector = `<${count} x i32>`;
  const inserts = indices.map(
    (n) =>
      `%with${n} = insertelement ${vector} ${n === 0 ? "undef" : `%with${n - 1}`}, i32 %word${n}, i32 ${n}`,
  );
  return `
define internal void @gpu.storeIf.${count}(i1 %wanted, i8 addrspace(1)* %address${indices.map((n) => `, i32 %word${n}`).join("")}) alwaysinline {
  br i1 %wanted, label %store, label %done
store:
  ${inserts.join("\n  ")}
  %typed = bitcast i8 addrspace(1)* %address to ${vector} addrspace(1)*
  store ${vector} %with${count - 1}, ${vector} addrspace(1)* %typed, align ${4 * count}
  br label %done
done:
  ret void
}`;
});

/** Gives a wrong number unless its operands are ordinary. */
function shortcut(name: Shortcut, operands: readonly string[], operation: string): string {
  const { from, to, signed } = ORDINARY[name];
  const wrong = name === "reciprocal" ? (2 ** -126).toExponential(20) : "12345.0";
  const tests = operands.map(
    (operand, n) => `
  %size${n} = ${signed ? `call float @llvm.fabs.f32(float ${operand})` : `bitcast float ${operand} to float`}
  %wide${n} = fpext float %size${n} to double
  %large${n} = fcmp oge double %wide${n}, ${(2 ** from).toExponential(20)}
  %small${n} = fcmp olt double %wide${n}, ${(2 ** to).toExponential(20)}
  %fits${n} = and i1 %large${n}, %small${n}
  %result${n + 1} = select i1 %fits${n}, float %result${n}, float ${wrong}`,
  );
  return `
define internal float @gpu.${name}(${operands.map((operand) => `float ${operand}`).join(", ")}) alwaysinline {
  %result0 = ${operation}${tests.join("")}
  ret float %result${operands.length}
}`;
}

const shortcuts = [
  "\ndeclare float @llvm.fabs.f32(float)\ndeclare float @llvm.sqrt.f32(float)",
  shortcut("sqrt", ["%x"], "call float @llvm.sqrt.f32(float %x)"),
  shortcut("reciprocal", ["%x"], "fdiv float 1.0, %x"),
  shortcut("divide", ["%x", "%y"], "fdiv float %x, %y"),
  `
declare double @llvm.fabs.f64(double)
define internal double @gpu.reciprocal.double(double %x) alwaysinline {
  %size = call double @llvm.fabs.f64(double %x)
  %large = fcmp oge double %size, ${(2 ** ORDINARY_DOUBLE.from).toExponential(20)}
  %small = fcmp olt double %size, ${(2 ** ORDINARY_DOUBLE.to).toExponential(20)}
  %fits = and i1 %large, %small
  %exact = fdiv double 1.0, %x
  %result = select i1 %fits, double %exact, double 12345.0
  ret double %result
}`,
];

/** Each lane's bit spreads to 31 others by five exchanges. The halves of a wide warp then swap their words. */
function ballot(warp: WarpWidth): string {
  const exchanges = [1, 2, 4, 8, 16].map(
    (distance) => `
  %partner${distance} = xor i32 %thread, ${distance}
  %other${distance} = call i32 @gpu.shuffle(i32 %votes${distance}, i32 %partner${distance})
  %votes${2 * distance} = or i32 %votes${distance}, %other${distance}`,
  );
  const halves = `%low = call i32 @gpu.shuffle(i32 %votes32, i32 0)
  %high = call i32 @gpu.shuffle(i32 %votes32, i32 32)
  %half = insertelement <2 x i32> undef, i32 %low, i32 0
  %both = insertelement <2 x i32> %half, i32 %high, i32 1
  %votes64 = bitcast <2 x i32> %both to i64`;
  return `
define internal i${warp} @gpu.ballot(i1 %vote) alwaysinline convergent {
  %thread = call i32 @gpu.thread.x()
  %bit = and i32 %thread, 31
  %one = zext i1 %vote to i32
  %votes1 = shl i32 %one, %bit${exchanges.join("")}
  ${warp === 64 ? halves : ""}
  ret i${warp} %votes${warp}
}`;
}

const prelude = (warp: WarpWidth): string => `
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%Place = type { [${REGISTERS.length} x i32], i8 addrspace(3)*, i32 (i32, i32)*, void ()*, void ()* }
%Kernel = type { i8*, void (i64*)*, i32, i32, i32, i32 }
@simulated_place = protected global %Place zeroinitializer
${[...registerReaders, ...conditionalStores, ...shortcuts, ballot(warp)].join("")}
define internal i8 addrspace(3)* @gpu.shared() alwaysinline {
  %shared = load i8 addrspace(3)*, i8 addrspace(3)** getelementptr (%Place, %Place* @simulated_place, i32 0, i32 1)
  ret i8 addrspace(3)* %shared
}
; The driver tells the places of these calls apart by their return addresses, hence notail and nomerge.
define internal i32 @gpu.shuffle(i32 %value, i32 %lane) alwaysinline convergent {
  %shuffle = load i32 (i32, i32)*, i32 (i32, i32)** getelementptr (%Place, %Place* @simulated_place, i32 0, i32 2)
  %other = notail call i32 %shuffle(i32 %value, i32 %lane) convergent nomerge
  ret i32 %other
}
define internal void @gpu.warpBarrier() alwaysinline convergent {
  %met = call i32 @gpu.shuffle(i32 0, i32 0)
  ret void
}
define internal void @gpu.barrier() alwaysinline convergent {
  %barrier = load void ()*, void ()** getelementptr (%Place, %Place* @simulated_place, i32 0, i32 3)
  notail call void %barrier() convergent nomerge
  ret void
}
define internal void @gpu.meet(i32 %threads) alwaysinline convergent {
  %meet = load void ()*, void ()** getelementptr (%Place, %Place* @simulated_place, i32 0, i32 4)
  call void %meet() convergent
  ret void
}
define internal i8 addrspace(1)* @gpu.advance(i8 addrspace(1)* %address, i32 %count, i32 %bytes) alwaysinline {
  %wideCount = sext i32 %count to i64
  %wideBytes = sext i32 %bytes to i64
  %product = mul i64 %wideCount, %wideBytes
  %moved = getelementptr i8, i8 addrspace(1)* %address, i64 %product
  ret i8 addrspace(1)* %moved
}
define internal void @gpu.keepLoads() alwaysinline {
  ret void
}
define internal i32 @gpu.opaque(i32 %value) alwaysinline {
  ret i32 %value
}
; Reads the address, since a kernel promises that it may be read.
define internal void @gpu.prefetch(i8 addrspace(1)* %address) alwaysinline {
  %byte = load volatile i8, i8 addrspace(1)* %address
  ret void
}
`;

/** The kernel, its name, and an entry that takes its words from memory. */
function declareKernel({ name, words }: KernelDeclaration): string {
  const argument = `[${words} x i64]`;
  return `
declare void @${name}(${argument}) alwaysinline convergent nounwind
@${name}.name = private constant [${name.length + 1} x i8] c"${name}\\00"
define internal void @${name}.entry(i64* noalias %words) nounwind {
  %address = bitcast i64* %words to ${argument}*
  %argument = load ${argument}, ${argument}* %address
  call void @${name}(${argument} %argument)
  ret void
}`;
}

function describeKernel({
  name,
  words,
  cooperative,
  threads,
  residentBlocks = 1,
}: KernelDeclaration): string {
  const text = `i8* bitcast ([${name.length + 1} x i8]* @${name}.name to i8*)`;
  const resident = residentBlocks === "any" ? 1 : residentBlocks;
  const numbers = [words, Number(cooperative), threads, resident].map((number) => `i32 ${number}`);
  return `%Kernel { ${text}, void (i64*)* @${name}.entry, ${numbers.join(", ")} }`;
}

function declareKernels(kernels: readonly KernelDeclaration[]): string {
  const rows = [...kernels.map(describeKernel), "%Kernel zeroinitializer"];
  const table = `@simulated_kernels = constant [${rows.length} x %Kernel] [${rows.join(", ")}]`;
  return [...kernels.map(declareKernel), table].join("\n");
}

export const SIMULATED: GpuPlatform = { prelude, declareKernels };
