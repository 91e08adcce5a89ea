import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    // The compiler recurses deeply. This much fits the usual limit of 8 MiB.
    execArgv: ["--stack-size=7000"],
    // A worker loads the compiler and warms it up once, and not for each file.
    isolate: false,
    maxWorkers: availableParallelism(),
    maxConcurrency: 2,
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
