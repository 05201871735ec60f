import { createHmac, randomUUID } from "node:crypto";
import { signWebhook } from "./receiver.ts";

interface Signing {
  readonly secret: string;
  readonly id?: string;
  /** In milliseconds of the real time. */
  readonly at?: number;
}

const hmac = (secret: string, text: string) => createHmac("sha256", secret).update(text);
const seconds = (at = Date.now()) => String(Math.floor(at / 1000));

/** The headers with which each sender would post this text. */
export const SIGNERS = {
  stripe: (text: string, { secret, at }: Signing, time = seconds(at)) => ({
    "stripe-signature": `t=${time},v1=${hmac(secret, `${time}.${text}`).digest("hex")},v0=${"0".repeat(64)}`,
  }),
  github: (text: string, { secret, id = randomUUID() }: Signing) => ({
    "x-github-delivery": id,
    "x-hub-signature-256": `sha256=${hmac(secret, text).digest("hex")}`,
  }),
  shopify: (text: string, { secret, id = randomUUID() }: Signing) => ({
    "x-shopify-webhook-id": id,
    "x-shopify-hmac-sha256": hmac(secret, text).digest("base64"),
  }),
  slack: (text: string, { secret, at }: Signing, time = seconds(at)) => ({
    "x-slack-request-timestamp": time,
    "x-slack-signature": `v0=${hmac(secret, `v0:${time}:${text}`).digest("hex")}`,
  }),
  svix: (text: string, signing: Signing) =>
    Object.fromEntries(
      Object.entries(signWebhook(text, signing)).map(([name, value]) => [
        name.replace("webhook", "svix"),
        value,
      ]),
    ),
  token: (_text: string, { secret, id = randomUUID() }: Signing) => ({
    authorization: `Bearer ${secret}`,
    "idempotency-key": id,
  }),
};

export async function post(url: string, text: string, headers: Record<string, string>) {
  const reply = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json; charset=utf-8", ...headers },
    body: text,
  });
  const answer = await reply.text();
  return { status: reply.status, text: answer, body: answer === "" ? null : JSON.parse(answer) };
}

/** Posts an event as Stripe does: in its envelope, indented, and signed at this moment. */
export function sendStripeEvent(url: string, secret: string, id: string, type: string, object: object) {
  const event = {
    id,
    object: "event",
    api_version: "2024-06-20",
    created: 1772460000,
    data: { object },
    livemode: false,
    pending_webhooks: 1,
    request: { id: null, idempotency_key: null },
    type,
  };
  const text = JSON.stringify(event, null, 2);
  return post(url, text, SIGNERS.stripe(text, { secret }));
}
