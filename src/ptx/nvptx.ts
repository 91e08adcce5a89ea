/** The primitives of platform.ts for a real GPU, in NVIDIA's terms. src/opencl/calls.ts must know each that is used here. */
import type { WarpWidth } from "../llvm/warps.ts";
import type { GpuPlatform, KernelDeclaration } from "./platform.ts";

const REGISTERS = { thread: "tid", blockSize: "ntid", block: "ctaid", gridSize: "nctaid" };

const registerReaders = Object.entries(REGISTERS).flatMap(([name, register]) =>
  ["x", "y", "z"].map(
    (axis) => `
declare i32 @llvm.nvvm.read.ptx.sreg.${register}.${axis}()
define internal i32 @gpu.${name}.${axis}() alwaysinline {
  %value = call i32 @llvm.nvvm.read.ptx.sreg.${register}.${axis}()
  ret i32 %value
}`,
  ),
);

// With a branch around a store, LLVM would sink the stored values' arithmetic into it and split the loop's body.
const conditionalStores = [1, 2, 4].map((count) => {
  const indices = Array.from({ length: count }, (_, n) => n);
  const words = indices.map((n) => `, i32 %word${n}`).join("");
  const store = `st.global${count > 1 ? `.v${count}` : ""}.b32 [$1], {${indices.map((n) => `$${n + 2}`).join(", ")}};`;
  return `
define internal void @gpu.storeIf.${count}(i1 %wanted, i8 addrspace(1)* %address${words}) alwaysinline {
  call void asm sideeffect "@$0 ${store}", "b,l${",r".repeat(count)}"(i1 %wanted, i8 addrspace(1)* %address${words})
  ret void
}`;
});

// The steps that ptxas itself takes for ordinary operands: the hardware's estimate, and Newton's method.
const shortcuts = `
declare float @llvm.fma.f32(float, float, float)
define internal float @gpu.sqrt(float %x) alwaysinline {
  %estimate = call float asm "rsqrt.approx.ftz.f32 $0, $1;", "=f,f"(float %x) nounwind readnone
  %root = fmul float %x, %estimate
  %half = fmul float %estimate, 0.5
  %negated = fneg float %root
  %rest = call float @llvm.fma.f32(float %negated, float %root, float %x)
  %result = call float @llvm.fma.f32(float %rest, float %half, float %root)
  ret float %result
}
define internal float @gpu.reciprocal(float %x) alwaysinline {
  %estimate = call float asm "rcp.approx.ftz.f32 $0, $1;", "=f,f"(float %x) nounwind readnone
  %negated = fneg float %x
  %rest = call float @llvm.fma.f32(float %negated, float %estimate, float 1.0)
  %result = call float @llvm.fma.f32(float %estimate, float %rest, float %estimate)
  ret float %result
}
declare double @llvm.fma.f64(double, double, double)
define internal double @gpu.reciprocal.double(double %x) alwaysinline {
  %high = call double asm "rcp.approx.ftz.f64 $0, $1;", "=d,d"(double %x) nounwind readnone
  %bits = bitcast double %high to i64
  %upper = and i64 %bits, -4294967296
  %odd = or i64 %upper, 1
  %estimate = bitcast i64 %odd to double
  %negated = fneg double %x
  %rest = call double @llvm.fma.f64(double %negated, double %estimate, double 1.0)
  %series = call double @llvm.fma.f64(double %rest, double %rest, double %rest)
  %better = call double @llvm.fma.f64(double %estimate, double %series, double %estimate)
  %last = call double @llvm.fma.f64(double %negated, double %better, double 1.0)
  %result = call double @llvm.fma.f64(double %better, double %last, double %better)
  ret double %result
}
define internal float @gpu.divide(float %x, float %y) alwaysinline {
  %reciprocal = call float @gpu.reciprocal(float %y)
  %quotient = fmul float %x, %reciprocal
  %negated = fneg float %y
  %rest = call float @llvm.fma.f32(float %negated, float %quotient, float %x)
  %result = call float @llvm.fma.f32(float %reciprocal, float %rest, float %quotient)
  ret float %result
}`;

