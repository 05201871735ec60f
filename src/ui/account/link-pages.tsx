import { Link, useLocation, useRouter } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { ownPath } from "../../common/protocol/accounts.ts";
import { Callout } from "../common/notice.tsx";
import { api } from "../data/api.ts";
import { paths } from "../data/paths.ts";
import { useSignIn } from "../data/session.ts";
import { useUrlState } from "../data/url.ts";
import { t } from "../i18n/index.ts";
import { KeepTokens } from "./keep-tokens.tsx";
import { SignInLayout } from "./sign-in-layout.tsx";
import { newPasswordField, SimpleForm } from "./simple-form.tsx";

/** The token is in the fragment, which reaches no server log. Leaving drops it from the history. */
function useOneTimeLink(): { token: string; leave: () => void } {
  const { history } = useRouter();
  const [{ next }] = useUrlState();
  return { token: useLocation().hash, leave: () => history.replace(ownPath(next)) };
}

export function SetupPage(): ReactNode {
  const { token, leave } = useOneTimeLink();
  const request = useSignIn(
    (body: Record<"name" | "email" | "password", string>) => api.accounts.setUp({ ...body, token }),
    leave,
  );
  return (
    <SignInLayout title={t.account.setupTitle} text={t.account.setupWhy}>
      {!token && <Callout>{t.account.linkIncomplete}</Callout>}
      <SimpleForm
        request={request}
        submit={t.account.setupSubmit}
        fields={[
          { name: "name", label: t.account.name, autoComplete: "name" },
          { name: "email", label: t.signIn.email, type: "email", autoComplete: "username" },
          newPasswordField(),
        ]}
      />
    </SignInLayout>
  );
}

export function SetPasswordPage(): ReactNode {
  const { token, leave } = useOneTimeLink();
  const [keepTokens, setKeepTokens] = useState(false);
  const request = useSignIn(
    (body: { password: string }) => api.accounts.setPassword({ ...body, token, keepTokens }),
    leave,
  );
  return (
    <SignInLayout title={t.account.choosePassword}>
      {!token && <Callout>{t.account.linkIncomplete}</Callout>}
      <SimpleForm request={request} submit={t.account.setPassword} fields={[newPasswordField()]}>
        <KeepTokens checked={keepTokens} onChange={setKeepTokens} />
      </SimpleForm>
      {request.error && <NewLink path={paths.reset} />}
    </SignInLayout>
  );
}

export function VerifyPage(): ReactNode {
  const { token, leave } = useOneTimeLink();
  const request = useSignIn(
    (body: { password: string }) => api.accounts.verifySignUp({ ...body, token }),
    leave,
  );
  return (
    <SignInLayout title={t.mail.verifyTitle} text={t.mail.verifyWhy}>
      {!token && <Callout>{t.account.linkIncomplete}</Callout>}
      <SimpleForm request={request} submit={t.account.setupSubmit} fields={[newPasswordField()]} />
      {request.error && <NewLink path={paths.signUp} />}
    </SignInLayout>
  );
}

function NewLink({ path }: { path: string }): ReactNode {
  const [{ next }] = useUrlState();
  return (
    <p className="entrance-links">
      <Link to={path} search={{ next }} className="link">
        {t.mail.newLink}
      </Link>
    </p>
  );
}
