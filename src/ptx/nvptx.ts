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

const prelude = `
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"
${[...registerReaders, ...conditionalStores].join("")}
declare i32 @llvm.nvvm.shfl.sync.idx.i32(i32, i32, i32, i32)
define internal i32 @gpu.shuffle(i32 %value, i32 %lane) alwaysinline convergent {
  %other = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %value, i32 %lane, i32 31)
  ret i32 %other
}
declare void @llvm.nvvm.barrier0()
define internal void @gpu.barrier() alwaysinline convergent {
  call void @llvm.nvvm.barrier0()
  ret void
}
@shared = external addrspace(3) global [0 x i8], align 16
define internal i8 addrspace(3)* @gpu.shared() alwaysinline {
  ret i8 addrspace(3)* getelementptr ([0 x i8], [0 x i8] addrspace(3)* @shared, i32 0, i32 0)
}
define internal void @gpu.prefetch(i8 addrspace(1)* %address) alwaysinline {
  call void asm sideeffect "prefetch.global.L2 [$0];", "l"(i8 addrspace(1)* %address)
  ret void
}
`;

function declareKernels(kernels: readonly KernelDeclaration[]): string {
  const declarations = kernels.map(({ name, words, threads, residentBlocks }, n) => {
    const kernel = `void ([${words} x i64])* @${name}`;
    return `declare void @${name}([${words} x i64]) convergent nounwind
!${n} = !{${kernel}, !"kernel", i32 1, !"maxntidx", i32 ${threads}, !"minctasm", i32 ${residentBlocks}}`;
  });
  return [...declarations, `!nvvm.annotations = !{${kernels.map((_, n) => `!${n}`).join(", ")}}`].join("\n");
}

export const NVPTX: GpuPlatform = { prelude, declareKernels };
