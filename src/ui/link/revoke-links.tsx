import type { ReactNode } from "react";
import { ConfirmDialog } from "../common/confirm-dialog.tsx";
import { announce, messageOf } from "../common/messages.ts";
import { Callout } from "../common/notice.tsx";
import { api } from "../data/api.ts";
import { useWrite } from "../write/use-write.ts";
import { linkText } from "./messages.ts";

export function RevokeLinks({
  entity,
  id,
  onClose,
}: {
  entity: string;
  id: string;
  onClose(): void;
}): ReactNode {
  const text = linkText();
  const revocation = useWrite({
    keyless: true,
    send: (_: null) => api.call("revokeLinks", { params: { entity, id } }),
    onSuccess() {
      announce(text.revoked);
      onClose();
    },
  });
  return (
    <ConfirmDialog
      title={text.revoke}
      label={text.revoke}
      destroys
      pending={revocation.pending}
      onConfirm={() => revocation.start(null)}
      onClose={onClose}
    >
      {revocation.error ? (
        <Callout>{messageOf(revocation.error)}</Callout>
      ) : (
        <p className="muted">{text.revokeWhy}</p>
      )}
    </ConfirmDialog>
  );
}
