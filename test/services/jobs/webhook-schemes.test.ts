import { afterEach, expect, test, vi } from "vitest";
import { SCHEMES } from "../../../src/services/jobs/webhook-schemes.ts";

const STRIPE_EVENT = {
  id: "evt_123",
  object: "event",
  account: "acct_123",
  api_version: "2017-05-25",
  created: 1533204620,
  data: {
    object: {
      id: "cus_123",
      object: "customer",
      created: 123456789,
      email: "test@stripe.com",
      livemode: false,
      metadata: {},
    },
  },
  livemode: false,
  pending_webhooks: 1,
  request: { id: "req_123", idempotency_key: "idempotency-key-123" },
  type: "customer.created",
};

// The worked examples in GitHub's, Slack's and Svix's own guides to verifying a webhook. Stripe's values are those with
// which it tests its library stripe-dotnet, and Shopify's those with which it tests shopify_app.
const PUBLISHED = [
  {
    scheme: "stripe",
    secret: "webhook_secret",
    text: `${JSON.stringify(STRIPE_EVENT, null, 2)}\n`,
    at: 1533204620,
    headers: {
      "stripe-signature":
        "t=1533204620,v1=2220f87ef101a04665f11cdf770523143f875572008577fa0f20882ddb9cc3c7,v0=63f3a72374a733066c4be69ed7f8e5ac85c22c9f0a6a612ab9a025a9e4ee7eef",
    },
  },
  {
    scheme: "shopify",
    secret: "secret",
    text: "foo=anything",
    at: 0,
    headers: { "x-shopify-hmac-sha256": "yCGX/RrK4fcuNtr3ztk5tQGsOBjcAzHpGLdMUrbV8yI=" },
  },
  {
    scheme: "github",
    secret: "It's a Secret to Everybody",
    text: "Hello, World!",
    at: 0,
    headers: {
      "x-hub-signature-256": "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17",
    },
  },
  {
    scheme: "slack",
    secret: "8f742231b10e8888abcd99yyyzzz85a5",
    text: "token=xyzz0WbapA4vBCDEFasx0q6G&team_id=T1DC2JH3J&team_domain=testteamnow&channel_id=G8PSS9T3V&channel_name=foobar&user_id=U2CERLKJA&user_name=roadrunner&command=%2Fwebhook-collect&text=&response_url=https%3A%2F%2Fhooks.slack.com%2Fcommands%2FT1DC2JH3J%2F397700885554%2F96rGlfmibIGlgcZRskXaIFfN&trigger_id=398738663015.47445629121.803a0bc887a14d10d2c447fce8b6703c",
    at: 1531420618,
    headers: {
      "x-slack-request-timestamp": "1531420618",
      "x-slack-signature": "v0=a2114d57b48eac39b9ad189dd8316235a7b4a8d21a10bd27519666489c69b503",
    },
  },
  {
    scheme: "svix",
    secret: "whsec_plJ3nmyCDGBKInavdOK15jsl",
    text: '{"event_type":"ping","data":{"success":true}}',
    at: 1731705121,
    headers: {
      "svix-id": "msg_loFOjxBNrRLzqYUf",
      "svix-timestamp": "1731705121",
      "svix-signature": "v1,rAvfW3dJ/X/qxhsaXPOyyCGmRKsaKWcsNccKXlIktD0=",
    },
  },
] as const;

afterEach(() => void vi.useRealTimers());

test.each(PUBLISHED)("$scheme's published example holds, and not with a byte changed", (example) => {
  const { scheme, secret, text, at, headers } = example;
  const holds = (body: string, late = 0) => {
    vi.setSystemTime((at + late) * 1000);
    return SCHEMES[scheme].fault({ headers, body: Buffer.from(body) }, secret) === null;
  };
  expect([holds(text), holds(`${text} `), holds(text.slice(1))]).toEqual([true, false, false]);
  const timeless = scheme === "github" || scheme === "shopify";
  expect([-301, -300, 300, 301].map((late) => holds(text, late))).toEqual([timeless, true, true, timeless]);
});

test("Shopify's two deliveries of one event are the same, and those of other topics, records or events are not", () => {
  const idOf = (delivery: string, event = "e1", topic = "orders/paid", text = '{"id":1}') => {
    const headers = {
      "x-shopify-webhook-id": delivery,
      "x-shopify-event-id": event,
      "x-shopify-topic": topic,
    };
    return SCHEMES.shopify.deliveryId({ headers, body: Buffer.from(text) }, null);
  };
  expect(idOf("2")).toBe(idOf("1"));
  const others = [
    idOf("3", "e2"),
    idOf("4", "e1", "orders/updated"),
    idOf("5", "e1", "orders/paid", '{"id":2}'),
  ];
  expect(new Set([idOf("1"), ...others]).size).toBe(4);
});
