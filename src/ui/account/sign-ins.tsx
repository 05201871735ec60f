import { Button } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { BrowserSession } from "../../protocol/accounts.ts";
import { Loaded } from "../common/loaded.tsx";
import { announceFailure } from "../common/messages.ts";
import { api, DATA, refreshData } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import { words } from "../words/index.ts";

const AFTERWARDS = { onSuccess: refreshData, onError: announceFailure };

export function SignIns(): ReactNode {
  const sessions = useQuery({ queryKey: [DATA, "sessions"], queryFn: () => api.security.sessions() });
  const endOthers = useMutation({ mutationFn: () => api.security.endOtherSessions(), ...AFTERWARDS });
  return (
    <section className="card settings stack" aria-label={words.sessions.title}>
      <div>
        <h2>{words.sessions.title}</h2>
        <p className="muted">{words.sessions.why}</p>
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
                <Button variant="default" onClick={() => endOthers.mutate()}>
                  {words.sessions.endOthers}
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
  const browser = words.sessions.browser(session.browser, session.system);
  const end = useMutation({ mutationFn: () => api.security.endSession(session.id), ...AFTERWARDS });
  return (
    <li className="row token">
      <div>
        <p>{browser}</p>
        <p className="muted small">{words.sessions.since(when)}</p>
      </div>
      {session.current ? (
        <strong className="small push this-browser">{words.sessions.current}</strong>
      ) : (
        <Button
          variant="default"
          flex="none"
          ml="auto"
          aria-label={words.sessions.endNamed(browser, when)}
          onClick={() => end.mutate()}
        >
          {words.sessions.end}
        </Button>
      )}
    </li>
  );
}
