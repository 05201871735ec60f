import { Button } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { BrowserSession } from "../../common/protocol/accounts.ts";
import { Loaded } from "../common/loaded.tsx";
import { api, DATA, refreshData } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";
import { announceAndRefresh } from "../write/keyless.ts";
import { useWrite } from "../write/use-write.ts";

const REFRESHING = { onSuccess: refreshData, onError: announceAndRefresh };

export function SignIns(): ReactNode {
  const sessions = useQuery({ queryKey: [DATA, "sessions"], queryFn: () => api.security.sessions() });
  const endOthers = useWrite({ keyless: true, send: () => api.security.endOtherSessions(), ...REFRESHING });
  return (
    <section className="card settings stack" aria-label={t.sessions.title}>
      <div>
        <h2>{t.sessions.title}</h2>
        <p className="muted">{t.sessions.why}</p>
      </div>
      <Loaded query={sessions}>
        {({ items }) => (
          <>
            <ul className="plain-list">
              {items.map((session) => (
                <SessionRow key={session.id} session={session} />
              ))}
            </ul>
            {items.length > 2 && (
              <div>
                <Button variant="default" onClick={() => endOthers.start()}>
                  {t.sessions.endOthers}
                </Button>
              </div>
            )}
          </>
        )}
      </Loaded>
    </section>
  );
}

function SessionRow({ session }: { session: BrowserSession }): ReactNode {
  const when = useApp().formats.instant(session.createdAt);
  const browser = t.sessions.browser(session.browser, session.system);
  const end = useWrite({ keyless: true, send: () => api.security.endSession(session.id), ...REFRESHING });
  return (
    <li className="row token">
      <div>
        <p>{browser}</p>
        <p className="muted small">{t.sessions.since(when)}</p>
      </div>
      {session.current ? (
        <strong className="small push this-browser">{t.sessions.current}</strong>
      ) : (
        <Button
          variant="default"
          flex="none"
          ml="auto"
          aria-label={t.sessions.endNamed(browser, when)}
          onClick={() => end.start()}
        >
          {t.sessions.end}
        </Button>
      )}
    </li>
  );
}
