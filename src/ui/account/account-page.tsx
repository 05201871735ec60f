import { Button } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { ChangePasswordRequest } from "../../protocol/accounts.ts";
import { recordPath } from "../../protocol/app.ts";
import { ToSignIn } from "../common/failure.tsx";
import { Loaded } from "../common/loaded.tsx";
import { announce, announceFailure } from "../common/messages.ts";
import { Page } from "../common/page.tsx";
import { Secret } from "../common/secret.tsx";
import { api, DATA, refreshData } from "../data/api.ts";
import { USER_ENTITY, useApp } from "../data/app.ts";
import { UserSummary } from "../shell/account-menu.tsx";
import { words } from "../words/index.ts";
import { SecondFactor } from "./second-factor.tsx";
import { SignIns } from "./sign-ins.tsx";
import { newPasswordField, SimpleForm } from "./simple-form.tsx";
import { useSecurity } from "./use-security.ts";

export function AccountPage(): ReactNode {
  const { user } = useApp();
  if (!user) return <ToSignIn />;
  return (
    <Page title={words.account.title}>
      <div className="page-body narrow stack">
        <div className="card settings row">
          <UserSummary user={user} />
          <Link to={recordPath(USER_ENTITY, user.id)} className="link push">
            {words.account.profile}
          </Link>
        </div>
        <Credentials userId={user.id} />
        <SignIns />
        <Tokens />
      </div>
    </Page>
  );
}

function Credentials({ userId }: { userId: string }): ReactNode {
  const { signIn } = useApp();
  return (
    <Loaded query={useSecurity(userId)}>
      {(security) => (
        <>
          {signIn.passwords && security.password && <ChangePassword />}
          <SecondFactor security={security} />
        </>
      )}
    </Loaded>
  );
}

function ChangePassword(): ReactNode {
  const request = useMutation({
    mutationFn: (body: ChangePasswordRequest) => api.accounts.changePassword(body),
    onSuccess: () => {
      announce(words.account.passwordChanged);
      return refreshData();
    },
  });
  return (
    <section className="card settings stack">
      <h2>{words.signIn.password}</h2>
      <SimpleForm
        request={request}
        submit={words.account.changePassword}
        fields={[
          {
            name: "current",
            label: words.account.currentPassword,
            type: "password",
            autoComplete: "current-password",
          },
          newPasswordField(),
        ]}
      />
    </section>
  );
}

function Tokens(): ReactNode {
  const { formats } = useApp();
  const tokens = useQuery({ queryKey: [DATA, "tokens"], queryFn: () => api.accounts.tokens() });
  const create = useMutation({
    mutationFn: ({ name }: { name: string }) => api.accounts.createToken(name),
    onSuccess: refreshData,
  });
  const revoke = useMutation({
    mutationFn: (id: string) => api.accounts.revokeToken(id),
    onSuccess: refreshData,
    onError: announceFailure,
  });
  return (
    <section className="card settings stack">
      <div>
        <h2>{words.account.tokens}</h2>
        <p className="muted">{words.account.tokensWhy}</p>
        <a href="/api/docs" className="link">
          {words.account.apiReference}
        </a>
      </div>
      <SimpleForm
        request={create}
        submit={words.account.createToken}
        fields={[{ name: "name", label: words.account.tokenName, autoComplete: "off" }]}
      />
      {create.data && create.data.id !== revoke.variables && (
        <Secret label={words.account.newToken} help={words.account.newTokenWhy} value={create.data.token} />
      )}
      <Loaded query={tokens}>
        {({ items }) => (
          <ul className="plain-list">
            {items.map((token) => (
              <li key={token.id} className="row token">
                <span className="truncate">{token.name}</span>
                <span className="muted small push">{formats.instant(token.createdAt)}</span>
                <Button
                  variant="default"
                  flex="none"
                  aria-label={words.account.revokeNamed(token.name)}
                  onClick={() => revoke.mutate(token.id)}
                >
                  {words.account.revoke}
                </Button>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </section>
  );
}
