import { isUtf8 } from "node:buffer";
import type { Json } from "../../common/protocol/json.ts";
import type { WebhookScheme } from "../../language/model/webhooks.ts";
import { Problem, parseForRules } from "../../runtime/engine/index.ts";
import type { Webhook } from "./webhook-schemes.ts";

/** JSON is taken under any content type, since curl and many small senders label it as a form. */
export function isForm({ headers, body }: Webhook): boolean {
  const isLabelled = /^application\/x-www-form-urlencoded\b/i.test(headers["content-type"] ?? "");
  return isLabelled && !/^\s*[{[]/.test(body.toString("utf8", 0, 1024));
}

/** What rules see as `request`. */
export function requestOf(scheme: WebhookScheme, webhook: Webhook): Json {
  const { headers, body } = webhook;
  if (body.length === 0) return null;
  if (/^multipart\//i.test(headers["content-type"] ?? ""))
    throw Problem.of("BAD_REQUEST", "Send JSON or application/x-www-form-urlencoded, not a multipart body.");
  if (!isForm(webhook)) return parseForRules(body);
  const form = parseForm(body);
  // GitHub's forms, and those that Slack sends for a button or a dialog, are JSON in one field.
  const wrapsJson = (scheme === "github" || scheme === "slack") && Object.keys(form).length === 1;
  return wrapsJson && typeof form.payload === "string" ? parseForRules(Buffer.from(form.payload)) : form;
}

/** A name that comes more than once gives a list. */
function parseForm(body: Buffer): Record<string, string | string[]> {
  // URLSearchParams would put U+FFFD for the letters of another character set, and they would be lost.
  const bytes = body
    .toString("latin1")
    .replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
  if (!isUtf8(Buffer.from(bytes, "latin1"))) throw Problem.of("BAD_REQUEST", "The form is not valid UTF-8.");
  const fields = new Map<string, string | string[]>();
  for (const [name, value] of new URLSearchParams(body.toString())) {
    const earlier = fields.get(name);
    if (Array.isArray(earlier)) earlier.push(value);
    else fields.set(name, earlier === undefined ? value : [earlier, value]);
  }
  return Object.fromEntries(fields);
}
