import { Link, useLocation, useRouter } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { Callout } from "../common/notice.tsx";
import { api } from "../data/api.ts";
import { paths } from "../data/paths.ts";
import { useSignIn } from "../data/session.ts";
import { words } from "../words/index.ts";
import { Entrance } from "./entrance.tsx";
import { newPasswordField, SimpleForm } from "./simple-form.tsx";

/** The token is in the fragment, which reaches no server log. Leaving drops it from the history. */
function useOneTimeLink(): { token: string; leave: () => void } {
  const { history } = useRouter();
  return { token: useLocation().hash, leave: () => history.replace("/") };
}

export function SetupPage(): ReactNode {
  const { token, leave } = useOneTimeLink();
  const request = useSignIn(
    (body: Record<"name" | "email" | "password", string>) => api.accounts.setUp({ ...body, token }),
    leave,
  );
  return (
    <Entrance title={words.account.setupTitle} text={words.account.setupWhy}>
      {!token && <Callout>{words.account.linkIncomplete}</Callout>}
      <SimpleForm
        request={request}
        submit={words.account.setupSubmit}
        fields={[
          { name: "name", label: words.account.name, autoComplete: "name" },
          { name: "email", label: words.signIn.email, type: "email", autoComplete: "username" },
          newPasswordField(),
        ]}
      />
    </Entrance>
  );
}

export function SetPasswordPage(): ReactNode {
  const { token, leave } = useOneTimeLink();
  const request = useSignIn(
    (body: { password: string }) => api.accounts.setPassword({ ...body, token }),
    leave,
  );
  return (
    <Entrance title={words.account.choosePassword}>
      {!token && <Callout>{words.account.linkIncomplete}</Callout>}
      <SimpleForm request={request} submit={words.account.setPassword} fields={[newPasswordField()]} />
      {request.isError && <NewLink path={paths.reset} />}
    </Entrance>
  );
}

export function VerifyPage(): ReactNode {
  const { token, leave } = useOneTimeLink();
  const request = useSignIn(
    (body: { password: string }) => api.accounts.verifySignUp({ ...body, token }),
    leave,
  );
  return (
    <Entrance title={words.mail.verifyTitle} text={words.mail.verifyWhy}>
      {!token && <Callout>{words.account.linkIncomplete}</Callout>}
      <SimpleForm request={request} submit={words.account.setupSubmit} fields={[newPasswordField()]} />
      {request.isError && <NewLink path={paths.signUp} />}
    </Entrance>
  );
}

function NewLink({ path }: { path: string }): ReactNode {
  return (
    <p className="entrance-links">
      <Link to={path} className="link">
        {words.mail.newLink}
      </Link>
    </p>
  );
}
