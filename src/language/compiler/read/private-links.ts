import { IMPLIED_ROLES } from "../../../common/syntax/keywords.ts";
import { type Snippet, slice } from "../../../common/syntax/markdown/snippet.ts";
import { DAY_MS } from "../../../common/values/duration.ts";
import type { MailBody } from "../../model/documents.ts";
import type { Limits } from "../../model/model.ts";
import { thisRecord } from "../../rules/build.ts";
import type { Template, TemplatePiece } from "../../rules/tree.ts";
import { type Draft, placeOf } from "../draft.ts";
import { type Topic, valueOfKey } from "../outline/topic.ts";
import { findRoles } from "./resolve.ts";
import { type RuleLocation, readTemplate } from "./rules.ts";
import { readMailBody } from "./table-of.ts";

/** A doubled brace is plain text, and is matched only to be passed over. */
const PRIVATE_LINK = /\{\{|(\{ *private +link *\})/gi;

const USUAL_DAYS = 30;
const MOST_YEARS = 100;

function placesIn(text: Snippet): { start: number; end: number }[] {
  return [...text.text.matchAll(PRIVATE_LINK)].flatMap(({ index, 1: found }) =>
    found ? { start: index, end: index + found.length } : [],
  );
}

/** An Email's body, with the role of its `Link as` if it has one. */
export function readLinkedBody(
  draft: Draft,
  topic: Topic,
  location: RuleLocation,
): { body: MailBody; linkAs?: string } | null {
  const at = valueOfKey(topic, "Link as");
  const [use] = topic.body.flatMap((line) => placesIn(line).map(({ start, end }) => slice(line, start, end)));
  if (!at) {
    if (use && !draft.entities.get(location.entity ?? "")?.fields.has("private_link")) {
      const suggestion = 'Add "- Link as: Supplier", say, with a role of section 6.';
      draft.report.add("missing", use, "A private link needs the role that it gives.", suggestion);
      return null;
    }
    const body = readMailBody(draft, topic.body, location);
    return body && { body };
  }
  const linkAs = readRole(draft, at, location);
  if (!use) {
    const suggestion = "Write {private link} in the body, or remove this key.";
    draft.report.add("unused", at, "This email's body has no private link.", suggestion);
  }
  const body = readMailBody(draft, topic.body, location, readWithLinks);
  if (!body || linkAs === null) return null;
  return use ? { body, linkAs } : { body };
}

function readRole(draft: Draft, at: Snippet, { entity }: RuleLocation): string | null {
  const definition = draft.entities.get(entity ?? "");
  if (!definition) {
    const suggestion = "Name its entity under For.";
    draft.report.add(
      "missing",
      at,
      "A private link leads to one record, and this call has none.",
      suggestion,
    );
    return null;
  }
  if (definition.parent) {
    const message = `${definition.label} is a part, which has no page for a link to lead to.`;
    draft.report.add("no-meaning", at, message, "Make this a call for the record that holds it.");
    return null;
  }
  const [role, ...others] = findRoles(draft, at);
  if (role === undefined) return null;
  if (others.length === 0 && !IMPLIED_ROLES.some((implied) => implied === role)) return role;
  const suggestion = 'Name one of the table "Role | Who" in section 6.';
  draft.report.add("bad-value", at, "A private link gives one declared role.", suggestion);
  return null;
}

function readWithLinks(draft: Draft, text: Snippet, location: RuleLocation): Template | null {
  const link: TemplatePiece = { kind: "link", rule: thisRecord(location.entity ?? ""), isPrivate: true };
  const places = placesIn(text);
  const between = [0, ...places.map(({ end }) => end)].map((from, index) => {
    const to = places[index]?.start ?? text.text.length;
    return from === to ? [] : readTemplate(draft, slice(text, from, to), location);
  });
  if (between.includes(null)) return null;
  return between.flatMap((pieces, index) => [...(index > 0 ? [link] : []), ...(pieces ?? [])]);
}

/** Where nothing mails a link, the name is free for a constant of the author's own. */
export function linkLastsOf(draft: Draft, isNeeded: boolean): Limits["linkLasts"] {
  const constant = isNeeded ? draft.constants.get("LINK_LASTS") : undefined;
  const usual = { milliseconds: USUAL_DAYS * DAY_MS };
  if (!constant) return usual;
  const { type, value } = constant;
  const most = MOST_YEARS * (type.kind === "months" ? 12 : 366 * DAY_MS);
  if (typeof value === "number" && value > 0 && value <= most)
    return type.kind === "months" ? { months: value } : { milliseconds: value };
  draft.report.add(
    "bad-value",
    placeOf(draft, constant),
    "LINK_LASTS is one of the engine's limits, and cannot have this value.",
    `Give it a duration above 0 and up to ${MOST_YEARS} years, such as duration("P14D").`,
  );
  return usual;
}
