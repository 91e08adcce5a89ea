import { defineConfig } from "vitest/config";
import usual from "../../vitest.config.ts";

export default defineConfig({
  test: {
    ...usual.test,
    include: ["test/slow/{sanitizers,public-data,python,frameworks,wide-warps,arm,opencl,server,editor}.ts"],
    testTimeout: 900_000,
  },
});
