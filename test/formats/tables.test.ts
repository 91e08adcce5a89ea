import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { file, folder, npy, npyData, probe, read } from "./support.ts";

const CLEAN = "1.5,2,-3\n4,5000.25,0.006\n";
const VALUES = "1.5 2 -3 / 4 5000.25 0.006";

function table(text: string | Uint8Array, type = "double", grid = "2d"): string {
  return read(type, grid, file("t.csv", text)).replace("cannot read 't.csv': ", "");
}

describe("a table as people save it", () => {
  it.each<[string, string | Uint8Array]>([
    ["clean", CLEAN],
    ["CR LF", CLEAN.replaceAll("\n", "\r\n")],
    ["CR", CLEAN.replaceAll("\n", "\r")],
    ["no last line end", CLEAN.trimEnd()],
    ["semicolons", CLEAN.replaceAll(",", ";")],
    ["tabs", CLEAN.replaceAll(",", "\t")],
    ["aligned", "  1.5     2 \t -3\n    4 5000.25 6e-3  \n"],
    ["spaces after commas", CLEAN.replaceAll(",", ", ")],
    ["spaces before commas", CLEAN.replaceAll(",", " ,")],
    ["decimal commas", "1,5;2;-3\n4;5000,25;0,006\n"],
    ["decimal commas and tabs", "1,5\t2\t-3\n4\t5000,25\t0,006\n"],
    ["decimal commas and spaces", "1,5 2 -3\n4 5000,25 0,006\n"],
    ["quoted decimal commas", '"1,5",2,-3\n4,"5000,25","0,006"\n'],
    ["thousands", '1.5,2,-3\n4,"5,000.25",0.006\n'],
    ["thousands with points", "1,5;2;-3\n4;5.000,25;0,006\n"],
    ["thousands with spaces", "1,5;2;-3\n4;5\u202f000,25;0,006\n"],
    ["quotes", '"1.5","2","-3"\n"4"," 5000.25 ","0.006"\n'],
    ["other spellings", "+1.50,2.,\u22123\n4.0D+00,5.00025E3,.006\n"],
    ["comments", "# 1,2,3\n1.5,2,-3 # first\n% 7\n// 8\n4,5000.25,0.006\n"],
    ["titles", `Run 5 results,,\nExported: 2024-01-02 12:30\n\nsensor 1,"b, c",3rd\nm,kg,-\n${CLEAN}`],
    ["a separator line", `sep=;\n${CLEAN.replaceAll(",", ";")}`],
    ["blank lines and rows", "\n1.5,2,-3\n  \n,,\n4,5000.25,0.006\n,,\n\n"],
    ["empty columns around", ",1.5,2,-3,\n,4,5000.25,0.006,\n"],
    ["a byte-order mark", `\ufeff${CLEAN}`],
    ["UTF-16", Buffer.from(`\ufeff°C,é,𝑥\n${CLEAN}`, "utf16le")],
    ["big-endian UTF-16 without a mark", Buffer.from(CLEAN, "utf16le").swap16()],
    ["Latin-1", Buffer.from(`°C,µ,é\n${CLEAN}`, "latin1")],
  ])("%s", (_, text) => {
    expect(table(text)).toBe(VALUES);
  });
});

describe("a table that cannot be trusted", () => {
  it.each<[string | Uint8Array, string]>([
    ["", "the file is empty"],
    ["x,y\n", "it has no rows of numbers"],
    ["1,,3\n4,5,6\n", "line 1, column 2: the cell is empty"],
    ["1\t2\t3\n4\t\t6\n", "line 2, column 2: the cell is empty"],
    [",2,3\n4,5,6\n", "line 1, column 1: the cell is empty"],
    ['1\n""\n2\n', "line 2, column 1: the cell is empty"],
    ['x\n""\n2\n', "line 2: the cell is empty"],
    ["1,2,3\n4,5,\n", "line 2, column 3: the cell is empty"],
    ["a,b,c\n1,2,\n4,5,\n", "line 2, column 3: the cell is empty"],
    ["1,2,3\n\n4,5\n", "line 3 has 2 values, but line 1 has 3"],
    ["1 2\n4 5 6\n", "line 2 has 3 values, but line 1 has 2"],
    ["1,2\n3,x\n", "line 2, column 2: 'x' is not a number"],
    ["1,2\n#N/A,4\n", "line 2, column 1: '#N/A' is not a number"],
    ["1,2\n3,50%\n", "'50%' is not a number"],
    ['1,2\n3,"4\n', `'"4' is not a number`],
    ["1,2\nTotal,2\n", "line 2, column 1: 'Total' is not a number"],
    ["oops,2,3\n4,5,6\n", "line 1: 'oops' is not a number"],
    ["about 1 2 3\n4 5 6\n", "line 1: 'about' is not a number"],
    ["NA,NA\n4,5\n", "line 1: 'NA' is not a number"],
    ["#DIV/0!\n4\n", "line 1: '#DIV/0!' is not a number"],
    ["1.5x\n4\n", "line 1: '1.5x' is not a number"],
    ["a,1,2\nb,3,4\n", "line 1: 'a' is not a number"],
    [",a,b\n0,1,2\n1,3,4\n", "line 1: the first column has no name"],
    ["1,234;5\n6;7\n", "line 1: '1,234' is ambiguous"],
    ["1,5;2\n3.5;4\n", "line 2, column 1: '3.5' has a decimal point, but line 1 has a decimal comma"],
    [Buffer.from("PK\x03\x04\0\0"), "it is a workbook"],
    [Buffer.from("\ufeff1,2", "utf16le").subarray(0, 7), "truncated"],
    [`${"1,".repeat(200_000)}1\n${"1\n".repeat(200_000)}`, "line 2 has 1 value, but line 1 has 200001"],
  ])("%#: is refused", (text, message) => {
    expect(table(text)).toContain(message);
  });
});

