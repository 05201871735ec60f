import type { InboxItem } from "../../common/protocol/inbox.ts";
import { api } from "../data/api.ts";
import { type Paged, usePaged } from "../data/queries.ts";
import { INBOX } from "./use-inbox.ts";

export function useInboxItems(unread: boolean): Paged<InboxItem> {
  return usePaged([INBOX, { unread }], (after, signal) =>
    api.call("listInbox", { query: { unread, after }, signal }),
  );
}
