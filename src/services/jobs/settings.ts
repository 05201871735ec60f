import { memoized } from "../../common/values/cache.ts";
import { rulesOfDelivery } from "../../language/model/inventory.ts";
import type { MailReceiver } from "../../language/model/mail.ts";
import type { Call, Model, Receiver, TokenSource } from "../../language/model/model.ts";
import { effectsIn, nodesOf, rulesOfEffect } from "../../language/rules/walk.ts";
import type { JobOptions } from "./api.ts";
import { webhookKey } from "./signatures.ts";

export type Env = (name: string) => string | null;

/** The options, with their defaults filled in. */
export type Settings = Required<JobOptions>;

/** What has settings of its own. */
type Owner = Call | Receiver | MailReceiver;

/** Shorter values are not redacted, since they are too likely to occur in a message by chance. */
const SHORTEST_SECRET = 4;

/** As hexadecimal digits, these are 80 bits. */
const LEAST_WEBHOOK_SECRET = 20;
/** Of different characters: it refuses a short secret that was padded or repeated. */
const LEAST_VARIETY = 6;

/** The names of the Standard Webhooks secrets. */
function signingNames(owner: Owner): readonly string[] {
  if ("mailbox" in owner) return [];
  if ("delivery" in owner)
    return owner.delivery.kind === "request" && owner.delivery.signWith ? [owner.delivery.signWith] : [];
  const { scheme, secrets } = owner.verifyWith;
  return scheme === "standard" || scheme === "svix" ? secrets : [];
}

function envNamesOfTokenSource(source: TokenSource | null): string[] {
  if (!source) return [];
  const { url, clientId, clientSecret, scope, refreshToken } = source;
  return [url, clientId, clientSecret, scope && "env" in scope ? scope.env : [], refreshToken ?? []].flat();
}

/** The names that keys give, and that must be set. */
function credentialNames(owner: Owner): string[] {
  if ("mailbox" in owner) return envNamesOfTokenSource(owner.tokenFrom);
  if (!("delivery" in owner)) return owner.verifyWith.secrets.slice(0, 1);
  if (owner.delivery.kind !== "request") return [];
  return [...signingNames(owner), ...envNamesOfTokenSource(owner.delivery.tokenFrom)];
}

const envNamesOf = memoized((owner: Owner): string[] => {
  const isCall = "delivery" in owner;
  const effects = effectsIn(isCall ? [...owner.afterSuccess, ...owner.afterFailure] : owner.effects);
  const rules = [
    // A call's When is settled as it is queued, and may well ask whether a name is set.
    ...(isCall ? rulesOfDelivery(owner.delivery) : [owner.when, "oncePer" in owner ? owner.oncePer : null]),
    ...effects.flatMap(rulesOfEffect),
  ];
  const names = rules
    .flatMap((rule) => (rule ? nodesOf(rule) : []))
    .flatMap((node) => (node.kind === "env" ? node.name : []));
  return [...new Set([...names, ...credentialNames(owner)])];
});

/** What is missing or wrong in the environment for this call or receiver; null if nothing is. */
export function envFault(env: Env, owner: Owner): string | null {
  const missing = envNamesOf(owner).filter((name) => env(name) === null);
  if (missing.length > 0) return `${missing.join(" and ")} ${missing.length > 1 ? "are" : "is"} not set`;
  const wrong = signingNames(owner).find((name) => env(name) !== null && !webhookKey(env(name) ?? ""));
  if (wrong) return `${wrong} is not a signing secret (whsec_ and then base64)`;
  const weak = "verifyWith" in owner && owner.verifyWith.secrets.find((name) => isGuessable(env(name)));
  return weak
    ? `${weak} could be guessed (use at least ${LEAST_WEBHOOK_SECRET} random characters, as from "openssl rand -hex 32")`
    : null;
}

/**
 * A right proof is taken however many wrong ones came from its address, or a stranger behind the same gateway could
 * lock the sender out. So no rate limit stops guessing, and only the secret's size can.
 */
function isGuessable(secret: string | null): boolean {
  const key = secret?.trim().replace(/^whsec_/, "");
  return key !== undefined && (key.length < LEAST_WEBHOOK_SECRET || new Set(key).size < LEAST_VARIETY);
}

/** The text with the value of each `env` name of the specification replaced by the name. */
export function withoutSecrets(model: Model, env: Env, text: string): string {
  const names = [...model.calls.values(), ...model.receivers, ...model.mailReceivers].flatMap(envNamesOf);
  const signing = model.receivers.flatMap(({ verifyWith }) => verifyWith.secrets);
  return [...names, ...signing, ...model.mailReceivers.map(({ mailbox }) => mailbox), "SMTP_URL"]
    .map((name) => ({ name, value: env(name) ?? "" }))
    .filter(({ value }) => value.length >= SHORTEST_SECRET)
    .sort((a, b) => b.value.length - a.value.length)
    .reduce((safe, { name, value }) => safe.replaceAll(value, () => `{env.${name}}`), text);
}
