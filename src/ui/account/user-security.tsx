import { Button } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { Dialog } from "../common/dialog.tsx";
import { announce } from "../common/messages.ts";
import { api, refreshData } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";
import { announceAndRefresh } from "../write/keyless.ts";
import { useWrite } from "../write/use-write.ts";
import { useSecurity } from "./use-security.ts";

/** What an Admin can do for someone who is locked out. */
export function UserSecurity({ userId, name }: { userId: string; name: string }): ReactNode {
  const { user } = useApp();
  const { data } = useSecurity(userId);
  if (!data || userId === user?.id) return null;
  return (
    <>
      {data.secondFactor && (
        <RecoveryAction
          label={t.factor.reset}
          why={t.factor.resetWhy(name)}
          done={t.factor.wasReset}
          send={() => api.security.resetSecondFactor(userId)}
        />
      )}
      {data.singleSignOn && (
        <RecoveryAction
          label={t.sso.unlink}
          why={t.sso.unlinkWhy(name)}
          done={t.sso.unlinked}
          send={() => api.security.unlinkSso(userId)}
        />
      )}
    </>
  );
}

function RecoveryAction(props: {
  label: string;
  why: string;
  done: string;
  send: () => Promise<void>;
}): ReactNode {
  const [asking, setAsking] = useState(false);
  const request = useWrite({
    keyless: true,
    send: props.send,
    onError: announceAndRefresh,
    onSuccess: () => {
      announce(props.done);
      return refreshData();
    },
  });
  return (
    <>
      <Button variant="default" onClick={() => setAsking(true)}>
        {props.label}
      </Button>
      {asking && (
        <Dialog title={props.label} onClose={() => setAsking(false)}>
          <div className="stack">
            <p>{props.why}</p>
            <div className="row">
              <Button variant="default" ml="auto" onClick={() => setAsking(false)}>
                {t.common.cancel}
              </Button>
              <Button loading={request.pending} onClick={() => request.start()}>
                {props.label}
              </Button>
            </div>
          </div>
        </Dialog>
      )}
    </>
  );
}
