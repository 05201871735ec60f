import type { Key } from "../../../common/syntax/keywords.ts";
import { listItems } from "../../../common/syntax/markdown/inline.ts";
import type { Snippet } from "../../../common/syntax/markdown/snippet.ts";
import type { Call, Named, Receiver, Renamed } from "../../model/model.ts";
import type { Type } from "../../rules/types.ts";
import { type Draft, place } from "../draft.ts";
import { helpOf, type Topic, valueOfKey } from "../outline/topic.ts";
import { quote } from "../report.ts";
import { readVerification } from "./credentials.ts";
import { needKey, readDelivery } from "./deliveries.ts";
import { formerNameOf, Namespace } from "./labels.ts";
import { MAIL_RECEIVER_KEYS, receivesMail } from "./mail.ts";
import { findEntity, findWord } from "./resolve.ts";
import { type RuleLocation, readCondition, readEffects, readRule } from "./rules.ts";
import { warnOfSecretHeaders, webhookVariables } from "./webhook-headers.ts";

const OUTGOING: readonly Key[] = ["For", "On", "When", "Then", "Failing"];

/** The key that decides what a call is, and the other keys that it then takes. */
const KINDS = new Map<Key, readonly Key[]>([
  ["Request", [...OUTGOING, "Header", "Body", "Sign with", "Token from", "Send as", "Numbers"]],
  ["Email", [...OUTGOING, "Subject", "Reply to", "Thread", "Attach", "Link as"]],
  ["Run", [...OUTGOING, "Body"]],
  ["Receive", ["Verify with", "Once per", "When", "Then"]],
]);

const WRITES: Call["on"] = ["create", "update", "delete"];
const JSON_TYPE: Type = { kind: "json" };

export interface DeclaredCall {
  readonly named: Named & Renamed;
  readonly at: Snippet;
  readonly topic: Topic;
  readonly kind: Key;
  readonly entity: string | null;
}

/** Declares the calls, so that effects can name them. */
export function declareCalls(draft: Draft, topics: readonly Topic[]): DeclaredCall[] {
  const names = new Namespace(draft, "call");
  return topics.flatMap((topic) => {
    const label = names.declare(topic.heading, { renamable: true });
    if (!label) return [];
    const kind = kindOf(draft, topic, label.at);
    const forAt = kind === "Receive" && !receivesMail(topic) ? null : valueOfKey(topic, "For");
    const entity = findEntity(draft, forAt)?.name ?? null;
    if (!kind || (forAt && !entity)) {
      draft.vocabulary.broken.add(label.name);
      return [];
    }
    if (kind !== "Receive") draft.vocabulary.calls.set(label.name, { entity });
    const named = {
      name: label.name,
      label: label.label,
      was: formerNameOf(label),
      line: draft.report.lineOf(label.at),
    };
    return { named, at: label.at, topic, kind, entity };
  });
}

function kindOf(draft: Draft, topic: Topic, heading: Snippet): Key | null {
  const kind = topic.entries.find((entry) => KINDS.has(entry.key))?.key;
  if (!kind) {
    const message = `The call ${quote(heading.text)} does not say what it does.`;
    if (!topic.damaged && !topic.hasUnknownKey)
      draft.report.add("missing", heading, message, "Give it the key Request, Email, Run or Receive.");
    return null;
  }
  const allowed = kind === "Receive" && receivesMail(topic) ? MAIL_RECEIVER_KEYS : KINDS.get(kind);
  for (const { key, at } of topic.entries) {
    if (key === kind || allowed?.includes(key)) continue;
    const suggestion = KINDS.has(key) ? "Give it a ### heading of its own." : "Remove it.";
    draft.report.add("no-meaning", at, `${key} has no meaning beside ${kind}.`, suggestion);
  }
  return kind;
}

export function readCalls(draft: Draft, declared: readonly DeclaredCall[]): Map<string, Call> {
  const calls = new Map<string, Call>();
  for (const { named, at, topic, kind, entity } of declared) {
    if (kind === "Receive") continue;
    const location: RuleLocation = { place: "a call", entity };
    const onAt = valueOfKey(topic, "On");
    if (onAt && !entity) needKey(draft, topic, "For", "Name the entity whose records set it off.");
    const on = listItems(onAt).flatMap((item) => findWord(draft, item, WRITES, "a kind of write") ?? []);

    const parts = {
      on: [...new Set(on)],
      when: readCondition(draft, valueOfKey(topic, "When"), location),
      afterSuccess: readEffects(
        draft,
        valueOfKey(topic, "Then"),
        {
          ...location,
          variables: new Map([["response", JSON_TYPE]]),
        },
        topic,
      ),
      afterFailure: readEffects(draft, valueOfKey(topic, "Failing"), location, topic),
      // Last, because the procedures that those use are no help text.
      help: helpOf(topic),
    };
    const delivery = readDelivery(draft, topic, kind, location);
    if (delivery) calls.set(named.name, place(draft, { ...named, ...parts, entity, delivery }, at));
  }
  return calls;
}

export function readReceivers(draft: Draft, declared: readonly DeclaredCall[]): Receiver[] {
  const location: RuleLocation = {
    place: "a Receive",
    entity: null,
    variables: webhookVariables(draft),
  };
  const paths = new Map<string, Snippet>();
  return declared.flatMap(({ named, at, topic, kind }) => {
    const path = kind === "Receive" && !receivesMail(topic) ? valueOfKey(topic, "Receive") : null;
    if (!path) return [];
    if (/^\/hooks(?:\/[\w~-]+)+$/.test(path.text))
      draft.report.once(paths, path.text, path, `The path ${path.text}`);
    else {
      const suggestion = `Write a path such as /hooks/${encodeURI(named.name.replaceAll("_", "-"))}.`;
      draft.report.add("bad-value", path, `${quote(path.text)} is not a path under /hooks/.`, suggestion);
    }
    const secret = needKey(
      draft,
      topic,
      "Verify with",
      'Add "- Verify with: env.NAME", or anyone could call it.',
    );
    const receiver: Receiver = {
      ...named,
      path: path.text,
      verifyWith: readVerification(draft, secret),
      oncePer: readRule(draft, valueOfKey(topic, "Once per"), location),
      when: readCondition(draft, valueOfKey(topic, "When"), location),
      effects: readEffects(draft, valueOfKey(topic, "Then"), location, topic),
    };
    warnOfSecretHeaders(draft, receiver, at);
    return place(draft, receiver, at);
  });
}
