import js from "@eslint/js";
import { builtinModules } from "node:module";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

/** The folders of src/ that each one may import. The driver may import all, and none may import it. */
const MAY_IMPORT = {
  diagnostics: [],
  numeric: [],
  runtime: [],
  parser: ["diagnostics"],
  format: ["diagnostics", "parser"],
  sema: ["diagnostics", "numeric", "parser"],
  editor: ["diagnostics", "numeric", "parser", "sema"],
  ir: ["diagnostics", "numeric", "runtime"],
  passes: ["diagnostics", "numeric", "ir"],
  llvm: ["diagnostics", "numeric", "runtime", "ir"],
  ptx: ["diagnostics", "numeric", "runtime", "ir", "llvm"],
  opencl: [],
  cpu: ["diagnostics", "numeric", "runtime", "ir", "llvm"],
  bindings: ["diagnostics", "numeric", "ir"],
  host: ["diagnostics", "numeric", "runtime", "ir", "llvm"],
};

const NO_IO = "Only src/driver does I/O.";
const NODE_MODULES = { regex: `^(node:.*|${builtinModules.join("|")})$`, message: NO_IO };
const LLVM_BINDINGS = { regex: "^llvm-bindings", message: "Only src/llvm imports llvm-bindings." };

function restrictImports(files, patterns) {
  return { files, rules: { "no-restricted-imports": ["error", { patterns }] } };
}

function otherFolders(folder, allowed = MAY_IMPORT[folder]) {
  const others = [...Object.keys(MAY_IMPORT), "driver", "scripts", "test"].filter(
    (other) => other !== folder && !allowed.includes(other),
  );
  return {
    regex: `^(\\.\\./)+(${others.join("|")})/`,
    message: `Of the other folders, src/${folder} may import only: ${allowed.join(", ") || "none"}.`,
  };
}

export default defineConfig(
  { ignores: ["dist"] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-undef": "off", // tsc finds these
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
    },
  },
  {
    files: ["src/**/*.ts"],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/explicit-module-boundary-types": "error",
      "@typescript-eslint/no-floating-promises": "error",
      "@typescript-eslint/switch-exhaustiveness-check": [
        "error",
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    files: ["src/**"],
    ignores: ["src/driver/**"],
    rules: {
      "no-restricted-globals": [
        "error",
        ...["process", "console", "fetch"].map((name) => ({ name, message: NO_IO })),
      ],
      "no-restricted-syntax": [
        "error",
        { selector: "ImportExpression", message: "Import at the top of the file." },
      ],
    },
  },
  // A part of each generated module, whose other parts call it.
  { files: ["src/bindings/support.cjs"], rules: { "@typescript-eslint/no-unused-vars": "off" } },
  restrictImports(["**/*.{js,ts}"], [LLVM_BINDINGS]),
  Object.keys(MAY_IMPORT).map((folder) =>
    restrictImports([`src/${folder}/**`], [otherFolders(folder), NODE_MODULES, LLVM_BINDINGS]),
  ),
  restrictImports(
    ["src/ir/lower.ts", "src/ir/lowering/**"],
    [otherFolders("ir", [...MAY_IMPORT.ir, "sema"]), NODE_MODULES, LLVM_BINDINGS],
  ),
  restrictImports(["src/llvm/**"], [otherFolders("llvm"), NODE_MODULES]),
  // llvm-bindings parses IR only from a file.
  restrictImports(["src/llvm/unit.ts"], [otherFolders("llvm")]),
);
