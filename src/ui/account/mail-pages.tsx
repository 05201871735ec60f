import { Button } from "@mantine/core";
import { IconMail } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { Link, Navigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { PasswordResetRequest, SignUpRequest } from "../../protocol/accounts.ts";
import { Callout } from "../common/notice.tsx";
import { api } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import { paths } from "../data/paths.ts";
import { words } from "../words/index.ts";
import { Entrance } from "./entrance.tsx";
import { Outcome } from "./outcome.tsx";
import { SimpleForm } from "./simple-form.tsx";

export function ResetPage(): ReactNode {
  const { signIn } = useApp();
  const request = useMutation({
    mutationFn: (body: PasswordResetRequest) => api.accounts.resetPassword(body),
  });
  if (!signIn.passwords) return <Navigate to={paths.signIn} replace />;
  if (request.isSuccess) return <Sent text={words.mail.resetSent(request.variables.email)} />;
  return (
    <MailForm title={words.mail.resetTitle} text={words.mail.resetWhy}>
      <SimpleForm
        request={request}
        submit={words.mail.sendLink}
        fields={[{ name: "email", label: words.signIn.email, type: "email", autoComplete: "username" }]}
      />
    </MailForm>
  );
}

export function SignUpPage(): ReactNode {
  const app = useApp();
  const request = useMutation({ mutationFn: (body: SignUpRequest) => api.accounts.signUp(body) });
  if (!app.signUp || app.user) return <Navigate to={paths.signIn} replace />;
  if (request.isSuccess) return <Sent text={words.mail.signUpSent(request.variables.email)} />;
  return (
    <MailForm title={words.mail.signUpTo(app.name)} text={words.mail.signUpWhy}>
      <SimpleForm
        request={request}
        submit={words.mail.signUp}
        fields={[
          { name: "name", label: words.account.name, autoComplete: "name" },
          { name: "email", label: words.signIn.email, type: "email", autoComplete: "username" },
        ]}
      />
    </MailForm>
  );
}

function MailForm({
  title,
  text,
  children,
}: {
  title: string;
  text: string;
  children: ReactNode;
}): ReactNode {
  const { sendsMail } = useApp();
  return (
    <Entrance title={title} text={text}>
      {!sendsMail && <Callout tone="blue">{words.mail.noMail}</Callout>}
      {children}
      <p className="entrance-links">
        <Link to={paths.signIn} className="link">
          {words.mail.back}
        </Link>
      </p>
    </Entrance>
  );
}

function Sent({ text }: { text: string }): ReactNode {
  const { sendsMail } = useApp();
  return (
    <main className="entrance">
      <div className="card entrance-card">
        <Outcome
          icon={IconMail}
          title={sendsMail ? words.mail.check : words.mail.askAdmin}
          text={sendsMail ? text : words.mail.noMail}
        >
          <Button variant="default" component={Link} to={paths.signIn}>
            {words.mail.back}
          </Button>
        </Outcome>
      </div>
    </main>
  );
}
