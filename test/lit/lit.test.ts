// The checks in samples/ are run by test/samples, which compiles each sample once for all its tests.
import { join } from "node:path";
import { test } from "vitest";
import { programsUnder } from "../support/files.ts";
import { runLit } from "../support/lit.ts";

test.for(programsUnder(import.meta.dirname))("%s", (name) => runLit(join(import.meta.dirname, name)));
