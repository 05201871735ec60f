import { Button, Checkbox, NativeSelect } from "@mantine/core";
import { IconInbox } from "@tabler/icons-react";
import { type ReactNode, useRef } from "react";
import { MAIL_CHOICES, type MailChoice } from "../../common/protocol/inbox.ts";
import { ToSignIn } from "../common/failure.tsx";
import { Loaded, LoadMore } from "../common/loaded.tsx";
import { announce, announceFailure } from "../common/messages.ts";
import { Notice } from "../common/notice.tsx";
import { Page } from "../common/page.tsx";
import { api } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import { useUrlState } from "../data/url.ts";
import { t } from "../i18n/index.ts";
import { useWrite } from "../write/use-write.ts";
import { InboxItems, useMarkRead } from "./items.tsx";
import { refreshInbox, useInboxSummary } from "./use-inbox.ts";
import { useInboxItems } from "./use-items.ts";

export function InboxPage(): ReactNode {
  return useApp().user ? <Inbox /> : <ToSignIn />;
}

function Inbox(): ReactNode {
  const [{ show }, change] = useUrlState();
  const unreadOnly = show === "unread";
  const items = useInboxItems(unreadOnly);
  const unread = useInboxSummary().data?.unread ?? 0;
  const filter = useRef<HTMLInputElement>(null);
  const keepFocus = (): void => filter.current?.focus({ preventScroll: true });
  const marking = useMarkRead(keepFocus);
  const newest = items.data?.[0];
  return (
    <Page
      title={t.inbox.title}
      tools={
        newest &&
        unread > 0 && (
          <Button
            variant="default"
            loading={marking.pending}
            onClick={() => marking.start({ through: newest.id })}
          >
            {t.inbox.markAll}
          </Button>
        )
      }
    >
      <div className="page-body narrow stack">
        <div className="row wrap inbox-tools">
          <Checkbox
            ref={filter}
            label={t.inbox.unreadOnly}
            checked={unreadOnly}
            onChange={() => change({ show: unreadOnly ? undefined : "unread" })}
          />
          <MailSetting />
        </div>
        <Loaded query={items}>
          {(loaded) =>
            loaded.length > 0 ? (
              <InboxItems items={loaded} onMarked={keepFocus} />
            ) : (
              <Notice icon={IconInbox} title={t.inbox.empty} text={t.inbox.emptyWhy} />
            )
          }
        </Loaded>
        <LoadMore query={items} label={t.history.older} />
      </div>
    </Page>
  );
}

function MailSetting(): ReactNode {
  const { sendsMail } = useApp();
  const stored = useInboxSummary().data?.mail;
  // The arrow keys can pass through several choices during one write, so the last is sent after it.
  const wanted = useRef<MailChoice>("never");
  const choosing = useWrite<MailChoice>({
    keyless: true,
    send: (mail) => api.call("chooseInboxMail", { body: { mail } }),
    onSuccess: refreshInbox,
    onError(error) {
      announceFailure(error);
      return refreshInbox();
    },
  });
  function choose(mail: MailChoice): void {
    wanted.current = mail;
    choosing.start(mail, {
      onSuccess: () => (wanted.current === mail ? announce(t.inbox.mailSaved) : choose(wanted.current)),
    });
  }
  return (
    <NativeSelect
      className="inbox-mail"
      label={t.inbox.mail}
      description={sendsMail ? undefined : t.inbox.noMail}
      disabled={stored === undefined}
      data={MAIL_CHOICES.map((value) => ({ value, label: t.inbox.mailChoices[value] }))}
      value={choosing.pending ? choosing.request : (stored ?? "never")}
      onChange={({ currentTarget }) => choose(currentTarget.value as MailChoice)}
    />
  );
}
