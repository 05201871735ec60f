import { StoreUnavailable, UnusableStore } from "../../storage/files/store.ts";

/** A command would otherwise report the file store's failure as a busy database. */
export function blameStore(error: unknown): never {
  if (!(error instanceof StoreUnavailable)) throw error;
  throw new UnusableStore(`The file store failed, so nothing was kept. ${error.message}`, { cause: error });
}
