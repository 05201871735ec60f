import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";

export const WEBHOOK_SECRET = `whsec_${Buffer.from("a secret that only the tests use").toString("base64")}`;

export interface ReceivedRequest {
  readonly method: string;
  readonly url: string;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
  /** The text as JSON; undefined if it is not. */
  readonly body: ReturnType<typeof JSON.parse>;
}

export interface Answer {
  readonly status?: number;
  readonly headers?: Record<string, string>;
  /** Text is sent as it is, all else as JSON. */
  readonly body?: unknown;
}

/** Gives an `Answer`, or nothing for 200. One that has begun the response is left to end it. */
export type Handler = (request: ReceivedRequest, response: ServerResponse) => unknown;

export type TestReceiver = Awaited<ReturnType<typeof startReceiver>>;

function jsonOf(text: string) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A real HTTP server on a loopback port, which keeps what it is sent. */
export async function startReceiver(handler: Handler = () => ({})) {
  const requests: ReceivedRequest[] = [];
  const server = createServer(async (incoming, response) => {
    const text = await readText(incoming).catch(() => null);
    if (text === null) return;
    const { method = "", url = "", headers } = incoming;
    const request = { method, url, headers, text, body: jsonOf(text) };
    requests.push(request);
    const { status = 200, body = {}, ...answer } = ((await handler(request, response)) ?? {}) as Answer;
    if (response.headersSent || response.destroyed) return;
    response.writeHead(status, { "content-type": "application/json", ...answer.headers });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

export interface WebhookOptions {
  readonly secret?: string;
  readonly id?: string;
  /** When it is signed. The app checks this against the real time, not its injected clock. */
  readonly at?: number | Date;
}

/** The Standard Webhooks headers for this text. */
export function signWebhook(
  text: string,
  { secret = WEBHOOK_SECRET, id = `msg_${randomUUID()}`, at = Date.now() }: WebhookOptions = {},
) {
  const time = new Date(at);
  return {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(time.getTime() / 1000)),
    "webhook-signature": new Webhook(secret).sign(id, time, text),
  };
}

/** Posts a signed webhook. Text is sent as it is, all else as JSON. */
export async function sendWebhook(url: string, body: unknown, options: WebhookOptions = {}) {
  const sent = typeof body === "string" ? body : JSON.stringify(body);
  const reply = await fetch(url, { method: "POST", headers: signWebhook(sent, options), body: sent });
  const text = await reply.text();
  return { status: reply.status, headers: reply.headers, text, body: jsonOf(text) };
}
