import type { Key } from "../../../common/syntax/keywords.ts";
import { cut } from "../../../common/syntax/markdown/snippet.ts";
import { type MailReceiver, MESSAGE_MEMBERS, threadEntityOf } from "../../model/mail.ts";
import type { Call } from "../../model/model.ts";
import type { Rule } from "../../rules/tree.ts";
import { recordType, type Type } from "../../rules/types.ts";
import { type Draft, place } from "../draft.ts";
import { type Topic, valueOfKey } from "../outline/topic.ts";
import type { DeclaredCall } from "./calls.ts";
import { readSecret, readTokenSource } from "./credentials.ts";
import { type RuleLocation, readCondition, readEffects, readRule } from "./rules.ts";

/** The keys that go with `Receive: mail`. */
export const MAIL_RECEIVER_KEYS: readonly Key[] = ["For", "When", "Then", "Token from"];

export function receivesMail(topic: Topic): boolean {
  const receive = topic.entries.find(({ key }) => key === "Receive");
  return /^mail(?:\s|$)/i.test(receive?.value.text ?? "");
}

export function readMailReceivers(
  draft: Draft,
  declared: readonly DeclaredCall[],
  calls: ReadonlyMap<string, Call>,
): MailReceiver[] {
  const threaded = new Set([...calls.values()].map(threadEntityOf));
  const areAllRead = declared.every(({ kind, named }) => kind !== "Email" || calls.has(named.name));
  return declared.flatMap(({ named, at, topic, kind, entity }) => {
    const receive = kind === "Receive" && receivesMail(topic) ? valueOfKey(topic, "Receive") : null;
    if (!receive) return [];
    const [, mailboxAt] = cut(receive, /\s/);
    if (!mailboxAt?.text)
      draft.report.add("missing", receive, "This does not name a mailbox.", 'Write "mail env.IMAP_URL".');
    if (entity && areAllRead && !threaded.has(entity)) {
      draft.report.add(
        "unused",
        valueOfKey(topic, "For") ?? at,
        'No Email belongs to the thread of such a record, so "thread" is always null.',
        "Give an Email this For, or a Thread that names the record.",
      );
    }
    const entries = new Map(Object.entries(MESSAGE_MEMBERS));
    const variables = new Map<string, Type>([["request", { kind: "context", entries }]]);
    if (entity) variables.set("thread", recordType(entity));
    const location: RuleLocation = { place: "a Receive", entity: null, variables };
    const receiver: MailReceiver = {
      ...named,
      mailbox: readSecret(draft, mailboxAt?.text ? mailboxAt : null) ?? "",
      tokenFrom: readTokenSource(draft, valueOfKey(topic, "Token from")),
      entity,
      when: readCondition(draft, valueOfKey(topic, "When"), location),
      effects: readEffects(draft, valueOfKey(topic, "Then"), location, topic),
    };
    return place(draft, receiver, at);
  });
}

/** An Email's `Thread`; null if it is left out. */
export function readThread(draft: Draft, topic: Topic, location: RuleLocation): Rule | null {
  const at = valueOfKey(topic, "Thread");
  const rule = readRule(draft, at, location);
  if (!at || !rule || rule.type.kind === "record") return rule;
  draft.report.add("wrong-type", at, "A Thread is one record.", 'Name a reference, or write "this".');
  return null;
}
