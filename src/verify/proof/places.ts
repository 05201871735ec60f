import type { Term } from "../smt/terms.ts";
import type { Loop, Progress, Write } from "../symbolic/write.ts";
import type { Block } from "./blocks.ts";

/** A point in a block: in its write, or in a round of one of its loops, at any depth. */
export interface Place {
  readonly block: Block;
  /** Each write on the way there, and how far it had come. */
  readonly path: readonly [Step, ...Step[]];
}

export interface Step extends Progress {
  readonly write: Write;
  /** The loop that it is a round of. */
  readonly loop: Loop | null;
}

/** The block's write, and every round within it, each at its end. */
export function placesIn(block: Block): Place[] {
  const places: Place[] = [{ block, path: [{ ...block.write.progress, write: block.write, loop: null }] }];
  for (const place of places) {
    for (const loop of writeAt(place).loops) {
      const { path } = backTo(place, loop);
      places.push(
        ...loop.rounds.map(
          (write): Place => ({ block, path: [...path, { ...write.progress, write, loop }] }),
        ),
      );
    }
  }
  return places;
}

export function writeAt({ path }: Place): Write {
  return (path.at(-1) as Step).write;
}

/** An earlier point of the same write or round. */
export function backTo({ block, path }: Place, { requirements, loops }: Progress): Place {
  const [first, ...rest] = path.with(-1, { ...(path.at(-1) as Step), requirements, loops });
  return { block, path: [first as Step, ...rest] };
}

/** That a write gets to this place, whether or not it is refused later. */
export function isReached({ block, path }: Place): Term {
  return block.write.context.terms.and(
    ...path.flatMap(({ write, requirements }) => [
      ...write.definitions,
      ...write.requirements.slice(0, requirements),
    ]),
  );
}
