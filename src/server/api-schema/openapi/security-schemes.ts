import type { WebhookScheme } from "../../../language/model/webhooks.ts";

function signatureIn(
  name: string,
  description: string,
): { type: "apiKey"; in: "header"; name: string; description: string } {
  return { type: "apiKey", in: "header", name, description };
}

/** The ways in which a request proves who sends it. */
export const SECURITY_SCHEMES = {
  token: { type: "http", scheme: "bearer", description: "An API token, which acts as its user." },
  session: {
    type: "apiKey",
    in: "cookie",
    name: "ninefold",
    description:
      "The cookie that signing in sets. Its name ends in the URL's port, if there is one (ninefold_3000), and on https begins with __Host-.",
  },
  metricsToken: { type: "http", scheme: "bearer", description: "The value of NINEFOLD_METRICS_TOKEN." },
  webhookSignature: {
    type: "apiKey",
    in: "header",
    name: "webhook-signature",
    description: "A Standard Webhooks signature, sent with the headers webhook-id and webhook-timestamp.",
  },
  stripeSignature: signatureIn("Stripe-Signature", "Stripe's timestamp and signature."),
  githubSignature: signatureIn("X-Hub-Signature-256", "GitHub's signature."),
  shopifySignature: signatureIn("X-Shopify-Hmac-SHA256", "Shopify's signature."),
  slackSignature: signatureIn("X-Slack-Signature", "Slack's signature, sent with X-Slack-Request-Timestamp."),
  svixSignature: signatureIn("svix-signature", "Svix's signature, sent with svix-id and svix-timestamp."),
  webhookToken: { type: "http", scheme: "bearer", description: "The fixed token that Verify with names." },
} as const;

export type SecurityScheme = keyof typeof SECURITY_SCHEMES;

export const WEBHOOK_SECURITY: Readonly<Record<WebhookScheme, SecurityScheme>> = {
  standard: "webhookSignature",
  stripe: "stripeSignature",
  github: "githubSignature",
  shopify: "shopifySignature",
  slack: "slackSignature",
  svix: "svixSignature",
  token: "webhookToken",
};
