/** The words that can begin a `Verify with`. */
export const SENDERS = ["stripe", "github", "shopify", "slack", "svix", "token"] as const;

/** `standard` is Standard Webhooks, which has no word. */
export type WebhookScheme = (typeof SENDERS)[number] | "standard";

export interface Verification {
  readonly scheme: WebhookScheme;
  /** Names in `env`, of which any will do. Only the first must be set. */
  readonly secrets: readonly string[];
}

/** Whether a header holds a credential, or a signature with which its request could be sent again. Rules never see those. */
export function isSecretHeader(lowerCaseName: string): boolean {
  return /^(?:(?:proxy-)?authorization|cookie)$|-(?:signature(?:-256)?|hmac-sha256)$/.test(lowerCaseName);
}
