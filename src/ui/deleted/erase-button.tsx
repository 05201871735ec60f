import { Button } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { ConfirmDialog } from "../common/confirm-dialog.tsx";
import { announce, messageOf } from "../common/messages.ts";
import { Callout } from "../common/notice.tsx";
import { refreshData } from "../data/api.ts";
import { t } from "../i18n/index.ts";
import { useWrite } from "../write/use-write.ts";

interface Props {
  /** Of the record or the user. */
  readonly name: string;
  readonly why: string;
  readonly erase: () => Promise<void>;
}

export function EraseButton({ name, why, erase }: Props): ReactNode {
  const [asking, setAsking] = useState(false);
  const erasure = useWrite({
    keyless: true,
    send: erase,
    onSuccess: () => {
      setAsking(false);
      announce(t.deleted.wasErased);
      return refreshData();
    },
    onError: () => void refreshData(),
  });

  function close(): void {
    setAsking(false);
    erasure.reset();
  }

  return (
    <>
      <Button variant="default" aria-label={`${t.deleted.erase}: ${name}`} onClick={() => setAsking(true)}>
        {t.deleted.erase}
      </Button>
      {asking && (
        <ConfirmDialog
          title={t.deleted.eraseTitle(name)}
          label={t.deleted.erase}
          destroys
          pending={erasure.pending}
          onConfirm={() => erasure.start()}
          onClose={close}
        >
          {erasure.error ? <Callout>{messageOf(erasure.error)}</Callout> : <p className="muted">{why}</p>}
        </ConfirmDialog>
      )}
    </>
  );
}
