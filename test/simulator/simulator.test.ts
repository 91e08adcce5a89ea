// The simulated GPU is worth having only if it catches what a wrong kernel does, so these kernels are wrong.
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { environmentFor, execute, installation, type Outcome, scratchFolder } from "../support/scout.ts";
import { simulatedGpu } from "./build.ts";
import { SIMULATED } from "./platform.ts";

const POISON = "7ff5a5a5";

const storeAt = (index: string, value = "%t"): string => `
  %at = getelementptr i32, i32* %buffer, i32 ${index}
  store i32 ${value}, i32* %at`;

const onlyBelow = (limit: number, call: string): string => `
  %low = icmp ult i32 %t, ${limit}
  br i1 %low, label %then, label %end
then:
  ${call}
  br label %end
end:`;

const fromTwoPlaces = (limit: number, call: string): string => `
  %low = icmp ult i32 %t, ${limit}
  br i1 %low, label %then, label %else
then:
  ${call}
  br label %end
else:
  ${call}
  br label %end
end:`;

const reverseThroughShared = (barrier: string): string => `
  %bytes = call i8 addrspace(3)* @gpu.shared()
  %shared = bitcast i8 addrspace(3)* %bytes to i32 addrspace(3)*
  %own = getelementptr i32, i32 addrspace(3)* %shared, i32 %t
  store i32 %t, i32 addrspace(3)* %own
  ${barrier}
  %mirror = sub i32 63, %t
  %other = getelementptr i32, i32 addrspace(3)* %shared, i32 %mirror
  %value = load i32, i32 addrspace(3)* %other
  ${storeAt("%t", "%value")}`;

const vectorAt = (index: number): string => `
  %first = getelementptr i32, i32* %buffer, i32 ${index}
  %vector = bitcast i32* %first to <4 x float>*
  %values = load <4 x float>, <4 x float>* %vector, align 16
  %lane = extractelement <4 x float> %values, i32 0
  %other = extractelement <4 x float> %values, i32 1
  %sum = fadd float %lane, %other
  %bits = bitcast float %sum to i32
  ${storeAt("9", "%bits")}`;

/** The bodies of kernels, in which `%t` is the thread's index. */
const KERNELS = {
  count: storeAt("%t"),
  rotate: `%next = add i32 %t, 1
    %once = call i32 @gpu.shuffle(i32 %t, i32 %next)
    %twice = call i32 @gpu.shuffle(i32 %once, i32 %next) ${storeAt("%t", "%twice")}`,
  reverse: reverseThroughShared("call void @gpu.barrier()"),
  reverseWithoutBarrier: reverseThroughShared(""),
  someLanesShuffle: onlyBelow(5, "call i32 @gpu.shuffle(i32 %t, i32 0)"),
  someWarpsWait: onlyBelow(32, "call void @gpu.barrier()"),
  someWarpsShuffle: onlyBelow(32, "call i32 @gpu.shuffle(i32 %t, i32 0)"),
  someWarpsVote: onlyBelow(32, "call i32 @gpu.ballot(i1 true)"),
  someWarpsMeet: onlyBelow(32, "call void @gpu.meet(i32 64)"),
  lanesShuffleApart: fromTwoPlaces(5, "call i32 @gpu.shuffle(i32 %t, i32 0)"),
  warpsShuffleApart: fromTwoPlaces(32, "call i32 @gpu.shuffle(i32 %t, i32 0)"),
  warpsWaitApart: fromTwoPlaces(32, "call void @gpu.barrier()"),
  warpsMeetApart: reverseThroughShared(fromTwoPlaces(32, "call void @gpu.meet(i32 64)")),
  pastTheEnd: storeAt("64"),
  beforeTheStart: storeAt("-1"),
  aligned: vectorAt(4),
  misaligned: vectorAt(5),
};

const PTX = "the PTX of the simulator's own tests";
const launcher = join(scratchFolder(), "launcher");

function defineKernels(): string {
  const names = Object.keys(KERNELS);
  const shape = { words: 1, cooperative: true, threads: 64, residentBlocks: 1 };
  const declarations = SIMULATED.declareKernels(names.map((name) => ({ name, ...shape })));
  const definitions = Object.entries(KERNELS).map(
    ([name, body]) => `define void @${name}([1 x i64] %words) {
      %address = extractvalue [1 x i64] %words, 0
      %buffer = inttoptr i64 %address to i32*
      %t = call i32 @gpu.thread.x()
      ${body}
      ret void
    }`,
  );
  return [SIMULATED.prelude(32), declarations.replace(/^declare .*/gm, ""), ...definitions].join("\n");
}

beforeAll(async () => {
  await simulatedGpu(installation).build(defineKernels(), Promise.resolve(PTX));
  const source = join(import.meta.dirname, "launcher.c");
  const command = [installation.tools.cc, "-Wall", "-Wextra", "-Werror", source, "-ldl", "-o", launcher];
  expect(await execute(command)).toMatchObject({ status: 0, stderr: "" });
});

async function launch(kernel: keyof typeof KERNELS, ...shape: (number | string)[]): Promise<Outcome> {
  return execute([launcher, PTX, kernel, ...shape.map(String)], { env: await environmentFor("gpu") });
}

test.for([
  ["count", 64, "0 1 2 3"],
  ["count", 2, `0 1 ${POISON} ${POISON}`],
  ["rotate", 64, "2 3 4 5"],
  ["reverse", 64, "3f 3e 3d 3c"],
  ["warpsMeetApart", 64, "3f 3e 3d 3c"],
  ["reverseWithoutBarrier", 64, `${POISON} ${POISON} ${POISON} ${POISON}`],
  ["aligned", 1, `${POISON} ${POISON} ${POISON} ${POISON}`],
] as const)("%s on %i threads gives %s", async ([kernel, threads, words]) => {
  expect(await launch(kernel, threads, 1)).toEqual({ status: 0, stdout: `${words}\n`, stderr: "" });
});

test.for([
  ["someLanesShuffle", 719, "deadlock: only some lanes"],
  ["someWarpsWait", 719, "deadlock: only some warps"],
  ["someWarpsMeet", 719, "deadlock: only some warps"],
  ["someWarpsShuffle", 719, "the warps of a block shuffle or wait at different places"],
  ["someWarpsVote", 719, "the warps of a block shuffle or wait at different places"],
  ["lanesShuffleApart", 719, "the lanes of a warp shuffle or wait at different places"],
  ["warpsShuffleApart", 719, "the warps of a block shuffle or wait at different places"],
  ["warpsWaitApart", 719, "the warps of a block shuffle or wait at different places"],
  ["pastTheEnd", 700, "outside device memory"],
  ["beforeTheStart", 700, "just outside an allocation"],
  ["misaligned", 716, "misaligned"],
] as const)("%s fails with %i", async ([kernel, code, why]) => {
  const stderr = expect.stringContaining(why);
  expect(await launch(kernel, 64, 1)).toEqual({ status: 0, stdout: `error ${code}\n`, stderr });
});

test("a launch must keep to the limits", async () => {
  expect((await launch("count", 1, 65535)).stdout).toMatch(/^0 /);
  expect((await launch("count", 1, 65536)).stdout).toBe("error 1\n");
  expect((await launch("count", 65, 1)).stdout).toBe("error 1\n");
  expect((await launch("count", 0, 1)).stdout).toBe("error 1\n");
});

test("the host cannot read device memory", async () => {
  expect((await launch("count", 1, 1, "peek")).status).toBe("SIGSEGV");
});
