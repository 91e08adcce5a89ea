/** The documentation of something that the language provides. */
import type { NameKind } from "../answers.ts";

export interface BuiltIn {
  readonly name: string;
  readonly kind: NameKind;
  /**
   * How it is written. A parameter that ends in `…` stands for any number of arguments. Completion offers border rules
   * for one named `rule`, and axes for one named `axis`.
   */
  readonly forms: readonly string[];
  readonly documentation: string;
}

export type Catalogue = ReadonlyMap<string, BuiltIn>;

export function catalogue(entries: readonly BuiltIn[]): Catalogue {
  return new Map(entries.map((entry) => [entry.name, entry]));
}
