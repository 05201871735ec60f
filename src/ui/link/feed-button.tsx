import { Button } from "@mantine/core";
import { IconCalendarShare } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { NewFeed } from "../../common/protocol/links.ts";
import { Dialog } from "../common/dialog.tsx";
import { Secret } from "../common/secret.tsx";
import { api, DATA, refreshData } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import { announceAndRefresh } from "../write/keyless.ts";
import { useWrite } from "../write/use-write.ts";
import { linkText } from "./messages.ts";

/** Offers a signed-in user the calendar screen as a feed. */
export function FeedButton({ screen }: { screen: string }): ReactNode {
  const [open, setOpen] = useState(false);
  if (!useApp().user) return null;
  return (
    <>
      <Button
        variant="default"
        leftSection={<IconCalendarShare size={15} stroke={1.7} aria-hidden />}
        onClick={() => setOpen(true)}
      >
        {linkText().subscribe}
      </Button>
      {open && <FeedDialog screen={screen} onClose={() => setOpen(false)} />}
    </>
  );
}

function FeedDialog({ screen, onClose }: { screen: string; onClose(): void }): ReactNode {
  const text = linkText();
  const { formats } = useApp();
  const [fresh, setFresh] = useState<NewFeed | null>(null);
  const feeds = useQuery({ queryKey: [DATA, "feeds"], queryFn: () => api.call("listFeeds") });
  const making = useWrite({
    keyless: true,
    send: (_: null) => api.call("createFeed", { body: { screen } }),
    onSuccess(feed) {
      setFresh(feed);
      return refreshData();
    },
    onError: announceAndRefresh,
  });
  const revocation = useWrite({
    keyless: true,
    send: (id: string) => api.call("revokeFeed", { params: { id } }),
    onSuccess(_, id) {
      if (id === fresh?.id) setFresh(null);
      return refreshData();
    },
    onError: announceAndRefresh,
  });
  return (
    <Dialog title={text.subscribeTitle} onClose={onClose}>
      <div className="stack">
        <p className="muted">{text.subscribeWhy}</p>
        {fresh ? (
          <Secret label={text.address} help={text.addressHelp} value={fresh.url} />
        ) : (
          <div>
            <Button loading={making.pending} onClick={() => making.start(null)}>
              {text.make}
            </Button>
          </div>
        )}
        {feeds.data?.items
          .filter((feed) => feed.screen === screen)
          .map(({ id, created_at }) => (
            <div key={id} className="row">
              <span id={id}>{text.made(formats.instant(created_at))}</span>
              <Button
                variant="default"
                className="push"
                aria-describedby={id}
                onClick={() => revocation.start(id)}
              >
                {text.revokeFeed}
              </Button>
            </div>
          ))}
      </div>
    </Dialog>
  );
}
