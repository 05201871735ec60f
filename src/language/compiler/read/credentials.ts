import { listItems } from "../../../common/syntax/markdown/inline.ts";
import { cut, type Snippet } from "../../../common/syntax/markdown/snippet.ts";
import type { TokenSource } from "../../model/model.ts";
import { SENDERS, type Verification } from "../../model/webhooks.ts";
import type { Draft } from "../draft.ts";
import { quote } from "../report.ts";
import { findWord } from "./resolve.ts";

// The keys that name secrets: `Sign with`, `Verify with` and `Token from`.

const ENV_NAME = /^env\.([A-Za-z_]\w*)$/;

/** The name in `env.NAME`. */
export function readSecret(draft: Draft, at: Snippet | null): string | null {
  const name = at && ENV_NAME.exec(at.text)?.[1];
  if (at && !name) {
    const suggestion = "Write env.NAME, and set that variable where the app runs.";
    draft.report.add(
      "bad-value",
      at,
      "A secret comes from the environment, never from the specification.",
      suggestion,
    );
  }
  return name ?? null;
}

/** `stripe env.NAME`, or with several names while the secret is being changed. */
export function readVerification(draft: Draft, at: Snippet | null): Verification {
  const [word, names] = at && /^[A-Za-z]+\s/.test(at.text) ? cut(at, /\s/) : [null, at];
  const sender = word && findWord(draft, word, SENDERS, "a way to verify a webhook");
  const secrets = listItems(names).flatMap((item) => readSecret(draft, item) ?? []);
  if (names && listItems(names).length === 0) readSecret(draft, names);
  return { scheme: sender ?? "standard", secrets };
}

/** `env.URL, env.ID, env.SECRET`, and then `scope …` and `refresh token env.NAME` if the server needs them. */
export function readTokenSource(draft: Draft, at: Snippet | null): TokenSource | null {
  if (!at) return null;
  const items = listItems(at);
  if (items.length < 3) {
    const message = "Token from names the token's address, the client's id and its secret.";
    draft.report.add("bad-value", at, message, "Write env.TOKEN_URL, env.CLIENT_ID, env.CLIENT_SECRET.");
    return null;
  }
  const [url, clientId, clientSecret] = items.slice(0, 3).map((item) => readSecret(draft, item));
  let scope: TokenSource["scope"] = null;
  let refreshToken: string | null = null;
  for (const item of items.slice(3)) {
    const [, value] = cut(item, /^(?:scope|refresh token)\s/i);
    const isScope = /^scope/i.test(item.text);
    if (!value || (isScope ? scope : refreshToken)) {
      const suggestion = 'After the secret, write "scope NAMES" or "refresh token env.NAME", each once.';
      draft.report.add("bad-value", item, `${quote(item.text)} has no meaning here.`, suggestion);
    } else if (isScope) {
      const env = ENV_NAME.exec(value.text)?.[1];
      scope = env ? { env } : { text: value.text.replace(/^"(.*)"$/, "$1") };
    } else refreshToken = readSecret(draft, value);
  }
  return url && clientId && clientSecret ? { url, clientId, clientSecret, scope, refreshToken } : null;
}
