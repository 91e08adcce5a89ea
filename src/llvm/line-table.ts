/** For `--debug`: which source line each instruction comes from. */
import llvm from "llvm-bindings";
import { locate, type SourceFile, type Span } from "../diagnostics/span.ts";

const DWARF_C99 = 0x0c;
const DWARF_VERSION = 2;
const METADATA_VERSION = 3;
const WARN_ON_MISMATCH = 2;

export class LineTable {
  private readonly builder: llvm.DIBuilder;
  private readonly scopes = new Map<llvm.Function, Map<SourceFile, llvm.DILocalScope>>();

  constructor(
    private readonly context: llvm.LLVMContext,
    private readonly module: llvm.Module,
    firstFile: SourceFile,
  ) {
    this.builder = new llvm.DIBuilder(module);
    this.builder.createCompileUnit(DWARF_C99, this.file(firstFile), "scoutc", false, "", 0);
    // PTX allows no later version.
    module.addModuleFlag(WARN_ON_MISMATCH, "Dwarf Version", DWARF_VERSION);
    module.addModuleFlag(WARN_ON_MISMATCH, "Debug Info Version", METADATA_VERSION);
  }

  /** A function starts at its first location. */
  location(owner: llvm.Function, name: string, { file, start }: Span): llvm.DILocation {
    const { line, column } = locate(file, start);
    const scopes = this.scopes.get(owner) ?? new Map([[file, this.subprogram(owner, name, file, line)]]);
    this.scopes.set(owner, scopes);
    const scope =
      scopes.get(file) ??
      this.builder.createLexicalBlock(owner.getSubprogram(), this.file(file), line, column);
    scopes.set(file, scope);
    return llvm.DILocation.get(this.context, line, column, scope);
  }

  finish(): void {
    this.builder.finalize();
  }

  private file({ path }: SourceFile): llvm.DIFile {
    // A string of PTX cannot hold a quotation mark, even an escaped one.
    const isPtx = this.module.getTargetTriple().startsWith("nvptx");
    return this.builder.createFile(isPtx ? path.replaceAll('"', "'") : path, ".");
  }

  private subprogram(
    owner: llvm.Function,
    name: string,
    source: SourceFile,
    line: number,
  ): llvm.DILocalScope {
    const { builder } = this;
    const file = this.file(source);
    const type = builder.createSubroutineType(builder.getOrCreateTypeArray([]));
    const { SPFlagDefinition } = llvm.DISubprogram.DISPFlags;
    // Without a linkage name, compute-sanitizer finds neither the kernel nor its lines.
    const made = builder.createFunction(file, name, name, file, line, type, line, 0, SPFlagDefinition);
    owner.setSubprogram(made);
    return made;
  }
}
