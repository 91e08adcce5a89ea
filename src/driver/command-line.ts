/** The flags of `scoutc` and `scoutc run`, and the request that they add up to. */
import { Command, InvalidArgumentError, Option } from "commander";
import { basename } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import { libraryName } from "../bindings/names.ts";
import { MACHINE_NAMES, type MachineName } from "../llvm/machines/index.ts";
import { NVIDIA_WARP, WARP_WIDTHS, type WarpWidth } from "../llvm/warps.ts";
import { UsageError } from "./failures.ts";
import { parseWords } from "./parse-words.ts";
import { type CompileOptions, FLOATING_POINT_MODES, type FloatingPointMode } from "./options.ts";
import { type Level, OWN_MACHINE, TEXT_FORMS, type TextForm } from "./options.ts";

export interface Request {
  readonly source: string;
  /** None for stdout. */
  readonly output: string | undefined;
  readonly options: CompileOptions;
  /** Whether the text comes from standard input, so that `source` only names it. */
  readonly fromStdin?: boolean;
  /** Where to write what the build has read. */
  readonly record?: string;
  /** Only for `scoutc run`, which has no output. */
  readonly wordsBeforeSource?: number;
}

interface Flags {
  readonly output?: string;
  readonly O: string;
  readonly D?: ReadonlyMap<string, string>;
  readonly emit?: TextForm;
  readonly printAfter?: string;
  readonly check?: boolean;
  readonly debug?: boolean;
  readonly explain?: boolean;
  readonly library?: boolean;
  readonly pullback?: CompileOptions["pullback"];
  readonly link?: readonly string[];
  readonly mpi?: boolean;
  readonly stdin?: boolean;
  readonly record?: string;
  readonly target: MachineName;
  readonly fp: FloatingPointMode;
  readonly warp: string;
}

const EXAMPLES = `
Examples:
  scoutc heat2d.scout -o heat2d       make an executable
  scoutc run heat2d.scout 1000        compile it if need be, and run it
  scoutc --library heat.scout -o lib  make a library for C, Python and Node
  scoutc p.scout --link f.c           take its extern functions from a C file
  scoutc fmt heat2d.scout             lay its text out in the one style
  scoutc lsp                          serve an editor, as a language server
  scoutc doctor                       say what this machine lacks, and how to get it
  scoutc heat2d.scout --emit=ptx      show its GPU code
  scoutc heat2d.scout -D N=4096       compile with another value of the constant N`;

/** With the options that shape an executable. */
function newCommand(name: string): Command {
  return new Command(name)
    .argument("<source>", "the program, a .scout file")
    .addOption(
      new Option("-O <level>", "0 translates naively, 1 removes copies, 2 also blocks time loops")
        .choices(["0", "1", "2"])
        .default("2"),
    )
    .option("--debug", "-O0 with line tables; stops at a stored NaN, or at two stores to one element")
    .option("-D <name=value>", "replace the value of a top-level const", addDefine)
    .option("--link <input>", "add a .c, .cu, .o, .a or .so file, or -lNAME, for extern functions", addInput)
    .addOption(
      new Option("--fp <mode>", "strict fuses no multiply-add; fast gives up equal bits")
        .choices(FLOATING_POINT_MODES)
        .default("default"),
    )
    .addOption(
      new Option("--target <machine>", "the kind of machine that it is to run on")
        .choices(MACHINE_NAMES)
        .default(OWN_MACHINE),
    )
    .addOption(
      new Option("--warp <lanes>", "the width of a GPU's warp; 64 suits AMD's, and leaves NVIDIA's out")
        .choices(WARP_WIDTHS.map(String))
        .default(String(NVIDIA_WARP)),
    );
}

function describeRunCommand(): Command {
  return newCommand("scoutc run")
    .description("Compiles a Scout program, unless that has been done already, and runs it.")
    .argument("[arguments...]", "for the program")
    .passThroughOptions();
}

