import { createHash } from "node:crypto";

/** Choices that the seed fixes. */
export class Random {
  readonly #seed: string;
  #drawn = 0;

  constructor(seed: string) {
    this.#seed = seed;
  }

  below(limit: number): number {
    return (
      createHash("sha256")
        .update(`${this.#seed} ${this.#drawn++}`)
        .digest()
        .readUInt32BE() % limit
    );
  }

  pick<Item>(items: readonly Item[]): Item {
    const item = items[this.below(items.length)];
    if (item === undefined) throw new Error("There is nothing to pick from");
    return item;
  }
}
