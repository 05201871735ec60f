import { unescape as percentDecoded } from "node:querystring";
import type { Call } from "../../../language/model/model.ts";
import { agentOf, httpUrl } from "../http-agent.ts";
import { accessToken, forgetToken, TokenError } from "../oauth.ts";
import { signatureHeaders, webhookKey } from "../signatures.ts";
import { type Attempt, codeOf, filledText, type Outcome } from "./delivery.ts";
import { withoutQuotations } from "./redaction.ts";
import { outcomeOf } from "./reply.ts";
import { bodyOf } from "./request-body.ts";

/** A value of `.` or `..` would move the request to another path, however it is encoded. */
const DOT_SEGMENT = /^[^?#]*\/(\.|%2e){1,2}([/?#]|$)/i;

export async function sendRequest(attempt: Attempt<"request">, call: Call): Promise<Outcome> {
  const { settings, id, content, signal } = attempt;
  const address = filledText(settings, content.url);
  const url = httpUrl(address);
  if (!url) return { kind: "failed", detail: "The URL is not an http or https address." };
  if (DOT_SEGMENT.test(address))
    return { kind: "failed", detail: 'A step of the path is empty, "." or "..".', final: true };

  const tokenFrom = call.delivery.kind === "request" ? call.delivery.tokenFrom : null;
  let token: string | null;
  try {
    token = tokenFrom && (await accessToken(settings, tokenFrom, signal));
  } catch (error) {
    signal.throwIfAborted();
    if (!(error instanceof TokenError)) throw error;
    return { kind: "failed", detail: error.message };
  }

  const body = bodyOf(settings, content);
  const secretName = call.delivery.kind === "request" ? call.delivery.signWith : null;
  const key = secretName && webhookKey(settings.env(secretName) ?? "");
  const ownHeaders = {
    ...(url.username && { authorization: basicCredentials(url) }),
    ...Object.fromEntries(
      content.headers.map(([name, value]) => [name.toLowerCase(), headerText(filledText(settings, value))]),
    ),
    ...(token && { authorization: `Bearer ${token}` }),
  };
  const headers = {
    "user-agent": "Ninefold",
    accept: "application/json",
    ...(body && { "content-type": body.contentType }),
    ...ownHeaders,
    "idempotency-key": id,
    ...(key && signatureHeaders(key, id, body?.text ?? "")),
  };
  try {
    const { origin, pathname, search } = url;
    const reply = await agentOf(settings).request({
      origin,
      path: pathname + search,
      method: content.method,
      headers,
      body: body?.text,
      signal,
    });
    if (reply.statusCode === 401 && tokenFrom && token) forgetToken(settings, tokenFrom, token);
    const outcome = await outcomeOf(reply, call.afterSuccess.length > 0, settings.engine.clock());
    if (outcome.kind !== "failed" || !outcome.serverSaid) return outcome;
    const encoded = [url.hostname, pathname, url.password, search, ...Object.values(ownHeaders)];
    const sent = [body?.values ?? null, encoded, encoded.map((text) => percentDecoded(text))];
    return { ...outcome, serverSaid: withoutQuotations(outcome.serverSaid, sent) };
  } catch (error) {
    signal.throwIfAborted();
    return { kind: "failed", detail: `The request failed: ${codeOf(error)}.` };
  }
}

/** Whatever is not printable ASCII, line breaks above all, is percent-encoded. */
function headerText(text: string): string {
  return text.replace(/[^ -~]+/g, encodeURIComponent);
}

function basicCredentials({ username, password }: URL): string {
  return `Basic ${Buffer.from(`${decodeURIComponent(username)}:${decodeURIComponent(password)}`).toString("base64")}`;
}