function describeCommand(): Command {
  return newCommand("scoutc")
    .description("Compiles a Scout program into one executable that runs on a GPU or on CPU threads.")
    .option("-o, --output <file>", "where the result goes (default: the source's name, or stdout for --emit)")
    .option("--library", "make a library of the exported functions for C, Python and Node, in the folder -o")
    .addOption(
      new Option("--pullback <f:x,y>", "make a library of only the backward half of f, by x and y")
        .argParser(readPullback)
        .implies({ library: true }),
    )
    .addOption(
      new Option("--mpi", "make an executable that mpirun spreads over machines and GPUs").conflicts(
        "library",
      ),
    )
    .addOption(new Option("--emit <form>", "show this form of the program instead").choices(TEXT_FORMS))
    .option("--print-after <pass>", "show the IR after this pass")
    .addOption(
      new Option("--check", "only report errors and warnings").conflicts(["emit", "printAfter", "output"]),
    )
    .addOption(
      new Option(
        "--explain",
        "say what became of each loop of foralls, and why; with -o, also build",
      ).conflicts(["emit", "printAfter", "check"]),
    )
    .option("--stdin", "read the text from standard input, as if it were in the file <source>")
    .option("--record <file>", "list what the build has read, and its warnings, as JSON")
    .version(`scoutc ${manifest.version}`, "--version", "show the version")
    .addHelpText("after", EXAMPLES);
}

function addDefine(text: string, earlier: ReadonlyMap<string, string> = new Map()): Map<string, string> {
  const match = /^([^=]+)=(.+)$/s.exec(text);
  if (!match) throw new InvalidArgumentError("Write it as NAME=VALUE.");
  return new Map(earlier).set(match[1], match[2]);
}

function readPullback(text: string): CompileOptions["pullback"] {
  const match = /^([^:]+):(.+)$/.exec(text);
  if (!match) throw new InvalidArgumentError("Write it as FUNCTION:PARAMETER,PARAMETER.");
  return { name: match[1], by: match[2].split(",") };
}

function addInput(word: string, earlier: readonly string[] = []): string[] {
  return [...earlier, word];
}

/** Gives nothing where it has answered already, as for `--help`. */
export function readCommandLine(words: readonly string[]): Request | undefined {
  const runs = words[0] === "run";
  const command = runs ? describeRunCommand() : describeCommand();
  if (!parseWords(command, words.slice(Number(runs)))) return undefined;
  const [source] = command.args;
  const flags = command.opts<Flags>();
  const goal = chooseGoal(flags);
  const options: CompileOptions = {
    goal,
    alsoExplain: flags.explain && goal === "executable",
    library: flags.library,
    pullback: flags.pullback,
    mpi: flags.mpi,
    link: flags.link,
    machine: flags.target,
    level: flags.debug ? 0 : (Number(flags.O) as Level),
    debug: flags.debug,
    fp: flags.fp,
    warp: Number(flags.warp) as WarpWidth,
    defines: flags.D ?? new Map(),
    printAfter: flags.printAfter,
    verify: process.env.SCOUT_VERIFY === "1",
  };
  if (flags.target !== OWN_MACHINE && goal === "executable") checkForeign(flags, runs);
  if (runs)
    return { source, output: undefined, options, wordsBeforeSource: words.length - command.args.length };
  const output = chooseOutput(source, flags.output, options);
  return { source, output, options, fromStdin: flags.stdin, record: flags.record };
}

function checkForeign({ target, mpi }: Flags, runs: boolean): void {
  if (runs)
    throw new UsageError(
      `this machine is ${OWN_MACHINE}, so it cannot run a program for ${target}; leave out 'run', and copy the executable there`,
    );
  if (mpi)
    throw new UsageError(
      `--mpi links the MPI of the machine that compiles, so it cannot go with --target=${target}; run scoutc on such a machine`,
    );
}

function chooseGoal({ check, explain, emit, output, printAfter }: Flags): CompileOptions["goal"] {
  if (explain) return output === undefined || output === "-" ? "explain" : "executable";
  if (printAfter === undefined) return check ? "check" : (emit ?? "executable");
  if (emit && emit !== "ir")
    throw new UsageError(`--print-after shows IR, so it cannot go with --emit=${emit}`);
  return "ir";
}

function chooseOutput(
  source: string,
  named: string | undefined,
  { goal, library }: CompileOptions,
): string | undefined {
  if (named === "") throw new UsageError("-o needs a file name");
  if (goal !== "executable") return named === "-" ? undefined : named;
  if (library && named === "-") throw new UsageError("a library cannot go to stdout; give -o a folder");
  if (library) return named ?? `${libraryName(basename(source))}-library`;
  if (named === "-") throw new UsageError("an executable cannot go to stdout; give -o a file name");
  return named ?? /^(.+)\.scout$/i.exec(basename(source))?.[1] ?? "a.out";
}
