import { Button } from "@mantine/core";
import { useDocumentVisibility } from "@mantine/hooks";
import { IconBell, IconBellFilled } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { announce, announceFailure } from "../common/messages.ts";
import { api, DATA } from "../data/api.ts";
import { t } from "../i18n/index.ts";
import { useWrite } from "../write/use-write.ts";
import { INBOX, refreshInbox } from "./use-inbox.ts";
import "./inbox.css";

/** Follows or leaves the record. While it is in view, the record's items are marked as read. */
export function FollowButton({ entity, id }: { entity: string; id: string }): ReactNode {
  const params = { entity, id };
  const { data } = useQuery({
    queryKey: [DATA, INBOX, entity, id],
    queryFn: () => api.call("following", { params }),
  });
  useMarkReadInView(id, data?.newestUnread);
  const choosing = useWrite<boolean>({
    keyless: true,
    send: (follows) => (follows ? api.call("follow", { params }) : api.call("unfollow", { params })),
    onSuccess(_, follows) {
      announce(follows ? t.inbox.followed : t.inbox.left);
      return refreshInbox();
    },
    onError: announceFailure,
  });
  if (!data) return null;
  const label = data.following ? t.inbox.unfollow : t.inbox.follow;
  const Bell = data.following ? IconBellFilled : IconBell;
  return (
    <Button
      variant="default"
      className="push unprinted follow"
      aria-label={label}
      leftSection={<Bell size={15} stroke={1.7} />}
      onClick={() => choosing.start(!data.following)}
    >
      {label}
    </Button>
  );
}

function useMarkReadInView(record: string, through: string | null | undefined): void {
  const visible = useDocumentVisibility() === "visible";
  useEffect(() => {
    if (!visible || !through) return;
    // After a failure the items stay unread, and the next visit tries again.
    api.call("markInboxRead", { body: { record, through } }).then(refreshInbox, () => undefined);
  }, [record, through, visible]);
}
