import type { Key } from "../../../common/syntax/keywords.ts";
import { cut, type Snippet, slice } from "../../../common/syntax/markdown/snippet.ts";
import type { Delivery } from "../../model/model.ts";
import { literal } from "../../rules/build.ts";
import type { Rule, Template } from "../../rules/tree.ts";
import { TEXT } from "../../rules/types.ts";
import type { Draft } from "../draft.ts";
import { lacksKey, type Topic, valueOfKey } from "../outline/topic.ts";
import { quote } from "../report.ts";
import { readSecret, readTokenSource } from "./credentials.ts";
import { readAttachments } from "./documents.ts";
import { readThread } from "./mail.ts";
import { readLinkedBody } from "./private-links.ts";
import { readBody, readBodyFormat } from "./request-body.ts";
import { findWord } from "./resolve.ts";
import { type RuleLocation, readRule, readTemplate } from "./rules.ts";

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"];
const BARE_ADDRESS = /^[^\s"@{}]+@[^\s"@{}]+$/;
const OWN_HEADERS =
  /^(?:host|content-length|transfer-encoding|connection|idempotency-key|webhook-(?:id|timestamp|signature))$/i;

export function needKey(draft: Draft, topic: Topic, key: Key, suggestion: string): Snippet | null {
  if (topic.heading && !topic.damaged && lacksKey(topic, key)) {
    draft.report.add(
      "missing",
      topic.heading,
      `The call ${quote(topic.heading.text)} has no ${key}.`,
      suggestion,
    );
  }
  return valueOfKey(topic, key);
}

export function readDelivery(draft: Draft, topic: Topic, kind: Key, location: RuleLocation): Delivery | null {
  const at = valueOfKey(topic, kind);
  if (!at) return null;
  if (kind === "Email") return readEmail(draft, topic, at, location);
  const body = readBody(draft, valueOfKey(topic, "Body"), location);
  if (kind === "Request") return readRequest(draft, topic, at, body, location);
  if (/^[A-Za-z_$][\w$]*$/.test(at.text)) return { kind: "run", function: at.text, body };
  draft.report.add(
    "bad-value",
    at,
    `${quote(at.text)} is not the name of a function.`,
    "Write the name alone, as in syncLedger.",
  );
  return null;
}

function readRequest(
  draft: Draft,
  topic: Topic,
  at: Snippet,
  body: Rule | null,
  location: RuleLocation,
): Delivery | null {
  const [word, urlAt] = /^[A-Za-z]+ /.test(at.text) ? cut(at, / /) : [at, null];
  if (!urlAt)
    draft.report.add(
      "bad-value",
      at,
      "A Request is a method and a URL.",
      'Write "POST https://example.com/path", say.',
    );
  const method = urlAt && findWord(draft, word, METHODS, "an HTTP method");
  const url = readTemplate(draft, urlAt, location);
  if (url && urlAt) checkUrl(draft, url, urlAt);
  const bodyAt = valueOfKey(topic, "Body");
  if (bodyAt && method === "GET")
    draft.report.add("no-meaning", bodyAt, "A GET has no body.", "Use POST, or put the values in the URL.");
  const headers = topic.entries.flatMap(({ key, value }) =>
    key === "Header" && value.text ? (readHeader(draft, value, location) ?? []) : [],
  );
  const signWith = readSecret(draft, valueOfKey(topic, "Sign with"));
  const tokenAt = valueOfKey(topic, "Token from");
  if (tokenAt && headers.some(({ name }) => name.toLowerCase() === "authorization")) {
    const message = "Token from sets the header Authorization, and so does a Header.";
    draft.report.add("duplicate", tokenAt, message, "Remove one of them.");
  }
  const tokenFrom = readTokenSource(draft, tokenAt);
  const format = readBodyFormat(draft, topic, body);
  return method && url
    ? { kind: "request", method, url, headers, body, signWith, tokenFrom, ...format }
    : null;
}

