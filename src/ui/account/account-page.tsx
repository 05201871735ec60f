import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import type { ChangePasswordRequest } from "../../common/protocol/accounts.ts";
import { recordPath } from "../../common/protocol/app.ts";
import { ToSignIn } from "../common/failure.tsx";
import { Loaded } from "../common/loaded.tsx";
import { announce } from "../common/messages.ts";
import { Page } from "../common/page.tsx";
import { api, refreshData } from "../data/api.ts";
import { USER_ENTITY, useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";
import { UserSummary } from "../shell/account-menu.tsx";
import { useWrite } from "../write/use-write.ts";
import { KeepTokens } from "./keep-tokens.tsx";
import { SecondFactor } from "./second-factor.tsx";
import { SignIns } from "./sign-ins.tsx";
import { currentPasswordField, newPasswordField, SimpleForm } from "./simple-form.tsx";
import { Tokens } from "./tokens.tsx";
import { useSecurity, useTokens } from "./use-security.ts";

export function AccountPage(): ReactNode {
  const { user } = useApp();
  if (!user) return <ToSignIn />;
  return (
    <Page title={t.account.title}>
      <div className="page-body narrow stack">
        <div className="card settings row">
          <UserSummary user={user} />
          <Link to={recordPath(USER_ENTITY, user.id)} className="link push">
            {t.account.profile}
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
  const [keepTokens, setKeepTokens] = useState(false);
  const hasTokens = useTokens().data?.items.length !== 0;
  const request = useWrite({
    keyless: true,
    send: (body: ChangePasswordRequest) => api.accounts.changePassword({ ...body, keepTokens }),
    onSuccess: () => {
      announce(t.account.passwordChanged);
      return refreshData();
    },
  });
  return (
    <section className="card settings stack">
      <h2>{t.signIn.password}</h2>
      <SimpleForm
        request={request}
        submit={t.account.changePassword}
        fields={[currentPasswordField("current"), newPasswordField()]}
      >
        {hasTokens && <KeepTokens checked={keepTokens} onChange={setKeepTokens} />}
      </SimpleForm>
    </section>
  );
}
