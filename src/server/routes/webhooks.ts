import type { Routes } from "../../common/protocol/routes/index.ts";
import { Problem } from "../../runtime/engine/index.ts";
import { receiveCall } from "../../services/jobs/receive.ts";
import { envFault } from "../../services/jobs/settings.ts";
import { isForm, requestOf } from "../../services/jobs/webhook-body.ts";
import { SCHEMES, textAt, type Webhook } from "../../services/jobs/webhook-schemes.ts";
import { networkOf } from "../addresses.ts";
import type { ServerContext } from "../context.ts";
import { unknownRoute } from "../failures.ts";
import { type Handler, sent } from "../handlers.ts";
import { RequestCounter } from "../rate-limit.ts";

/** Section 7's `Receive`. The body arrives unparsed, because the signature is over its bytes. */
export function webhookHandler({ engine }: ServerContext): Handler<Routes["receiveWebhook"]> {
  const { model, env, clock } = engine;
  const receivers = new Map(model.receivers.map((receiver) => [receiver.path, receiver]));
  // Only bad signatures count, so that nobody else can use up the real sender's rate limit.
  const badSignatures = new RequestCounter(model.limits.anonymousRequestsPerMinute);

  return async ({ params, body, request, reply }) => {
    const receiver = receivers.get(`/hooks/${params["*"]}`);
    if (!receiver) throw unknownRoute(request);
    const { scheme, secrets: names } = receiver.verifyWith;
    if (envFault(env, receiver) !== null)
      throw Problem.of("BUSY", "This path is not set up yet. Try again later.");
    // A secret that was read from a file often ends in a line break, which no sender has.
    const secrets = names.flatMap((name) => env(name)?.trim() ?? []);

    const headers = Object.entries(request.headers).map(([name, value]) => [name, String(value)] as const);
    const webhook: Webhook = { headers: Object.fromEntries(headers), body };
    const { proof, fault, deliveryId } = SCHEMES[scheme];
    const faults = secrets.map((secret) => fault(webhook, secret));
    if (!faults.includes(null)) {
      badSignatures.count(networkOf(request.ip), clock());
      throw Problem.of("UNAUTHENTICATED", `${proof} does not hold: ${faults[0]}.`);
    }

    const json = requestOf(scheme, webhook);
    const isSlack = scheme === "slack";
    if (isSlack && textAt(json, "type") === "url_verification")
      return { result: "ignored", challenge: textAt(json, "challenge") ?? "" };
    // Some senders repeat the secret in a header of their own.
    const holdsSecret = (value: string): boolean => secrets.some((secret) => value.includes(secret));
    const envelope = {
      id: deliveryId(webhook, json),
      headers: Object.fromEntries(headers.filter(([, value]) => !holdsSecret(value))),
    };
    const isCertificateCheck = isSlack && textAt(json, "ssl_check") !== null;
    const result = isCertificateCheck ? "ignored" : await receiveCall(engine, receiver, json, envelope);
    // Slack would take any body as a message for the person who used the command or the button.
    return isSlack && isForm(webhook) ? sent(reply.send()) : { result };
  };
}
