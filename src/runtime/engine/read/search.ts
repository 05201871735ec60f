import type { SearchedList, Walk } from "../../storage/queries/searched-list.ts";

/** Reads a page of a search, and again by the index if walking the list has run out of time. */
export async function readSearched<Page>(
  list: SearchedList,
  words: readonly string[],
  mayWalk: boolean,
  read: (walk: Walk) => Promise<Page>,
): Promise<Page> {
  const walk: Walk = { isAllowed: mayWalk, hasBegun: false };
  try {
    return await read(walk);
  } catch (error) {
    // A failure with another cause will come again.
    if (!walk.hasBegun) throw error;
    list.stopWalking(words);
    return read({ isAllowed: false, hasBegun: false });
  }
}
