// A program looks for these formats' libraries at its start.
import { expect, test } from "vitest";
import { analyse } from "../../src/driver/front-end.ts";
import { DEFAULT_OPTIONS } from "../../src/driver/options.ts";
import { namedFormatsIn } from "../../src/ir/analysis/named-formats.ts";
import { installation } from "../support/installation.ts";

const FUNCTIONS = `
  void keep(string path, const float@cell G[n] u) { save(path, u); }
  string numbered(int n) { return format("u%d.npz", n); }`;

test.each([
  ['save("a.nc", u);', ["netcdf"]],
  ['keep("a.h5", u);', ["hdf5"]],
  ["save(numbered(k), u);", ["npz"]],
  ['string path = k > 0 ? "a.nc" : "a.npy"; save(path, u);', ["netcdf", "npy"]],
  ['string paths[2] = {"a.h5", "b.npz"}; save(paths[k], u);', ["hdf5", "npz"]],
  ['const string paths[2] = {"a.h5", "b.npz"}; save(paths[k], u);', ["hdf5", "npz"]],
  ['string name = "a.nc"; save_frame(format("%s/%s", given, name), 0, u);', ["netcdf"]],
  ['load(u, format("era.nc:t2m[%d]", k));', ["netcdf"]],
  ['save(format("%s.npy", k > 0 ? "a.nc" : "b"), u);', ["npy"]],
  ['save(given, u); printf("%s", "see a.nc"); if (exists("a.h5")) fprintf("a.npz", "text");', []],
])("%s names %j", (statements, formats) => {
  const text = `${FUNCTIONS} void main(int k, string given = "a.nc") { uniform grid G[2]; float@cell G u; ${statements} }`;
  for (const level of [0, 2] as const) {
    const { module } = analyse({ path: "test.scout", text }, { ...DEFAULT_OPTIONS, level }, installation);
    expect([...namedFormatsIn(module!)].sort()).toEqual(formats);
  }
});
