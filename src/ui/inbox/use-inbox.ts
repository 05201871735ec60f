import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { InboxSummary } from "../../common/protocol/inbox.ts";
import { api, DATA, queryClient } from "../data/api.ts";
import { useApp } from "../data/app.ts";

export const INBOX = "inbox";

export function useInboxSummary(): UseQueryResult<InboxSummary> {
  return useQuery({
    queryKey: [DATA, INBOX],
    queryFn: () => api.call("inboxSummary"),
    enabled: useApp().user !== null,
  });
}

/** The summary, the lists of items, and what each record's page knows of them. */
export function refreshInbox(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: [DATA, INBOX] });
}
