/** What `--link` names: sorts it, and compiles the sources among it. */
import { readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { MACHINE_NAMES, type MachineName, MACHINES } from "../../llvm/machines/index.ts";
import { describeSystemError, OutsideCodeError, SetupError, UsageError } from "../failures.ts";
import { type CompileOptions, OWN_MACHINE } from "../options.ts";
import { findCudaTool } from "./sass.ts";
import type { CommandWords, Workshop } from "./workshop.ts";

export interface LinkInputs {
  /** For the linker, in any order among themselves. */
  readonly words: readonly string[];
  /** The bytes of the objects and archives. */
  readonly code: readonly Buffer[];
  readonly usesCuda: boolean;
  /** The files named, and the headers that they include. */
  readonly files: readonly string[];
  /** What the compilers have warned of. */
  readonly remarks: string;
}

type Kind = "c" | "cuda" | "object" | "shared" | "-l" | "-L" | "-I";

const KINDS: readonly (readonly [RegExp, Kind])[] = [
  [/^-l./, "-l"],
  [/^-L./, "-L"],
  [/^-I./, "-I"],
  [/^[^-].*\.c$/s, "c"],
  [/^[^-].*\.cu$/s, "cuda"],
  [/^[^-].*\.[oa]$/s, "object"],
  [/^[^-].*\.so(\.\d+)*$/s, "shared"],
];

/** All code that nvcc makes refers to this. */
const CUDA_MARK = "__cudaRegisterFatBinary";

function kindOf(word: string): Kind {
  const kind = KINDS.find(([pattern]) => pattern.test(word))?.[1];
  if (kind) return kind;
  throw new UsageError(
    `--link takes a .c, .cu, .o, .a or .so file, or -lNAME, -LFOLDER or -IFOLDER, and '${word}' is none of these; compile other languages to an object first, with -fPIC`,
  );
}

function requireFile(path: string): void {
  try {
    if (!statSync(path).isFile()) throw new Error("it is not a file");
  } catch (error) {
    throw new UsageError(`cannot link '${path}': ${describeSystemError(error)}`);
  }
}

/** An archive is judged by its first object. A file that holds none, such as a linker script, is left to the linker. */
function requireMachine(path: string, machine: MachineName): void {
  const isSource = kindOf(path) === "cuda";
  const bytes = readFileSync(path);
  const header = isSource ? -1 : bytes.indexOf("\x7fELF");
  const number = header >= 0 && header + 20 <= bytes.length ? bytes.readUInt16LE(header + 18) : undefined;
  const own = MACHINE_NAMES.find((name) => MACHINES[name].elfNumber === number);
  if (own && own !== machine)
    throw new UsageError(`cannot link '${path}': it was compiled for ${own}, and the target is ${machine}`);
  if (machine !== OWN_MACHINE && (isSource || bytes.includes(CUDA_MARK)))
    throw new UsageError(
      `cannot link '${path}': CUDA code needs the toolkit of ${machine}, so run scoutc on such a machine`,
    );
}

function requireNvcc(purpose: string): string {
  const nvcc = findCudaTool("nvcc");
  if (nvcc) return nvcc;
  throw new SetupError(
    `${purpose} needs nvcc, from NVIDIA's CUDA toolkit; put it on the PATH or set CUDA_HOME`,
  );
}

/**
 * So that C means the same on every machine, no multiply-add is fused unasked, and `char` has a sign. GPU code is for
 * the oldest GPU, and as PTX for all later.
 */
function compilerFor(source: string, cc: string): CommandWords {
  if (kindOf(source) === "c") return [cc, "-O2", "-fPIC", "-ffp-contract=off", "-fsigned-char"];
  return [requireNvcc(`linking '${source}'`), "-O2", "-Xcompiler=-fPIC", "-arch=sm_75"];
}

/** The files in a rule for `make`. */
function prerequisitesIn(rule: string): string[] {
  const words = rule.replaceAll("\\\n", " ").match(/(\\.|\S)+/g) ?? [];
  return words
    .slice(words.findIndex((word) => word.endsWith(":")) + 1)
    .map((word) => word.replace(/\\([ #])|\$(\$)/g, "$1$2"));
}

/** The toolkit's libraries are wherever nvcc would look for them. Its stubs must not be found at run time. */
async function cudaFolders(workshop: Workshop): Promise<string[]> {
  const { said } = await workshop.runForUser([
    requireNvcc("linking CUDA code"),
    "--dryrun",
    "-c",
    "-x",
    "cu",
    "/dev/null",
  ]);
  const line = /^#\$ LIBRARIES=.*/m.exec(said)?.[0] ?? "";
  const folders = Array.from(line.matchAll(/"-L([^"]+)"|-L(\S+)/g), ([, quoted, bare]) =>
    resolve(quoted ?? bare),
  );
  return folders.flatMap((folder) => (folder.endsWith("/stubs") ? [`-L${folder}`] : searching(folder)));
}

/** Both the linker and the running program. */
function searching(folder: string): string[] {
  return [`-L${folder}`, "-Xlinker", `-rpath=${folder}`];
}

export async function prepareInputs(
  { link: given = [], debug, machine }: CompileOptions,
  cc: string,
  workshop: Workshop,
): Promise<LinkInputs> {
  const all = (...kinds: Kind[]): string[] => [
    ...new Set(given.filter((word) => kinds.includes(kindOf(word)))),
  ];
  const named = all("c", "cuda", "object", "shared");
  named.forEach(requireFile);
  for (const path of all("cuda", "object", "shared")) requireMachine(path, machine);

  const attempts = await Promise.all(
    all("c", "cuda").map(async (source, n) => {
      const [object, rule] = [`source${n}.o`, `source${n}.d`];
      const outputs = ["-MD", "-MF", workshop.pathOf(rule), "-o", workshop.pathOf(object)];
      const path = source.startsWith("@") ? `./${source}` : source; // or it would name a file of flags
      const { failed, said } = await workshop.runForUser([
        ...compilerFor(source, cc),
        ...(debug ? ["-g"] : []),
        ...all("-I"),
        "-c",
        path,
        ...outputs,
      ]);
      return { source, object, rule, failed, said };
    }),
  );
  // All have ended by now, so another compiler may be tried in the same workshop.
  const compiled = attempts.map(({ source, object, rule, failed, said }) => {
    if (failed) throw new OutsideCodeError(`cannot compile '${source}':\n${said.trimEnd()}`);
    return {
      object: workshop.pathOf(object),
      said,
      headers: prerequisitesIn(workshop.read(rule).toString()),
    };
  });
  const objects = [...compiled.map(({ object }) => object), ...all("object").map((path) => resolve(path))];
  const code = objects.map((path) => readFileSync(path));
  const usesCuda = code.some((bytes) => bytes.includes(CUDA_MARK));
  const mayNeedToolkit =
    usesCuda || (all("-l").some((flag) => /^-l(cu|nv|npp)/.test(flag)) && findCudaTool("nvcc"));
  const shared = all("shared").map((path) => resolve(path));
  const folders = [
    ...all("-L").map((flag) => resolve(flag.slice(2))),
    ...shared.map((path) => dirname(path)),
  ];
  return {
    words: [
      ...folders.flatMap(searching),
      ...(mayNeedToolkit ? await cudaFolders(workshop) : []),
      ...["-Wl,--start-group", ...objects, ...shared, ...all("-l"), "-Wl,--end-group"],
      ...(usesCuda && !given.includes("-lcudart") ? ["-lcudart_static", "-lrt"] : []),
    ],
    code,
    usesCuda,
    files: [...named, ...compiled.flatMap(({ headers }) => headers)],
    remarks: compiled.map(({ said }) => said).join(""),
  };
}
