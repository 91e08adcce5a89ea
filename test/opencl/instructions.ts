// LLVM IR that the optimiser makes only now and then. Each piece makes an `i64 %r` of the `i64`s `%a` and `%b`.
// `%p` points to 32 bytes of its own in global memory.

export interface Piece {
  readonly name: string;
  readonly body: string;
}

const lines = (...texts: string[]): string => texts.join("\n");
const resized = (from: number, value: string, to: number, widen = "zext"): string =>
  `${from === to ? "bitcast" : from > to ? "trunc" : widen} i${from} ${value} to i${to}`;

/** `steps` make `%z` of `%x` and `%y`. `%n` is a count for shifts, `%turn` one that goes round once more, and `%d` a divisor. */
function ofWidth(bits: number, name: string, ...steps: string[]): Piece {
  const body = lines(
    `%x = ${resized(64, "%a", bits)}`,
    `%y = ${resized(64, "%b", bits)}`,
    `%n = urem T %y, ${bits}`,
    `%turn = add T %n, ${bits}`,
    "%even = and T %y, -4",
    "%d = or T %even, 2",
    ...steps,
    `%r = ${resized(bits, "%z", 64)}`,
  );
  return { name: `${name} of i${bits}`, body: body.replace(/\bT\b/g, `i${bits}`) };
}

const OPERATIONS = {
  "%x, %y": ["add", "sub", "mul", "xor"],
  "%x, %n": ["shl", "lshr", "ashr"],
  "%x, %d": ["udiv", "sdiv", "urem", "srem"],
};

const INTRINSICS = {
  "T %x": ["ctpop", "bitreverse"],
  "T %x, i1 false": ["abs", "ctlz", "cttz"],
  "T %x, T %y": ["smin", "smax", "umin", "umax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"],
  "T %x, T %y, T %turn": ["fshl", "fshr"],
};

const integers = (bits: number): Piece[] => [
  ...Object.entries(OPERATIONS).flatMap(([operands, names]) =>
    names.map((name) => ofWidth(bits, name, `%z = ${name} T ${operands}`)),
  ),
  ...Object.entries(INTRINSICS).flatMap(([operands, names]) =>
    names.map((name) => ofWidth(bits, name, `%z = call T @llvm.${name}.T(${operands})`)),
  ),
  ...["slt", "uge"].map((order) =>
    ofWidth(bits, order, `%c = icmp ${order} T %x, %y`, "%z = sext i1 %c to T"),
  ),
  ...["uadd", "usub", "umul", "sadd", "ssub"].map((name) =>
    ofWidth(
      bits,
      `${name}.with.overflow`,
      `%pair = call { T, i1 } @llvm.${name}.with.overflow.T(T %x, T %y)`,
      "%value = extractvalue { T, i1 } %pair, 0",
      "%over = extractvalue { T, i1 } %pair, 1",
      "%z = select i1 %over, T 5, T %value",
    ),
  ),
];

const wide = (bits: number): Piece => ({
  name: `a sum by formula in i${bits}`,
  body: `%x = sext i64 %a to i${bits}
    %y = zext i64 %b to i${bits}
    %less = add i${bits} %x, -1
    %product = mul i${bits} %less, %y
    %low = lshr i${bits} %product, 1
    %high = lshr i${bits} %product, 64
    %both = add i${bits} %low, %high
    %r = trunc i${bits} %both to i64`,
});

const FLOATING = lines("%x = bitcast i64 %a to double", "%y = bitcast i64 %b to double");

const comparison = (order: string): Piece => ({
  name: `fcmp ${order}`,
  body: lines(FLOATING, `%c = fcmp ${order} double %x, %y`, "%r = zext i1 %c to i64"),
});

