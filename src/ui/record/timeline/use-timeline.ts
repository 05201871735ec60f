import type { Comment } from "../../../common/protocol/collaboration.ts";
import type { Job } from "../../../common/protocol/jobs.ts";
import type { HistoryEntry } from "../../../common/protocol/records.ts";
import { announceFailure } from "../../common/messages.ts";
import { api } from "../../data/api.ts";
import { type Paged, usePaged } from "../../data/queries.ts";
import { merge } from "./merge.ts";

export type TimelineItem = { readonly key: string; readonly at: string } & (
  | { readonly kind: "change"; readonly entry: HistoryEntry }
  | { readonly kind: "call"; readonly job: Job }
  | { readonly kind: "comment"; readonly comment: Comment }
);

export interface Timeline {
  readonly data: readonly TimelineItem[] | undefined;
  readonly error: Error | null;
  readonly hasOlder: boolean;
  readonly loadingOlder: boolean;
  refetch(): void;
  loadOlder(): void;
}

export function useTimeline(
  entity: string,
  id: string,
  history: Paged<HistoryEntry>,
  jobs: readonly Job[],
): Timeline {
  const comments = usePaged(["comments", entity, id], (after) =>
    api.collaboration.comments(entity, id, after),
  );

  const paged = [history, comments];
  const changes = history.data?.map(
    // Entries have no id, and one write can give several at one instant.
    (entry, index, all): TimelineItem => ({
      kind: "change",
      key: `${entry.at} ${all.length - index}`,
      at: entry.at,
      entry,
    }),
  );
  const commentItems = comments.data?.map(
    (comment): TimelineItem => ({ kind: "comment", key: comment.id, at: comment.at, comment }),
  );
  const calls = jobs
    .filter(({ kind }) => kind === "call")
    .map((job): TimelineItem => ({ kind: "call", key: `call ${job.id}`, at: job.since, job }));
  return {
    data:
      changes &&
      commentItems &&
      merge([
        { items: commentItems, hasOlder: comments.hasNextPage },
        { items: calls, hasOlder: false },
        { items: changes, hasOlder: history.hasNextPage },
      ]),
    error: history.error ?? comments.error,
    hasOlder: paged.some((query) => query.hasNextPage),
    loadingOlder: paged.some((query) => query.isFetchingNextPage),
    refetch: () => {
      for (const query of paged) void query.refetch();
    },
    loadOlder: () => {
      for (const query of paged)
        if (query.hasNextPage) query.fetchNextPage({ throwOnError: true }).catch(announceFailure);
    },
  };
}
