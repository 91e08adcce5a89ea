/** Plurals and lists, for messages and for `--explain`. */

export function counted(count: number, singular: string, plural = `${singular}s`): string {
  return `${count} ${count === 1 ? singular : plural}`;
}

/** "a, b and c", each once. */
export function listed(items: readonly (string | number)[]): string {
  const distinct = [...new Set(items)];
  return distinct.length > 1 ? `${distinct.slice(0, -1).join(", ")} and ${distinct.at(-1)}` : distinct.join();
}
