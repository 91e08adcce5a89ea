import { describe, expect, test } from "vitest";
import { renderDiagnostic } from "../../src/diagnostics/render.ts";
import type { Span } from "../../src/diagnostics/span.ts";
import { closestName } from "../../src/diagnostics/suggest.ts";

function spanOf(text: string, marked: string): Span {
  const start = text.lastIndexOf(marked);
  return { file: { path: "a.scout", text }, start, end: start + marked.length };
}

function shown(text: string, marked: string): string[] {
  return renderDiagnostic(
    { severity: "error", span: spanOf(text, marked), message: "bad" },
    { color: false },
  ).split("\n");
}

describe("showing a diagnostic", () => {
  test("with a note and help", () => {
    const text = "a = 1;\r\nheat = a;\r\n";
    const notes = [{ span: spanOf(text, "1"), message: "here" }];
    const diagnostic = {
      severity: "warning",
      span: spanOf(text, "heat"),
      message: "odd",
      notes,
      help: "mend it",
    } as const;
    expect(renderDiagnostic(diagnostic, { color: false }).split("\n")).toEqual([
      "a.scout:2:1: warning: odd",
      " 2 | heat = a;",
      "   | ^~~~",
      "a.scout:1:5: note: here",
      " 1 | a = 1;",
      "   |     ^",
      "help: mend it",
    ]);
    expect(renderDiagnostic(diagnostic, { color: true })).toContain("\x1b[1;35mwarning:\x1b[0m");
  });

  test.each([
    ["tabs", "\ta\t= b;", "b", "1:6", "    a   = b;", "          ^"],
    ["wide characters", "温度 = 熱量;", "熱量", "1:6", "温度 = 熱量;", "       ^~~~"],
    ["combining marks and astral letters", "e\u0301𝜃 = b;", "b", "1:7", "e\u0301𝜃 = b;", "     ^"],
    ["control characters", "\x1b\u202e b", "b", "1:4", "\ufffd\ufffd b", "   ^"],
    ["a span of several lines", "f(a,\n  b);", "f(a,\n  b)", "1:1", "f(a,", "^~~~"],
    ["the end of the file", "ab", "", "1:3", "ab", "  ^"],
  ])("%s", (_, text, marked, place, line, marks) => {
    expect(shown(text, marked)).toEqual([`a.scout:${place}: error: bad`, ` 1 | ${line}`, `   | ${marks}`]);
  });

  test("a very long line", () => {
    expect(shown(`${"a".repeat(5000)}XY${"b".repeat(5000)}`, "XY")).toEqual([
      "a.scout:1:5001: error: bad",
      ` 1 | ...${"a".repeat(40)}XY${"b".repeat(40)}...`,
      `   | ${" ".repeat(43)}^~`,
    ]);
  });
});

test.each([
  ["haet", "heat"],
  ["hea", "heat"],
  ["Heat", "heat"],
  ["temprature", "temperature"],
  ["U", "u"],
  ["v", undefined],
  ["heat", "head"],
  ["pressure", undefined],
])("the closest name to %s", (name, expected) => {
  expect(closestName(name, ["u", "heat", "head", "temperature"])).toBe(expected);
});
