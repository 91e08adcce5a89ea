/** Scout's names, made fit for other languages. */

export function words(text: string): ReadonlySet<string> {
  return new Set(text.trim().split(/\s+/));
}

export const PYTHON_KEYWORDS = words(`
  False None True and as assert async await break class continue def del elif else except finally for from global
  if import in is lambda nonlocal not or pass raise return try while with yield __debug__`);

/** From a source file's name without its folder. It is an identifier in C and Python, and none of the runtime's. */
export function libraryName(fileName: string): string {
  const name = fileName.replace(/\.scout$/i, "").replace(/\W/g, "_");
  if (/^(\d|scout(_|$)|$)/i.test(name)) return `_${name}`;
  return PYTHON_KEYWORDS.has(name) ? `${name}_` : name;
}

/** A name that is reserved or repeated gets underscores after it. The others stay as they are. */
export function avoiding(reserved: ReadonlySet<string>, wanted: readonly string[]): string[] {
  const taken = new Set([...reserved, ...wanted]);
  const used = new Set(reserved);
  return wanted.map((name) => {
    if (used.has(name)) while (taken.has(name)) name += "_";
    taken.add(name);
    used.add(name);
    return name;
  });
}

/** The names that a file of support code keeps to itself, which start with an underscore. */
export function privateNames(code: string): string[] {
  return code.match(/\b_\w+/g) ?? [];
}