describe("shapes", () => {
  it.each([
    ["1\n2\n3\n", "int", "1d", "1 / 2 / 3"],
    ["1 2 3\n", "int", "1d", "1 / 2 / 3"],
    ["1\n2\n3\n4\n", "int", "2x2", "1 2 / 3 4"],
    ["1,2,3,4\n", "int", "2x1x2", "1 2 / 3 4"],
    ["1,2\n3,4\n", "float2", "1d", "1 2 / 3 4"],
    ["Y,x\n1,2\n3,4\n", "float2", "1d", "2 1 / 4 3"],
    ["1,5\n2\n", "float", "2", "1.5 / 2"],
    ["TRUE,false,0,7\n", "bool", "2d", "1 0 0 1"],
    ["1,5\n2,5\n", "float", "1d", "if those are decimal commas"],
    [
      "1,2,3\n4,5,6\n",
      "int",
      "2x3",
      "2 rows of 3 values from line 1 on, but `u` is 2 x 3, and needs 3 rows of 2",
    ],
    ["1,2\n3,4\n", "int", "3d", "put a blank line between the z layers"],
    ["1,2,3\n", "float2", "2d", "needs 2 values for each element"],
  ])("%j as %s on %s", (text, type, grid, expected) => {
    expect(table(text, type, grid)).toContain(expected);
  });

  it("takes z layers from blank lines", () => {
    probe("copy", "int", "3d", file("layers.txt", "1\n2\n3\n\n4\n5\n6\n"), "layers.npy");
    expect(probe("shape", "layers.npy")).toBe("1x3x2");
    expect(probe("shape", "layers.txt")).toBe("6x1x1");
    expect(probe("shape", file("t.csv", CLEAN))).toBe("3x2x1");
  });
});

describe("numbers", () => {
  it("must fit an integer field exactly", () => {
    const extremes = "9223372036854775807 -9223372036854775808 9007199254740993";
    expect(table(`${extremes} 1.2e3 5.000000000000000000000`, "long")).toBe(`${extremes} 1200 5`);
    expect(table("1,2\n3,2.5", "int")).toBe("line 2, column 2: the int `u[1, 1]` cannot hold 2.5");
    const misfits = {
      long: "9223372036854775808",
      byte: "256",
      unsigned: "-1",
      int: "1.00000000000000000001",
    };
    for (const [type, text] of Object.entries(misfits))
      expect(table(text, type)).toContain(`cannot hold ${text}`);
  });

  it("are rounded once", () => {
    const tie = "1.000000059604644775390625";
    expect(table(`${tie} ${tie}${"0".repeat(900)}1 1e39 1e-46 -0`, "float")).toBe("1 1.0000001 inf 0 -0");
    expect(
      table("9007199254740993 9007199254740993.0000001 2.4703282292062328e-324 1e23 NaN -Infinity 1e999"),
    ).toBe("9007199254740992 9007199254740994 5e-324 1e+23 nan -inf inf");
  });

  let state = 1;
  const words = Uint32Array.from({ length: 100_000 }, () => (state = (state * 48271) % 0x7fffffff) * 509);
  const powers = Array.from({ length: 2098 }, (_, index) => 2 ** (index - 1074));
  const digitsOf = (text: string): number => text.replace(/e.*|\D/g, "").replace(/^0+|0+$/g, "").length;

  it.each([
    [
      "double",
      "'<f8'",
      Float64Array.from([...new Float64Array(words.buffer), ...powers]).filter(Number.isFinite),
    ],
    [
      "float",
      "'<f4'",
      Float32Array.from([...new Float32Array(words.buffer), ...powers]).filter(Number.isFinite),
    ],
  ])("of type %s are saved with the fewest digits that read back", (type, descr, values) => {
    const original = npy(descr, `(${values.length},)`, values);
    probe("copy", type, "1d", file("numbers.npy", original), "numbers.txt");
    probe("copy", type, "1d", "numbers.txt", "again.npy");
    expect(npyData(readFileSync(join(folder, "again.npy"))).equals(npyData(original))).toBe(true);

    const round = type === "float" ? Math.fround : Number;
    const lines = readFileSync(join(folder, "numbers.txt"), "utf8").trimEnd().split("\n");
    const wrong = lines.filter((line, index) => {
      const [value, digits] = [values[index], digitsOf(line)];
      const shorter = type === "float" ? value.toPrecision(Math.max(digits - 1, 1)) : String(value);
      return (
        round(Number(line)) !== value || (digitsOf(shorter) < digits && round(Number(shorter)) === value)
      );
    });
    expect(wrong).toEqual([]);
  });

  it("are separated as the extension says", () => {
    probe("copy", "float", "2d", file("t.csv", CLEAN), "a.CSV", "a.tsv");
    expect(readFileSync(join(folder, "a.CSV"), "utf8")).toBe(CLEAN);
    expect(readFileSync(join(folder, "a.tsv"), "utf8")).toBe(CLEAN.replaceAll(",", "\t"));
  });
});
