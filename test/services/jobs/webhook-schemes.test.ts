import { afterEach, expect, test, vi } from "vitest";
import { SCHEMES } from "../../../src/services/jobs/webhook-schemes.ts";

// The worked examples in GitHub's, Slack's and Svix's own guides to verifying a webhook.
const PUBLISHED = [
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
  const timeless = scheme === "github";
  expect([-301, -300, 300, 301].map((late) => holds(text, late))).toEqual([timeless, true, true, timeless]);
});