const OTHERS: Record<string, string> = {
  bswap: "%r = call i64 @llvm.bswap.i64(i64 %a)",
  "the sign of a zero": `%x = sitofp i64 %a to float
    %minus = fneg float %x
    %c = icmp ugt i64 %b, 40
    %chosen = select i1 %c, float -0.0, float 1.0
    %product = fmul float %minus, %chosen
    %bits = bitcast float %product to i32
    %r = sext i32 %bits to i64`,
  "constants that are not finite, or subnormal": `%c = icmp sgt i64 %a, %b
    %x = select i1 %c, float 0xFFF8000020000000, float 0x36A0000000000000
    %bits = bitcast float %x to i32
    %r = zext i32 %bits to i64`,
  "narrow conversions": `%x = trunc i64 %a to i8
    %signed = sitofp i8 %x to float
    %half = fmul float %signed, 0.5
    %z = fptosi float %half to i16
    %r = zext i16 %z to i64`,
  "a switch from a block without a label": `%x = trunc i64 %a to i8
    switch i8 %x, label %end [ i8 -1, label %one  i8 1, label %one  i8 31, label %end  i8 -128, label %two ]
    one: br label %end
    two: br label %end
    end: %r = phi i64 [ 7, %0 ], [ 7, %0 ], [ %b, %one ], [ 9, %two ]`,
  "phis that swap": `entry: %turns = and i64 %b, 3
    br label %loop
    loop: %x = phi i64 [ %a, %entry ], [ %y, %loop ]
    %y = phi i64 [ %b, %entry ], [ %x, %loop ]
    %n = phi i64 [ 0, %entry ], [ %next, %loop ]
    %next = add i64 %n, 1
    %more = icmp ult i64 %n, %turns
    br i1 %more, label %loop, label %end
    end: %r = sub i64 %x, %n`,
  "memset, memcpy and memmove": `%array = alloca [4 x i64], align 8
    %bytes = bitcast [4 x i64]* %array to i8*
    %x = trunc i64 %a to i8
    %n = and i64 %b, 7
    %up = getelementptr i8, i8* %bytes, i64 %n
    %third = getelementptr i8, i8* %bytes, i64 3
    call void @llvm.memset.p0i8.i64(i8* %bytes, i8 %x, i64 32, i1 false)
    call void @llvm.memcpy.p0i8.p0i8.i64(i8* %up, i8* getelementptr ([8 x i8], [8 x i8]* @letters, i64 0, i64 1), i64 7, i1 false)
    call void @llvm.memmove.p0i8.p0i8.i64(i8* %up, i8* %third, i64 9, i1 false)
    %word = bitcast i8* %third to i64*
    %r = load i64, i64* %word, align 1`,
  "a table or an array": `%array = alloca [2 x i16], align 2
    %first = getelementptr [2 x i16], [2 x i16]* %array, i64 0, i64 0
    %second = getelementptr i16, i16* %first, i32 1
    %x = trunc i64 %a to i16
    store i16 %x, i16* %first, align 2
    store i16 -3, i16* %second, align 2
    %c = icmp slt i64 %a, %b
    %row = and i64 %a, 1
    %entries = getelementptr [2 x [2 x i16]], [2 x [2 x i16]]* @rows, i64 0, i64 %row, i64 0
    %either = select i1 %c, i16* %first, i16* %entries
    %n = and i64 %b, 1
    %at = getelementptr i16, i16* %either, i64 %n
    %z = load i16, i16* %at, align 2
    %r = sext i16 %z to i64`,
  "an offset that leads backwards": `%end = getelementptr i8, i8 addrspace(1)* %p, i64 16
    %words = bitcast i8 addrspace(1)* %end to i64 addrspace(1)*
    %x = trunc i64 %a to i32
    %back = or i32 %x, -2
    %at = getelementptr i64, i64 addrspace(1)* %words, i32 %back
    store i64 %b, i64 addrspace(1)* %at, align 8
    %last = getelementptr i64, i64 addrspace(1)* %words, i64 -1
    %r = load i64, i64 addrspace(1)* %last, align 8`,
  "one place as two types": `%words = bitcast i8 addrspace(1)* %p to i64 addrspace(1)*
    %floats = bitcast i8 addrspace(1)* %p to float addrspace(1)*
    store i64 %a, i64 addrspace(1)* %words, align 8
    store float 1.5, float addrspace(1)* %floats, align 4
    %r = load i64, i64 addrspace(1)* %words, align 8`,
  vectors: `%x = bitcast i64 %a to <8 x i8>
    %y = bitcast i64 %b to <8 x i8>
    %less = icmp slt <8 x i8> %x, %y
    %sum = add <8 x i8> %x, %y
    %chosen = select <8 x i1> %less, <8 x i8> %sum, <8 x i8> %y
    %mask = bitcast <8 x i1> %less to i8
    %marked = insertelement <8 x i8> %chosen, i8 %mask, i32 2
    %mixed = shufflevector <8 x i8> %marked, <8 x i8> %x, <8 x i32> <i32 7, i32 2, i32 9, i32 0, i32 1, i32 15, i32 4, i32 5>
    %bytes = bitcast i8 addrspace(1)* %p to <8 x i8> addrspace(1)*
    store <8 x i8> %mixed, <8 x i8> addrspace(1)* %bytes, align 8
    %words = bitcast i8 addrspace(1)* %p to <2 x i64> addrspace(1)*
    %both = load <2 x i64>, <2 x i64> addrspace(1)* %words, align 8
    %r = extractelement <2 x i64> %both, i32 0`,
  atomics: `%word = bitcast i8 addrspace(1)* %p to i64 addrspace(1)*
    %half = bitcast i8 addrspace(1)* %p to i32 addrspace(1)*
    %real = bitcast i8 addrspace(1)* %p to double addrspace(1)*
    %x = trunc i64 %a to i32
    %term = sitofp i64 %b to double
    %pair = cmpxchg i64 addrspace(1)* %word, i64 0, i64 4607182418800017408 monotonic monotonic
    %old0 = atomicrmw fadd double addrspace(1)* %real, double %term monotonic
    %old1 = atomicrmw min i64 addrspace(1)* %word, i64 %a monotonic
    %old2 = atomicrmw umax i32 addrspace(1)* %half, i32 %x monotonic
    %old3 = atomicrmw xor i64 addrspace(1)* %word, i64 %b monotonic
    %now = load atomic i64, i64 addrspace(1)* %word unordered, align 8
    %swapped = extractvalue { i64, i1 } %pair, 1
    %r = select i1 %swapped, i64 %now, i64 0`,
};

export const TABLES = String.raw`
@letters = private constant [8 x i8] c"a\22\\\00\FFxyz"
@rows = private constant [2 x [2 x i16]] [[2 x i16] zeroinitializer, [2 x i16] [i16 -7, i16 300]]`;

export const PIECES: readonly Piece[] = [
  ...[8, 32, 33, 64].flatMap(integers),
  ...[65, 96, 128].map(wide),
  ...["ord", "uno", "one", "ueq", "une", "oeq", "ole", "ugt"].map(comparison),
  ...Object.entries(OTHERS).map(([name, body]) => ({ name, body })),
];
