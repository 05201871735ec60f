import { Button, NativeSelect } from "@mantine/core";
import { type ReactNode, useRef, useState } from "react";
import type { ApiToken } from "../../common/protocol/accounts.ts";
import { DAY_MS } from "../../common/values/duration.ts";
import { Loaded } from "../common/loaded.tsx";
import { Secret } from "../common/secret.tsx";
import { api, refreshData } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";
import { announceAndRefresh } from "../write/keyless.ts";
import { useWrite } from "../write/use-write.ts";
import { SimpleForm } from "./simple-form.tsx";
import { useTokens } from "./use-security.ts";

const LIFETIMES_IN_DAYS = [7, 30, 90, 365];

export function Tokens(): ReactNode {
  const tokens = useTokens();
  const [days, setDays] = useState("");
  const unanswered = useRef<{ name: string; before: readonly ApiToken[] }>(null);
  const create = useWrite({
    keyless: true,
    // A key cannot bring a lost reply back, since the secret is not stored. So the next try replaces that token.
    async send({ name }: { name: string }) {
      const { items } = await api.accounts.tokens();
      const earlier = unanswered.current;
      const lost = items.find(
        (token) =>
          token.name === earlier?.name &&
          !token.lastUsedAt &&
          !earlier.before.some(({ id }) => id === token.id),
      );
      if (lost) await api.accounts.revokeToken(lost.id);
      unanswered.current = { name: name.trim(), before: items };
      const expiresAt = days ? new Date(Date.now() + Number(days) * DAY_MS).toISOString() : null;
      const made = await api.accounts.createToken({ name, expiresAt });
      unanswered.current = null;
      return made;
    },
    onSuccess: () => {
      setDays("");
      return refreshData();
    },
    // A token whose reply was lost has been made all the same, and the list shows it.
    onError: () => void refreshData(),
  });
  const revoke = useWrite({
    keyless: true,
    send: (id: string) => api.accounts.revokeToken(id),
    onSuccess: refreshData,
    onError: announceAndRefresh,
  });
  return (
    <section className="card settings stack">
      <div>
        <h2>{t.account.tokens}</h2>
        <p className="muted">{t.account.tokensWhy}</p>
        <a href="/api/docs" className="link">
          {t.account.apiReference}
        </a>
      </div>
      <SimpleForm
        request={create}
        submit={t.account.createToken}
        fields={[{ name: "name", label: t.account.tokenName, autoComplete: "off" }]}
      >
        <NativeSelect
          label={t.account.tokenExpiry}
          data={[
            { value: "", label: t.account.never },
            ...LIFETIMES_IN_DAYS.map((each) => ({ value: String(each), label: t.account.inDays(each) })),
          ]}
          value={days}
          onChange={({ currentTarget }) => setDays(currentTarget.value)}
        />
      </SimpleForm>
      {create.reply && create.reply.id !== revoke.request && (
        <Secret label={t.account.newToken} help={t.account.newTokenWhy} value={create.reply.token} />
      )}
      <Loaded query={tokens}>
        {({ items }) => (
          <ul className="plain-list">
            {items.map((token) => (
              <li key={token.id} className="row token">
                <TokenFacts token={token} />
                <Button
                  variant="default"
                  flex="none"
                  className="push"
                  aria-label={t.account.revokeNamed(token.name)}
                  onClick={() => revoke.start(token.id)}
                >
                  {t.account.revoke}
                </Button>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </section>
  );
}

function TokenFacts({ token }: { token: ApiToken }): ReactNode {
  const { formats } = useApp();
  const { name, createdAt, lastUsedAt, expiresAt } = token;
  const facts = [
    t.account.tokenMade(formats.instant(createdAt)),
    lastUsedAt ? t.account.tokenUsed(formats.instant(lastUsedAt)) : t.account.tokenUnused,
  ];
  if (expiresAt) {
    const expiry = Date.parse(expiresAt) > Date.now() ? t.account.tokenExpires : t.account.tokenExpired;
    facts.push(expiry(formats.instant(expiresAt)));
  }
  return (
    <div className="token-facts">
      <p className="truncate">{name}</p>
      <p className="muted small">{facts.join(" · ")}</p>
    </div>
  );
}
