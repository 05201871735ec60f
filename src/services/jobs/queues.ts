import type { MailReceiver } from "../../language/model/mail.ts";
import type { Call, Delivery } from "../../language/model/model.ts";
import type { Effect } from "../../language/rules/tree.ts";
import type { RunFunction } from "./api.ts";
import type { Attempt, Outcome } from "./deliveries/delivery.ts";
import { runFunction } from "./deliveries/run.ts";
import { noticeCallName } from "./notices.ts";
import { proxyFault } from "./proxy.ts";
import { envFault, type Settings } from "./settings.ts";

/** The calls of one name. Each queue has its own limit on concurrent calls, so none holds up another. */
export interface Queue {
  readonly name: string;
  readonly label: string;
  /** Why its calls have to wait; null if they need not. */
  readonly blockedBy: string | null;
  /** False for Ninefold's own mails, which often have no recipient, as with a reset for an unknown address. */
  readonly logsSkips: boolean;
  /** Whether its calls are small and share a few connections, so that more may be claimed than can be sent at once. */
  readonly isPooled: boolean;
  readonly afterSuccess: readonly Effect[];
  readonly afterFailure: readonly Effect[];
  deliver(attempt: Attempt): Promise<Outcome>;
}

const CHANGED_KIND: Outcome = {
  kind: "failed",
  detail: "The specification has made this another kind of call.",
  final: true,
};

export function queuesOf(settings: Settings): Map<string, Queue> {
  const calls = [...settings.engine.model.calls.values()].map((call) => queueOfCall(settings, call));
  const notices = [...settings.notices].map(
    ([kind, notice]): Queue => ({
      name: noticeCallName(kind),
      label: notice.label,
      blockedBy: smtpFault(settings),
      logsSkips: false,
      isPooled: true,
      afterSuccess: [],
      afterFailure: [],
      deliver: async (attempt) =>
        (await import("./deliveries/mail.ts")).sendNotice(attempt as Attempt<"notice">, notice),
    }),
  );
  const messages = settings.engine.model.mailReceivers.map((receiver) => queueOfMessages(settings, receiver));
  return new Map([...calls, ...notices, ...messages].map((queue) => [queue.name, queue]));
}

function hostFunction({ functions }: Settings, name: string): RunFunction | null {
  return (Object.hasOwn(functions, name) && functions[name]) || null;
}

/** What the environment or the host program lacks for this kind of call; null if nothing. */
function deliveryFault(settings: Settings, delivery: Delivery): string | null {
  switch (delivery.kind) {
    case "request":
      return proxyFault(settings.env);
    case "email":
      return smtpFault(settings);
    case "run":
      return hostFunction(settings, delivery.function)
        ? null
        : `the host program supplies no function ${delivery.function}`;
  }
}

/** Goes by the stored content, which an earlier specification may have queued as another kind of call. */
async function deliver(call: Call, attempt: Attempt): Promise<Outcome> {
  const { settings, content } = attempt;
  switch (content.kind) {
    case "request": {
      const { sendRequest } = await import("./deliveries/request.ts");
      return sendRequest({ ...attempt, content }, call);
    }
    case "email":
      return (await import("./deliveries/mail.ts")).sendEmail({ ...attempt, content });
    case "run": {
      const run = call.delivery.kind === "run" && hostFunction(settings, call.delivery.function);
      return run ? runFunction({ ...attempt, content }, run) : CHANGED_KIND;
    }
    case "message":
    case "notice":
      return CHANGED_KIND;
  }
}

function queueOfCall(settings: Settings, call: Call): Queue {
  const { name, label, delivery, afterSuccess, afterFailure } = call;
  return {
    name,
    label,
    blockedBy: envFault(settings.env, call) ?? deliveryFault(settings, delivery),
    logsSkips: true,
    isPooled: delivery.kind === "email" && delivery.attach.length === 0,
    afterSuccess,
    afterFailure,
    deliver: (attempt) => deliver(call, attempt),
  };
}

/** The messages that were kept, and that Admin has asked for again. They need no mailbox. */
function queueOfMessages({ env }: Settings, receiver: MailReceiver): Queue {
  return {
    name: receiver.name,
    label: receiver.label,
    blockedBy: envFault(env, receiver),
    logsSkips: false,
    isPooled: false,
    afterSuccess: [],
    afterFailure: [],
    async deliver({ content, ...attempt }) {
      if (content.kind !== "message") return CHANGED_KIND;
      const { retryMessage } = await import("./mail-in/receive.ts");
      return retryMessage({ ...attempt, content }, receiver);
    },
  };
}

function smtpFault({ env }: Settings): string | null {
  const url = env("SMTP_URL");
  const usable = url === null || (/^smtps?:\/\//i.test(url) && URL.canParse(url));
  return usable ? null : "SMTP_URL is not an smtp:// or smtps:// address";
}
