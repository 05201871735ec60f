import { Button } from "@mantine/core";
import { IconChevronRight } from "@tabler/icons-react";
import { Link, useRouter } from "@tanstack/react-router";
import { type ReactNode, useEffect } from "react";
import { ownPath, type SignInRequest } from "../../common/protocol/accounts.ts";
import type { SignedInUser } from "../../common/protocol/app.ts";
import { announceFailure } from "../common/messages.ts";
import { Callout } from "../common/notice.tsx";
import { api } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import { paths } from "../data/paths.ts";
import { useSignIn } from "../data/session.ts";
import { useUrlState } from "../data/url.ts";
import { Gaps } from "../home/gaps.tsx";
import { t } from "../i18n/index.ts";
import { UserSummary } from "../shell/account-menu.tsx";
import { SignInLayout } from "./sign-in-layout.tsx";
import { SimpleForm } from "./simple-form.tsx";
import { SingleSignOn } from "./single-sign-on.tsx";

export function SignInPage(): ReactNode {
  const { user } = useApp();
  const { history } = useRouter();
  const [{ next = "/" }] = useUrlState();
  useEffect(() => {
    if (user) history.replace(ownPath(next));
  }, [user, next, history]);
  return !user && <SignIn />;
}

export function SignIn({ ended }: { ended?: boolean }): ReactNode {
  const app = useApp();
  const request = useSignIn((body: SignInRequest) => api.accounts.signIn(body));
  const [{ next }] = useUrlState();
  const demo = app.demoAccounts?.length ? app.demoAccounts : null;
  const { passwords, provider } = app.signIn;
  const form = passwords && (
    <>
      <SimpleForm
        request={request}
        submit={t.signIn.title}
        fields={[
          { name: "email", label: t.signIn.email, type: "email", autoComplete: "username" },
          {
            name: "password",
            label: t.signIn.password,
            type: "password",
            autoComplete: "current-password",
          },
        ]}
      />
      {!ended && (
        <p className="entrance-links">
          <Link to={paths.reset} search={{ next }} className="link">
            {t.mail.forgot}
          </Link>
        </p>
      )}
    </>
  );
  const below = (
    <>
      {!ended && <PublicScreens />}
      <Gaps />
    </>
  );
  return (
    <SignInLayout title={t.signIn.to(app.name)} text={demo ? t.signIn.demo : undefined} below={below}>
      {ended && <Callout tone="amber">{t.signIn.ended}</Callout>}
      {app.needsAdmin && passwords && !demo && <Callout tone="blue">{t.signIn.needsAdmin}</Callout>}
      {provider && <SingleSignOn provider={provider} />}
      {provider && passwords && <p className="muted small entrance-or">{t.sso.or}</p>}
      {demo ? (
        <>
          <DemoAccounts accounts={demo} />
          <details>
            <summary>{t.signIn.withPassword}</summary>
            {form}
          </details>
        </>
      ) : (
        form
      )}
      {app.signUp && !ended && (
        <Button
          variant="default"
          renderRoot={(props) => <Link to={paths.signUp} search={{ next }} {...props} />}
        >
          {t.mail.signUp}
        </Button>
      )}
    </SignInLayout>
  );
}

function PublicScreens(): ReactNode {
  const { screens } = useApp();
  if (screens.length === 0) return null;
  return (
    <nav className="stack public-screens" aria-label={t.signIn.open}>
      <h2 className="muted small">{t.signIn.open}</h2>
      {screens.map(({ name, route, label }) => (
        <Link key={name} to={route} className="card row">
          <span className="truncate">{label}</span>
          <IconChevronRight size={15} className="muted push" aria-hidden />
        </Link>
      ))}
    </nav>
  );
}

function DemoAccounts({ accounts }: { accounts: readonly SignedInUser[] }): ReactNode {
  const request = useSignIn((email: string) => api.accounts.signInToDemo({ email }));
  return (
    <div className="demo-accounts">
      {accounts.map((account) => (
        <button
          key={account.id}
          type="button"
          className="card"
          onClick={() => request.start(account.email, { onError: announceFailure })}
        >
          <UserSummary user={account} />
        </button>
      ))}
    </div>
  );
}
