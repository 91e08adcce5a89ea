// Calls of every primitive of src/ptx/nvptx.ts, with what each must give.

export interface Place {
  /** Among all threads. */
  readonly thread: number;
  readonly inBlock: number;
  readonly block: number;
}

/** It makes an `i32 %r` of the `i32`s `%thread` and `%inBlock`. `%p` points to 32 bytes of its own in global memory. */
export interface Use {
  readonly name: string;
  readonly body: string;
  expected(place: Place): number;
}

const bitsOf = (value: number): number => new Uint32Array(new Float32Array([value]).buffer)[0];
const partnerOf = ({ thread }: Place, lane: number): number => thread - (thread % 32) + (lane % 32);

const REGISTERS: Record<string, Use["expected"]> = {
  "thread.x": ({ inBlock }) => inBlock % 16,
  "thread.y": ({ inBlock }) => inBlock >> 4,
  "blockSize.x": () => 16,
  "blockSize.y": () => 4,
  "block.x": ({ block }) => block % 3,
  "block.y": ({ block }) => Math.floor(block / 3) % 2,
  "block.z": ({ block }) => Math.floor(block / 6),
  "gridSize.x": () => 3,
  "gridSize.y": () => 2,
  "gridSize.z": () => 2,
};

function shortcut(name: string, operands: string, exact: (x: number) => number): Use {
  const body = `%whole = add i32 %thread, 1
    %x = uitofp i32 %whole to float
    %z = call float @gpu.${name}(${operands})
    %r = bitcast float %z to i32`;
  return { name, body, expected: ({ thread }) => bitsOf(exact(thread + 1)) };
}

function storeIf(count: number): Use {
  const body = `%odd = trunc i32 %thread to i1
    call void @gpu.storeIf.${count}(i1 %odd, i8 addrspace(1)* %p${", i32 1".repeat(count - 1)}, i32 %thread)
    %words = bitcast i8 addrspace(1)* %p to i32 addrspace(1)*
    %last = getelementptr i32, i32 addrspace(1)* %words, i32 ${count - 1}
    %r = load i32, i32 addrspace(1)* %last`;
  return { name: `storeIf.${count}`, body, expected: ({ thread }) => (thread % 2) * thread };
}

/** Each thread writes its number, waits, and reads that of the thread whose place differs in `flipped`. */
function exchange(name: string, first: number, flipped: number, wait: string): Use {
  const body = `%bytes = call i8 addrspace(3)* @gpu.shared()
    %all = bitcast i8 addrspace(3)* %bytes to i32 addrspace(3)*
    %words = getelementptr i32, i32 addrspace(3)* %all, i32 ${first}
    %own = getelementptr i32, i32 addrspace(3)* %words, i32 %inBlock
    store i32 %thread, i32 addrspace(3)* %own
    ${wait}
    %other = xor i32 %inBlock, ${flipped}
    %theirs = getelementptr i32, i32 addrspace(3)* %words, i32 %other
    %r = load i32, i32 addrspace(3)* %theirs`;
  return { name, body, expected: ({ thread }) => thread ^ flipped };
}

export const USES: readonly Use[] = [
  ...Object.entries(REGISTERS).map(([name, expected]) => ({
    name,
    body: `%r = call i32 @gpu.${name}()`,
    expected,
  })),
  shortcut("sqrt", "float %x", Math.sqrt),
  shortcut("reciprocal", "float %x", (x) => 1 / x),
  shortcut("divide", "float 7.0, float %x", (x) => 7 / x),
  {
    name: "reciprocal.double",
    body: `%whole = add i32 %thread, 1
      %x = uitofp i32 %whole to double
      %z = call double @gpu.reciprocal.double(double %x)
      %bits = bitcast double %z to i64
      %r = trunc i64 %bits to i32`,
    expected: ({ thread }) => new Uint32Array(new Float64Array([1 / (thread + 1)]).buffer)[0],
  },
  ...[1, 2, 4].map(storeIf),
  {
    name: "advance, prefetch, keepLoads and opaque",
    body: `%count = call i32 @gpu.opaque(i32 -3)
      %moved = call i8 addrspace(1)* @gpu.advance(i8 addrspace(1)* %p, i32 %count, i32 1000000000)
      call void @gpu.prefetch(i8 addrspace(1)* %p)
      call void @gpu.keepLoads()
      %from = ptrtoint i8 addrspace(1)* %p to i64
      %to = ptrtoint i8 addrspace(1)* %moved to i64
      %distance = sub i64 %from, %to
      %thousands = udiv i64 %distance, 1000
      %r = trunc i64 %thousands to i32`,
    expected: () => 3_000_000,
  },
  {
    name: "shuffle",
    body: `%lane = mul i32 %thread, 5
      %r = call i32 @gpu.shuffle(i32 %thread, i32 %lane)`,
    expected: (place) => partnerOf(place, 5 * place.thread),
  },
  {
    name: "ballot",
    body: `%rest = urem i32 %thread, 3
      %vote = icmp eq i32 %rest, 0
      %r = call i32 @gpu.ballot(i1 %vote)`,
    expected: (place) =>
      [...Array(32).keys()].reduce((votes, lane) => votes + (partnerOf(place, lane) % 3 ? 0 : 2 ** lane), 0),
  },
  exchange("warpBarrier", 0, 31, "call void @gpu.warpBarrier()"),
  exchange("barrier", 64, 63, "call void @gpu.barrier()"),
  exchange(
    "meet",
    128,
    63,
    `%leads = icmp ult i32 %inBlock, 32
    br i1 %leads, label %here, label %there
    here: %turn = phi i32 [ 0, %0 ], [ %next, %here ]
    call void @gpu.meet(i32 64)
    %next = add i32 %turn, 1
    %more = icmp ult i32 %next, 2
    br i1 %more, label %here, label %met
    there: call void @gpu.meet(i32 64)
    call void @gpu.meet(i32 64)
    br label %met
    met:`,
  ),
];
