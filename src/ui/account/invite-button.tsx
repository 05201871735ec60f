import { Button, type ButtonProps } from "@mantine/core";
import { IconSend } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { announce, announceFailure } from "../common/messages.ts";
import { api, refreshData } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import { read, type Values } from "../data/values.ts";
import { t } from "../i18n/index.ts";
import { useWrite } from "../write/use-write.ts";

interface Props extends Pick<ButtonProps, "variant"> {
  readonly user: Values;
  onSent?(): void;
}

/** An inactive user gets no mail, and so has no button. */
export function InviteButton({ user, variant, onSent }: Props): ReactNode {
  const { sendsMail } = useApp();
  const email = String(read(user, "email"));
  const invite = useWrite({
    send: (id: string, { idempotencyKey }) => api.accounts.invite(id, { idempotencyKey }),
    onError: announceFailure,
    onSuccess: () => {
      announce(sendsMail ? t.mail.invited(email) : t.mail.invitedToOutbox(email));
      onSent?.();
      void refreshData();
    },
  });
  if (read(user, "active") === false) return null;
  return (
    <Button
      variant={variant}
      aria-label={t.mail.inviteNamed(email)}
      leftSection={<IconSend size={15} stroke={1.7} />}
      loading={invite.pending}
      onClick={() => invite.start(String(user.id))}
    >
      {t.mail.invite}
    </Button>
  );
}
