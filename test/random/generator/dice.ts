/** A weight and what is chosen with it. A weight of 0 or `false` rules the choice out. */
export type Choice<T> = readonly [weight: number | false, make: () => T];

/** The choices that follow from one seed. */
export class Dice {
  constructor(private state: number) {}

  /** In [0, 1). */
  fraction(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    const mixed = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    const remixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((remixed ^ (remixed >>> 16)) >>> 0) / 2 ** 32;
  }

  /** Both ends are included. */
  between(low: number, high: number): number {
    return low + Math.floor(this.fraction() * (high - low + 1));
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)];
  }

  choose<T>(...choices: readonly Choice<T>[]): T {
    let left = this.fraction() * choices.reduce((total, [weight]) => total + Number(weight), 0);
    return choices.find(([weight]) => (left -= Number(weight)) < 0)![1]();
  }
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}
