import { type Snippet, slice } from "../../../common/syntax/markdown/snippet.ts";
import type { Delivery } from "../../model/model.ts";
import { fieldRule } from "../../rules/build.ts";
import { pageLink, passesLinksOn } from "../../rules/page-links.ts";
import type { Rule } from "../../rules/tree.ts";
import type { Draft } from "../draft.ts";
import { type Topic, valueOfKey } from "../outline/topic.ts";
import { findWord } from "./resolve.ts";
import { type RuleLocation, readRule } from "./rules.ts";

const QUOTED_TEXT = /"(?:[^"\\]|\\.)*"/g;
const LINK_IN_BRACES = /\{\s*((?:\w+\.)*link)\s*\}/g;

/** The Body of a Request or a Run, in which `link` is a value. */
export function readBody(draft: Draft, at: Snippet | null, location: RuleLocation): Rule | null {
  const body = readRule(draft, at, { ...location, linkTo: (record) => linkTo(draft, record) });
  if (!at || !body) return null;
  if (!passesLinksOn(body)) {
    const message =
      "A link is complete only as the call is sent, so a rule cannot compare it or take it apart.";
    draft.report.add("not-allowed-here", at, message, "Give it as a value, or join it to text with +.");
  }
  for (const text of at.text.matchAll(QUOTED_TEXT)) {
    for (const { 0: braces, 1: link, index } of text[0].matchAll(LINK_IN_BRACES)) {
      draft.report.add(
        "not-a-template",
        slice(at, text.index + index, text.index + index + braces.length),
        `A quoted text in a Body is no template, so ${braces} is sent as it stands.`,
        `Join the link to the text, as in "See " + ${link}.`,
      );
    }
  }
  return body;
}

/** A part has no page but its parent's. */
function linkTo(draft: Draft, record: Rule, met: readonly string[] = []): Rule | undefined {
  if (record.type.kind !== "record") return undefined;
  const { entity } = record.type;
  const parent = [...(draft.entities.get(entity)?.fields.values() ?? [])].find(
    ({ type }) => type.kind === "part of",
  );
  if (!parent || met.includes(entity)) return pageLink(record, entity);
  return linkTo(draft, fieldRule(record, parent), [...met, entity]);
}

export function readBodyFormat(
  draft: Draft,
  topic: Topic,
  body: Rule | null,
): Pick<Delivery & { kind: "request" }, "sendAs" | "numbers"> {
  const sendAsAt = valueOfKey(topic, "Send as");
  const sendAs = findWord(draft, sendAsAt, ["json", "form"], "a way to send a Body") ?? "json";
  const numbers = findWord(draft, valueOfKey(topic, "Numbers"), ["text", "plain"], "a way to write numbers");
  if (sendAsAt && sendAs === "form" && body && body.type.kind !== "context" && body.type.kind !== "record") {
    const suggestion = "Write the Body as { name: value, … }.";
    draft.report.add("wrong-type", sendAsAt, "A form needs a name for each value.", suggestion);
  }
  return { sendAs, numbers: numbers ?? "text" };
}
