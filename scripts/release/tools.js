// Copies Node.js, LLVM's tools and a C compiler into a release. A wheel cannot hold links, so there are none.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { filesUnder, ROOT } from "../cache.js";
import { runQuietly } from "../commands.js";
import { HOST } from "../setup/machine.js";
import { isElf, neededLibraries } from "./elf.js";
import { keepOnlyEnglish } from "./icu.js";
import { copy, GCC_VERSION, gnu, PREFIX, TRIPLE } from "./toolchain.js";

const PROGRAMS = ["node", "opt", "llc", "llvm-link", "llvm-ar", "llvm-objcopy"];
const GNU_PROGRAMS = ["gcc", "as", "ld"];

const GCC = join("gcc", TRIPLE, GCC_VERSION);
const GCC_FILES = ["crtbeginS.o", "crtendS.o", "libgcc.a", "libgcc_eh.a"];

const SYSROOT = join(TRIPLE, "sysroot");
const GLIBC_FILES = ["Scrt1.o", "crti.o", "crtn.o", "libc_nonshared.a"];

/** What each `-l` of the C library stands for. */
const GLIBC_LIBRARIES = {
  c: ["libc.so.6", "libc_nonshared.a", `AS_NEEDED(${HOST.loader})`],
  m: ["libm.so.6"],
  dl: ["libdl.so.2"],
  pthread: ["libpthread.so.0"],
  rt: ["librt.so.1"],
  util: ["libutil.so.1"],
};

/** @param {string} folder which gets `bin`, `lib`, `libexec` and `sysroot` */
export async function copyTools(folder) {
  for (const name of PROGRAMS) copy(join("bin", name), join(folder, "bin", name));
  for (const name of GNU_PROGRAMS) copy(relative(PREFIX, gnu(name)), join(folder, "bin", name));
  copyLibrariesOf(filesUnder(join(folder, "bin"), /./), folder);
  const cc = readFileSync(join(ROOT, "scripts/release/cc"), "utf8").replaceAll("@PROCESSOR@", HOST.processor);
  writeFileSync(join(folder, "bin/cc"), cc, { mode: 0o755 });
  copyGcc(folder);
  copyGlibc(join(folder, "sysroot/usr"));
  await keepOnlyEnglish(filesUnder(join(folder, "lib"), /^libicudata/)[0]);
  const files = filesUnder(folder, /./);
  await runQuietly([gnu("strip"), "--strip-debug", ...files.filter((file) => /\.[ao]$/.test(file))]);
  await runQuietly([gnu("strip"), ...files.filter((file) => !file.endsWith(".o") && isElf(file))]);
}

/** All but glibc's, which the prefix does not have. @param {string[]} programs @param {string} folder */
function copyLibrariesOf(programs, folder) {
  for (const name of programs.flatMap(neededLibraries)) {
    const path = join("lib", name);
    if (!existsSync(join(PREFIX, path)) || existsSync(join(folder, path))) continue;
    copy(path, join(folder, path));
    copyLibrariesOf([join(folder, path)], folder);
  }
}

/** @param {string} folder */
function copyGcc(folder) {
  for (const path of [join("libexec", GCC, "cc1"), ...GCC_FILES.map((name) => join("lib", GCC, name))])
    copy(path, join(folder, path));
  for (const name of ["include", "include-fixed"])
    copyHeaders(join("lib", GCC, name), join(folder, "lib", GCC, name));
}

/** @param {string} folder */
function copyGlibc(folder) {
  copyHeaders(join(SYSROOT, "usr/include"), join(folder, "include"));
  for (const name of GLIBC_FILES) copy(join(SYSROOT, "usr/lib64", name), join(folder, "lib", name));
  for (const [library, members] of Object.entries(GLIBC_LIBRARIES)) {
    for (const name of members.join(" ").match(/[\w-]+\.so\.\d/g) ?? [])
      copy(join(SYSROOT, "lib64", name), join(folder, "lib", name));
    writeFileSync(join(folder, "lib", `lib${library}.so`), `GROUP(${members.join(" ")})\n`);
  }
}

/** @param {string} source from the prefix @param {string} target */
function copyHeaders(source, target) {
  const from = join(PREFIX, source);
  for (const file of filesUnder(from, /\.(h|def)$/)) {
    const path = relative(from, file);
    if (!path.startsWith("c++/")) copy(join(source, path), join(target, path));
  }
}
