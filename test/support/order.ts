// Starts the long test files first, so that no core waits for one at the end.
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** The formats' tests are short, but start hundreds of processes, which is quick only while a worker is small. */
const FIRST = [
  "formats/",
  "arm/",
  "samples/",
  "opencl/",
  "gradients/",
  "cases/",
  "sanitizers/",
  "random/",
  "sweeps/",
  "lit/",
  "driver/",
  "cpu/",
  "tiling/",
  "passes/",
  "math/",
  "library/",
  "mpi/",
  "files/",
  "ir/",
  "runtime/",
];

function rankOf({ moduleId }: TestSpecification): number {
  const rank = FIRST.findIndex((start) => moduleId.includes(`/test/${start}`));
  return rank < 0 ? FIRST.length : rank;
}

export class LongFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return files.toSorted((a, b) => rankOf(a) - rankOf(b) || a.moduleId.localeCompare(b.moduleId));
  }
}
