import { Button } from "@mantine/core";
import { IconMail } from "@tabler/icons-react";
import { Link, Navigate, useRouter } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { PasswordResetRequest, SignUpRequest } from "../../common/protocol/accounts.ts";
import { Callout } from "../common/notice.tsx";
import { api } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import { paths } from "../data/paths.ts";
import { useUrlState } from "../data/url.ts";
import { t } from "../i18n/index.ts";
import { useWrite } from "../write/use-write.ts";
import { Outcome } from "./outcome.tsx";
import { SignInLayout } from "./sign-in-layout.tsx";
import { SimpleForm } from "./simple-form.tsx";

export function ResetPage(): ReactNode {
  const { signIn } = useApp();
  const [{ next }] = useUrlState();
  const request = useWrite({
    keyless: true,
    send: (body: PasswordResetRequest) =>
      api.accounts.resetPassword({ ...body, next }).then(() => body.email),
  });
  if (!signIn.passwords) return <Navigate to={paths.signIn} replace />;
  if (request.reply) return <Sent text={t.mail.resetSent(request.reply)} />;
  return (
    <MailForm title={t.mail.resetTitle} text={t.mail.resetWhy}>
      <SimpleForm
        request={request}
        submit={t.mail.sendLink}
        fields={[{ name: "email", label: t.signIn.email, type: "email", autoComplete: "username" }]}
      />
    </MailForm>
  );
}

export function SignUpPage(): ReactNode {
  const app = useApp();
  const { history } = useRouter();
  const [{ next }] = useUrlState();
  const skipsMail = app.demoAccounts !== null && !app.sendsMail;
  const request = useWrite({
    keyless: true,
    async send(body: SignUpRequest) {
      if (skipsMail) history.push((await api.accounts.signUpToDemo({ ...body, next })).path);
      else await api.accounts.signUp({ ...body, next });
      return body.email;
    },
  });
  if (!app.signUp || app.user) return <Navigate to={paths.signIn} search={{ next }} replace />;
  if (request.reply && !skipsMail) return <Sent text={t.mail.signUpSent(request.reply)} />;
  return (
    <MailForm title={t.mail.signUpTo(app.name)} text={t.mail.signUpWhy} skipsMail={skipsMail}>
      <SimpleForm
        request={request}
        submit={t.mail.signUp}
        fields={[
          { name: "name", label: t.account.name, autoComplete: "name" },
          { name: "email", label: t.signIn.email, type: "email", autoComplete: "username" },
        ]}
      />
    </MailForm>
  );
}

function MailForm({
  title,
  text,
  skipsMail = false,
  children,
}: {
  title: string;
  text: string;
  /** Whether the link opens at once, as in a demo. */
  skipsMail?: boolean;
  children: ReactNode;
}): ReactNode {
  const { sendsMail } = useApp();
  const [{ next }] = useUrlState();
  return (
    <SignInLayout title={title} text={skipsMail ? undefined : text}>
      {!sendsMail && !skipsMail && <Callout tone="blue">{t.mail.noMail}</Callout>}
      {children}
      <p className="entrance-links">
        <Link to={paths.signIn} search={{ next }} className="link">
          {t.mail.back}
        </Link>
      </p>
    </SignInLayout>
  );
}

function Sent({ text }: { text: string }): ReactNode {
  const { sendsMail } = useApp();
  return (
    <main className="entrance">
      <div className="card entrance-card">
        <Outcome
          icon={IconMail}
          title={sendsMail ? t.mail.check : t.mail.askAdmin}
          text={sendsMail ? text : t.mail.noMail}
        >
          <Button variant="default" component={Link} to={paths.signIn}>
            {t.mail.back}
          </Button>
        </Outcome>
      </div>
    </main>
  );
}