/** Data from a record must never decide where a request goes. */
function checkUrl(draft: Draft, url: Template, at: Snippet): void {
  const firstData = url.findIndex((piece) => piece.kind !== "text" && piece.rule.kind !== "env");
  const fixed = (firstData < 0 ? url : url.slice(0, firstData))
    .map((piece) => (piece.kind === "text" ? piece.text : "env"))
    .join("");
  const startsWithEnv = url[0]?.kind === "value" && firstData !== 0;
  const hostIsEnded = /^[^/?#]*[^/?#:][/?#]/.test(fixed.replace(/^[^/?#]*:\/\//, ""));
  if (firstData >= 0 && !hostIsEnded) {
    const suggestion = "Begin with https://host/ or {env.NAME}/, and put other values after that slash.";
    draft.report.add("unsafe-url", at, "Only env or plain text can give a URL its host.", suggestion);
  } else if (
    /\s/.test(fixed) ||
    !(startsWithEnv || (/^https?:\/\/[^/]/i.test(fixed) && (fixed.includes("env") || URL.canParse(fixed))))
  ) {
    draft.report.add(
      "bad-value",
      at,
      `${quote(at.text)} is not a URL.`,
      "Begin with https:// or {env.NAME}, and write %20 for a space.",
    );
  }
}

function readHeader(
  draft: Draft,
  at: Snippet,
  location: RuleLocation,
): { name: string; value: Template } | null {
  const [name, valueAt] = cut(at, /:/);
  if (!valueAt?.text || !/^[\w-]+$/.test(name.text)) {
    draft.report.add(
      "bad-value",
      at,
      "A Header is a name, a colon and a value.",
      'Write "Authorization: Bearer {env.TOKEN}", say.',
    );
    return null;
  }
  if (OWN_HEADERS.test(name.text))
    draft.report.add("reserved-name", name, `The engine sets ${name.text} itself.`, "Remove this header.");
  const value = readTemplate(draft, valueAt, location);
  return value && { name: name.text, value };
}

function readEmail(draft: Draft, topic: Topic, at: Snippet, location: RuleLocation): Delivery | null {
  const to = readAddresses(draft, at, location);
  const replyTo = readReplyTo(draft, valueOfKey(topic, "Reply to"), location);
  const thread = readThread(draft, topic, location);
  const subject = readTemplate(draft, needKey(draft, topic, "Subject", 'Add "- Subject: …".'), location);
  if (topic.body.length === 0) {
    draft.report.add(
      "missing",
      at,
      "This email has no body.",
      "Write it below the list, with > before each line.",
    );
    return null;
  }
  const body = readLinkedBody(draft, topic, location);
  const attach = readAttachments(draft, valueOfKey(topic, "Attach"), location);
  return to && subject && body ? { kind: "email", to, replyTo, thread, subject, ...body, attach } : null;
}

/** It is a mail header as much as a rule, so it is also written as the other headers are. */
function readReplyTo(draft: Draft, at: Snippet | null, location: RuleLocation): Rule | null {
  if (!at) return null;
  if (BARE_ADDRESS.test(at.text)) return literal(at.text, TEXT);
  if (/^\{[^{}]+\}$/.test(at.text)) return readAddresses(draft, slice(at, 1, at.text.length - 1), location);
  return readAddresses(draft, at, location);
}

function readAddresses(draft: Draft, at: Snippet | null, location: RuleLocation): Rule | null {
  if (at && /^[^\s"]*\{[^"]*@[^"]*$/.test(at.text)) {
    const suggestion = 'Join its pieces with +, as in "desk+" + id + "@example.com".';
    draft.report.add("syntax", at, "An address is a rule, not a template.", suggestion);
    return null;
  }
  if (at && BARE_ADDRESS.test(at.text)) {
    draft.report.add("syntax", at, "This is a rule, so an address needs quotes.", `Write "${at.text}".`);
    return null;
  }
  const rule = readRule(draft, at, location);
  if (!at || !rule) return null;
  const type = rule.type.kind === "list" ? rule.type.item : rule.type;
  if (type.kind === "text" || (type.kind === "record" && type.entity === "user")) return rule;
  draft.report.add(
    "wrong-type",
    at,
    "This gives neither users nor addresses.",
    "Name a User, an email field, or a list of either.",
  );
  return null;
}
