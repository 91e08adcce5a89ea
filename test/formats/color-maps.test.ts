import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { ROOT } from "../../scripts/cache.js";
import { renderColorTables } from "../../scripts/color-maps/tables.ts";
import { build, DEVICES } from "../support/scout.ts";

const COLORS = {
  "viridis(zero - 3)": "440154",
  "viridis(zero + 0.5)": "21918c",
  "viridis(zero + inf)": "fde725",
  "viridis(zero + nan)": "ff00ff",
  "inferno(zero)": "000004",
  "inferno(zero + 1)": "fcffa4",
  "coolwarm(zero)": "3b4cc0",
  "coolwarm(zero + 0.25)": "8db0fe",
  "coolwarm(zero + 1)": "b40426",
  "gray(zero + 0.2)": "333333",
  "gray(zero + 2)": "ffffff",
  "hsv(zero, 1, 1)": "ff0000",
  "hsv(zero + 90, 1, 1)": "80ff00",
  "hsv(zero - 120, 1, 0.4)": "000066",
  "hsv(zero + 690, 0.8, 1)": "ff3399",
  "hsv(zero + inf, 1, 1)": "ff00ff",
};

describe("colour maps", () => {
  it("are what their script writes", () => {
    for (const [path, text] of Object.entries(renderColorTables())) {
      expect(readFileSync(join(ROOT, path), "utf8")).toBe(text);
    }
  });

  it("give their known colours on both devices", async () => {
    const calls = Object.keys(COLORS);
    const program = await build(`
      void main(float zero = 0) {
        uniform grid G[${calls.length}];
        int3@cell G c;
        forall cells (i) in G {
          ${calls.map((call, index) => `if (i == ${index}) c = int3(255 * ${call} + 0.5);`).join("\n")}
        }
        for (int i = 0; i < ${calls.length}; i++) printf("%02x%02x%02x ", c[i].x, c[i].y, c[i].z);
      }`);
    for (const device of DEVICES) {
      expect((await program.run({ device })).stdout.trim().split(" ")).toEqual(Object.values(COLORS));
    }
  });
});
