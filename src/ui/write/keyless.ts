import { announceFailure } from "../common/messages.ts";
import { refreshData } from "../data/api.ts";

/** For a write that takes no key. Only its reply may have been lost, so the page shows afresh what is stored. */
export function announceAndRefresh(error: Error): void {
  announceFailure(error);
  void refreshData();
}
