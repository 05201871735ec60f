import type { Walk } from "../../storage/queries/searched-list.ts";

/** Reads a page of a search, and again by the index if walking the list has run out of time. */
export async function readSearched<Page>(
  mayWalk: boolean,
  read: (walk: Walk) => Promise<Page>,
): Promise<Page> {
  const walk: Walk = { isAllowed: mayWalk };
  try {
    return await read(walk);
  } catch (error) {
    // A failure with another cause will come again.
    if (!walk.giveUp) throw error;
    walk.giveUp();
    return read({ isAllowed: false });
  }
}
