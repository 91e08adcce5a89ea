/** Code with which a companion reaches the runtime's lists. src/runtime/abi/indexed.ts has their layouts. */
import type { Span } from "../../diagnostics/span.ts";
import {
  allOf,
  anyOf,
  binary,
  compare,
  convert,
  fromBits,
  int,
  long,
  position,
  set,
  toBits,
  variable,
} from "../../ir/build.ts";
import type { Code } from "../../ir/code.ts";
import * as abi from "../../ir/indexed.ts";
import { MAX_CELLS_PER_AXIS, type Element, type Expression, type Plane, type Variable } from "../../ir/ir.ts";
import type { ScalarType } from "../../numeric/scalar.ts";
import { SPREADER } from "../scatters/slots.ts";

const SETTING = abi.ScoutListSettings.offsets;
const BOX = abi.ScoutHeldBox.offsets;
const TALLY = abi.ScoutTally.offsets;
const ANSWER = abi.ScoutAnswer.offsets;
const UPDATE = abi.ScoutUpdate.offsets;

/** Memory of the runtime's, whose size no kernel asks for. */
export function providedPlane(name: string, type: ScalarType, rank = 1): Plane {
  const grid = { name, size: Array.from({ length: rank }, () => int(MAX_CELLS_PER_AXIS)) };
  return { kind: "plane", name, type, layers: 1, grid, stagger: grid.size.map(() => false) };
}

export function elementAt(plane: Plane, ...indices: Expression[]): Element {
  return { kind: "element", plane, layer: int(0), indices };
}

const [SETTINGS, TALLIES, REQUESTS, UPDATES, ANSWERS] = [
  "settings",
  "tally",
  "requests",
  "updates",
  "answers",
].map((name) => providedPlane(name, "long"));

export const LISTS: ReadonlyMap<Plane, number> = new Map([
  [SETTINGS, abi.SCOUT_SETTINGS_LIST],
  [TALLIES, abi.SCOUT_TALLY_LIST],
  [REQUESTS, abi.SCOUT_REQUEST_LIST],
  [UPDATES, abi.SCOUT_UPDATE_LIST],
  [ANSWERS, abi.SCOUT_ANSWER_LIST],
]);

/** For one companion, whose body must start with `opening`. */
export class Lists {
  private readonly settings = new Map<number, Expression>();

  constructor(
    private readonly opening: Code,
    private readonly indexed: readonly Plane[],
    private readonly span: Span,
  ) {}

  /** Whether the rank has the element in place. */
  isHeld({ plane, indices }: Element): Expression {
    const bound = (side: number, axis: number): Expression => convert("int", this.ofBox(plane, side + axis));
    return allOf(
      indices.flatMap((index, axis) => [
        compare(">=", index, bound(BOX.low, axis)),
        compare("<", index, bound(BOX.high, axis)),
      ]),
    );
  }

  keyOf(code: Code, { plane, layer, indices: [x, ...others] }: Element): Expression {
    const along = (index: Expression, stride: number): Expression =>
      binary("*", convert("long", index), this.ofBox(plane, BOX.strides + stride));
    const offset = [...others.map(along), ...(plane.layers > 1 ? [along(layer, 2)] : [])].reduce(
      (sum, term) => binary("+", sum, term),
      convert("long", x),
    );
    const first = long(this.indexed.indexOf(plane) + 1);
    return code.bind(binary("+", binary("*", offset, long(abi.SCOUT_KEYS_PER_OFFSET)), first), "key");
  }

  /** Sets `target` to the answer for a key, or to zero. Gives whether there was none. */
  lookUp(code: Code, key: Expression, target: Variable, type: ScalarType): Expression {
    const [slot, holder] = [variable("slot", "long"), variable("holder", "long")];
    const wordAt = (word: number): Element => this.wordOf(ANSWERS, slot, ANSWER.words, word);
    const spread = binary(">>", binary("*", key, SPREADER), long(abi.SCOUT_KEY_SPREADER_SHIFT));
    const moveTo = (next: Expression): void =>
      code.add(set(slot, binary("&", next, this.setting(SETTING.slotMask))));
    moveTo(spread);
    code.loop(this.span, (label) => {
      code.add({ kind: "load", target: holder, from: wordAt(ANSWER.key) });
      code.when(anyOf([compare("==", holder, key), compare("==", holder, long(0))]), () => code.leave(label));
      moveTo(binary("+", slot, long(1)));
    });
    code.add(set(target, fromBits(type, code.load("bits", wordAt(ANSWER.bits)))));
    return compare("==", holder, long(0));
  }

  request(code: Code, key: Expression): void {
    this.append(code, REQUESTS, TALLY.requests, [key]);
  }

  /** `rank` is that of the kernel's grid, if the order of its cells matters. */
  update(code: Code, key: Expression, value: Expression, rank: number): void {
    const cell = Array.from({ length: rank }, (_, axis) => axis).reduceRight<Expression>(
      (outer, axis) =>
        binary(
          "+",
          binary("*", outer, this.setting(SETTING.extents + axis)),
          convert("long", position(axis)),
        ),
      long(0),
    );
    const words: Expression[] = [];
    [words[UPDATE.key], words[UPDATE.bits], words[UPDATE.cell]] = [key, toBits(value), cell];
    this.append(code, UPDATES, TALLY.updates, words);
  }

  note(code: Code, what: "guessed" | "failed"): void {
    code.add({ kind: "store", to: elementAt(TALLIES, int(TALLY[what])), value: long(1) });
  }

  private append(code: Code, list: Plane, count: number, words: readonly Expression[]): void {
    const old = variable("entry", "long");
    code.add({ kind: "store", to: elementAt(TALLIES, int(count)), value: long(1), atomic: "+", old });
    code.when(compare("<", old, this.setting(SETTING.mostEntries)), () =>
      words.forEach((value, n) =>
        code.add({ kind: "store", to: this.wordOf(list, old, words.length, n), value }),
      ),
    );
  }

  private wordOf(list: Plane, entry: Expression, words: number, word: number): Element {
    return elementAt(list, convert("int", binary("+", binary("*", entry, long(words)), long(word))));
  }

  private ofBox(plane: Plane, word: number): Expression {
    return this.setting(SETTING.words + this.indexed.indexOf(plane) * BOX.words + word);
  }

  private setting(word: number): Expression {
    if (!this.settings.has(word))
      this.settings.set(word, this.opening.load("setting", elementAt(SETTINGS, int(word))));
    return this.settings.get(word)!;
  }
}