// NVVM has no wider ballot. Such kernels become only OpenCL, which defines it, and takes the shuffle for a wide one.
const BALLOTS: Record<WarpWidth, string> = {
  32: `declare i32 @llvm.nvvm.vote.ballot.sync(i32, i1)
define internal i32 @gpu.ballot(i1 %vote) alwaysinline convergent {
  %votes = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %vote)
  ret i32 %votes
}`,
  64: "declare i64 @gpu.ballot(i1) convergent nounwind",
};

const prelude = (warp: WarpWidth): string => `
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"
${[...registerReaders, ...conditionalStores, shortcuts].join("")}
declare i32 @llvm.nvvm.shfl.sync.idx.i32(i32, i32, i32, i32)
define internal i32 @gpu.shuffle(i32 %value, i32 %lane) alwaysinline convergent {
  %other = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %value, i32 %lane, i32 31)
  ret i32 %other
}
${BALLOTS[warp]}
declare void @llvm.nvvm.bar.warp.sync(i32)
define internal void @gpu.warpBarrier() alwaysinline convergent {
  call void @llvm.nvvm.bar.warp.sync(i32 -1)
  ret void
}
declare void @llvm.nvvm.barrier0()
define internal void @gpu.barrier() alwaysinline convergent {
  call void @llvm.nvvm.barrier0()
  ret void
}
declare void @llvm.nvvm.barrier.sync.cnt(i32, i32)
define internal void @gpu.meet(i32 %threads) alwaysinline convergent {
  call void @llvm.nvvm.barrier.sync.cnt(i32 1, i32 %threads)
  ret void
}
@shared = external addrspace(3) global [0 x i8], align 16
define internal i8 addrspace(3)* @gpu.shared() alwaysinline {
  ret i8 addrspace(3)* getelementptr ([0 x i8], [0 x i8] addrspace(3)* @shared, i32 0, i32 0)
}
; One instruction. LLVM would keep each 64-bit product in two registers for the whole of a loop.
define internal i8 addrspace(1)* @gpu.advance(i8 addrspace(1)* %address, i32 %count, i32 %bytes) alwaysinline {
  %moved = call i8 addrspace(1)* asm "mad.wide.s32 $0, $2, $3, $1;", "=l,l,r,r"(i8 addrspace(1)* %address, i32 %count, i32 %bytes) nounwind readnone
  ret i8 addrspace(1)* %moved
}
define internal void @gpu.keepLoads() alwaysinline {
  call void asm sideeffect "", "~{memory}"()
  ret void
}
define internal i32 @gpu.opaque(i32 %value) alwaysinline {
  %same = call i32 asm sideeffect "mov.b32 $0, $1;", "=r,r"(i32 %value)
  ret i32 %same
}
define internal void @gpu.prefetch(i8 addrspace(1)* %address) alwaysinline {
  call void asm sideeffect "prefetch.global.L2 [$0];", "l"(i8 addrspace(1)* %address)
  ret void
}
`;

function declareKernels(kernels: readonly KernelDeclaration[]): string {
  const declarations = kernels.map(({ name, words, threads, residentBlocks = 1 }, n) => {
    const kernel = `void ([${words} x i64])* @${name}`;
    const bound = residentBlocks === "any" ? "" : `, !"minctasm", i32 ${residentBlocks}`;
    return `declare void @${name}([${words} x i64]) convergent nounwind
!${n} = !{${kernel}, !"kernel", i32 1, !"maxntidx", i32 ${threads}${bound}}`;
  });
  return [...declarations, `!nvvm.annotations = !{${kernels.map((_, n) => `!${n}`).join(", ")}}`].join("\n");
}

export const NVPTX: GpuPlatform = { prelude, declareKernels };
