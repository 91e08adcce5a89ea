/** The C through which a program calls its `extern` functions, and what is wrong with declaring them. */
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { codeSymbolOf, type ExportParameter, type External } from "../ir/exports.ts";
import { isFloating } from "../numeric/scalar.ts";
import { TYPES } from "./c.ts";

const PRELUDE = `#include <stdbool.h>
#include <stdint.h>

typedef union { uint64_t word; float as_float; double as_double; } Bits;
typedef const char *Thunk(const uint64_t *words, uint64_t *result);
`;

/** A launch that fails says so only to who asks. */
const CUDA_FAILURE = `
int cudaGetLastError(void);
const char *cudaGetErrorString(int);
static const char *cuda_failure(void) {
  int error = cudaGetLastError();
  return error ? cudaGetErrorString(error) : 0;
}
`;

export function twinOf(name: string): string {
  return `${name}_gpu`;
}

function typeOf(parameter: ExportParameter): string {
  if (parameter.kind !== "field") return `${TYPES[parameter.kind === "size" ? "long" : parameter.type]} `;
  let { element } = parameter;
  while (element.kind === "array") element = element.element;
  return `${parameter.written ? "" : "const "}${"scalar" in element ? TYPES[element.scalar] : "void"} *`;
}

export function prototypeOf({ name, parameters, result }: External, named = true): string {
  const list = parameters.map((parameter) => typeOf(parameter) + (named ? parameter.name : ""));
  return `${result ? TYPES[result] : "void"} ${name}(${list.join(", ") || "void"})`;
}

/** The function gets a name of our own, so that it is neither a keyword nor one of the C compiler's built-ins. */
function thunk(external: External, symbol: string, name: string, failure: string): string {
  const values = external.parameters.map((parameter, n) =>
    parameter.kind === "scalar" && isFloating(parameter.type)
      ? `((Bits){words[${n}]}).as_${parameter.type}`
      : `(${typeOf(parameter)})words[${n}]`,
  );
  const { result } = external;
  const call = `${name}_code(${values.join(", ")})`;
  const word = result && isFloating(result) ? `((Bits){.as_${result} = ${call}}).word` : call;
  return `
${prototypeOf({ ...external, name: `${name}_code` }, false)} __asm__("${symbol}");
static const char *${name}(const uint64_t *words, uint64_t *result) {
  ${result ? `*result = ${word}` : call};
  return ${failure};
}
`;
}

/** Defines each function's ScoutExternalCode. `lacking` names the twins that are not there. */
export function externalCode(
  externals: readonly External[],
  lacking: ReadonlySet<string>,
  usesCuda: boolean,
): string {
  const parts = externals.map((external, n) => {
    const twin = twinOf(external.name);
    const [host, gpu] = [`scout_on_host_${n}`, lacking.has(twin) ? undefined : `scout_on_gpu_${n}`];
    return [
      thunk(external, external.name, host, "0"),
      gpu ? thunk(external, twin, gpu, usesCuda ? "cuda_failure()" : "0") : "",
      `Thunk *const ${codeSymbolOf(n)}[] = {${host}, ${gpu ?? 0}};\n`,
    ].join("");
  });
  return PRELUDE + (usesCuda ? CUDA_FAILURE : "") + parts.join("");
}

export function checkExternals(externals: readonly External[], mpi = false): Diagnostic[] {
  return externals.flatMap(({ name, span, parameters }): Diagnostic[] => {
    const field = parameters.find((parameter) => parameter.kind === "field");
    if (mpi && field) {
      const message = `under \`--mpi\` an \`extern\` function takes no field, since no rank holds all of \`${field.name}\``;
      return [
        {
          severity: "error",
          span: field.span,
          message,
          help: `write \`${name}\` in Scout, or compile without \`--mpi\``,
        },
      ];
    }
    const first = externals.find((other) => twinOf(other.name) === name);
    if (!first) return [];
    const message = `\`${name}\` is the twin of \`${first.name}\`, and is called in its place on a GPU`;
    return [
      {
        severity: "error",
        span,
        message,
        help: "delete this declaration, or give the function another name",
      },
    ];
  });
}
