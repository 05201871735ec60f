import { Button } from "@mantine/core";
import { IconKey } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Dialog } from "../common/dialog.tsx";
import { announceFailure } from "../common/messages.ts";
import { Secret } from "../common/secret.tsx";
import { api } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";
import { useWrite } from "../write/use-write.ts";

export function PasswordLinkButton({ userId, name }: { userId: string; name: string }): ReactNode {
  const { formats } = useApp();
  const link = useWrite({
    keyless: true,
    send: () => api.accounts.passwordLink(userId),
    onError: announceFailure,
  });
  return (
    <>
      <Button variant="default" leftSection={<IconKey size={15} />} onClick={() => link.start()}>
        {t.account.passwordLink}
      </Button>
      {link.reply && (
        <Dialog title={name} onClose={link.reset}>
          <Secret
            label={t.account.passwordLink}
            help={t.account.passwordLinkWhy(formats.instant(link.reply.expiresAt))}
            value={window.location.origin + link.reply.path}
          />
        </Dialog>
      )}
    </>
  );
}
