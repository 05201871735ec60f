import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import { isPlainObject, type Json, type JsonObject } from "../../common/protocol/json.ts";
import type { WebhookScheme } from "../../language/model/webhooks.ts";
import { signatureFault, webhookKey } from "./signatures.ts";

// How each sender proves that a webhook is its own, and how it tells one delivery from the next.

export interface Webhook {
  /** By their names in lower case. */
  readonly headers: Readonly<Record<string, string | undefined>>;
  readonly body: Buffer;
}

interface Scheme {
  /** Completes "… does not hold". */
  readonly proof: string;
  /** Why the proof does not hold with this secret, or null if it does. It never quotes what was sent. */
  fault(webhook: Webhook, secret: string): string | null;
  /** What a repeat of this delivery would share with it; null if nothing tells. */
  deliveryId(webhook: Webhook, request: Json): string | null;
}

/** Stripe's libraries and Slack's guide allow as much. It is held against the real time, not the engine's clock. */
const TOLERANCE_SECONDS = 300;

const MISMATCH = "it was not made with this app's secret";

const sha256 = (data: string | Buffer): Buffer => createHash("sha256").update(data).digest();

/** Digests are compared, so that the time taken does not tell the length either. */
function matchFault(given: readonly string[], expected: string): string | null {
  const digest = sha256(expected);
  return given.some((each) => timingSafeEqual(sha256(each), digest)) ? null : MISMATCH;
}

function hmac(secret: string, prefix: string, body: Buffer, encoding: "hex" | "base64"): string {
  return createHmac("sha256", secret).update(prefix).update(body).digest(encoding);
}

function timeFault(seconds: string | undefined): string | null {
  if (!seconds || !/^\d+$/.test(seconds)) return "it has no timestamp";
  const isFresh = Math.abs(Math.floor(Date.now() / 1000) - Number(seconds)) <= TOLERANCE_SECONDS;
  return isFresh ? null : "its timestamp is more than five minutes from this server's time";
}

const missing = (header: string): string => `there is no ${header} header`;

export function textAt(request: Json, key: string): string | null {
  const value = isPlainObject(request) ? (request as JsonObject)[key] : null;
  return typeof value === "string" && value !== "" ? value : null;
}

/** For a delivery that lacks its id: all that was signed, so that the same request is not taken twice. */
function signedContent(body: Buffer, timestamp = ""): string {
  return `${timestamp} ${sha256(body).toString("hex")}`;
}

/** The values of one name in `t=…,v1=…,v1=…`. Stripe signs with both secrets while one is being rolled. */
function stripeValues({ headers }: Webhook, name: string): string[] {
  const items = (headers["stripe-signature"] ?? "").split(",").map((item) => item.trim());
  return items.flatMap((item) => (item.startsWith(`${name}=`) ? item.slice(name.length + 1) : []));
}

/** Svix sends the headers of Standard Webhooks, under its own name unless its customer has chosen otherwise. */
function standardScheme(proof: string, prefixOf: (webhook: Webhook) => string): Scheme {
  return {
    proof,
    fault(webhook, secret) {
      const headers = ["id", "timestamp", "signature"].map((name) => [
        `webhook-${name}`,
        webhook.headers[`${prefixOf(webhook)}-${name}`],
      ]);
      const key = webhookKey(secret);
      return key ? signatureFault(key, webhook.body, Object.fromEntries(headers)) : MISMATCH;
    },
    deliveryId: (webhook) => webhook.headers[`${prefixOf(webhook)}-id`] ?? null,
  };
}

export const SCHEMES: Readonly<Record<WebhookScheme, Scheme>> = {
  standard: standardScheme("The Standard Webhooks signature", () => "webhook"),
  svix: standardScheme("The Svix signature", ({ headers }) =>
    headers["svix-signature"] ? "svix" : "webhook",
  ),
  stripe: {
    proof: "Stripe's signature",
    fault(webhook, secret) {
      if (!webhook.headers["stripe-signature"]) return missing("Stripe-Signature");
      const [time] = stripeValues(webhook, "t");
      const expected = hmac(secret, `${time}.`, webhook.body, "hex");
      return timeFault(time) ?? matchFault(stripeValues(webhook, "v1"), expected);
    },
    deliveryId: (webhook, request) =>
      textAt(request, "id") ?? signedContent(webhook.body, stripeValues(webhook, "t")[0]),
  },
  github: {
    proof: "GitHub's signature",
    fault({ headers, body }, secret) {
      const given = headers["x-hub-signature-256"];
      return given
        ? matchFault([given], `sha256=${hmac(secret, "", body, "hex")}`)
        : missing("X-Hub-Signature-256");
    },
    deliveryId: ({ headers, body }) => headers["x-github-delivery"] || signedContent(body),
  },
  shopify: {
    proof: "Shopify's signature",
    fault({ headers, body }, secret) {
      const given = headers["x-shopify-hmac-sha256"];
      return given ? matchFault([given], hmac(secret, "", body, "base64")) : missing("X-Shopify-Hmac-SHA256");
    },
    deliveryId({ headers, body }) {
      // Shopify may send one event as two deliveries. An event's id is shared by all the topics that it concerns.
      const { "x-shopify-event-id": event, "x-shopify-topic": topic } = headers;
      if (event) return `${event} ${topic} ${signedContent(body)}`;
      return headers["x-shopify-webhook-id"] || signedContent(body);
    },
  },
  slack: {
    proof: "Slack's signature",
    fault({ headers, body }, secret) {
      const { "x-slack-signature": given, "x-slack-request-timestamp": time } = headers;
      if (!given) return missing("X-Slack-Signature");
      return timeFault(time) ?? matchFault([given], `v0=${hmac(secret, `v0:${time}:`, body, "hex")}`);
    },
    deliveryId: ({ headers, body }, request) =>
      textAt(request, "event_id") ?? signedContent(body, headers["x-slack-request-timestamp"]),
  },
  token: {
    proof: "The token",
    fault({ headers }, secret) {
      const given = /^Bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1];
      if (!given) return missing("Authorization: Bearer");
      return matchFault([given], secret) && "it is not this app's";
    },
    deliveryId: ({ headers }) => headers["webhook-id"] || headers["idempotency-key"] || null,
  },
};
