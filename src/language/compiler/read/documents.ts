import { listItems } from "../../../common/syntax/markdown/inline.ts";
import type { Snippet } from "../../../common/syntax/markdown/snippet.ts";
import { type Document, PAPERS, type Paper, rulesOfDocument } from "../../model/documents.ts";
import { thisRecord } from "../../rules/build.ts";
import { documentRule } from "../../rules/check/documents.ts";
import { nameOf } from "../../rules/names.ts";
import type { Rule } from "../../rules/tree.ts";
import { itemType } from "../../rules/types.ts";
import type { Draft } from "../draft.ts";
import { checkQuotedTable, rowsOf, type Topic, valueOfKey } from "../outline/topic.ts";
import { quote } from "../report.ts";
import { readDocumentBody } from "./document-body.ts";
import { splitLabel } from "./labels.ts";
import { findWord } from "./resolve.ts";
import { type RuleLocation, readRule, readTemplate } from "./rules.ts";

/** The regions whose paper is Letter, by the Unicode CLDR. */
const LETTER_REGIONS = "BZ CA CL CO CR GT MX NI PA PH PR SV US VE".split(" ");

function paperOf(locale: string): Paper {
  return LETTER_REGIONS.includes(new Intl.Locale(locale).maximize().region ?? "") ? "Letter" : "A4";
}

/**
 * Reads the templates of section 2 before any effect, since an effect that keeps a document reads all that it shows.
 * The rest of each screen's row, and any mistake in it, is left to `readScreens`.
 */
export function readDocuments(draft: Draft, topics: readonly Topic[]): Map<string, Document> {
  const documents = new Map<string, Document>();
  const templates = new Set<Topic>();
  for (const row of rowsOf(topics, "screens")) {
    const at = row.get("Screen");
    if (!at || !/^document\b/i.test(row.get("View")?.text ?? "")) continue;
    const { name, label } = splitLabel(at);
    const topic = topics.find(({ heading }) => heading && splitLabel(heading).name === name);
    const entity = draft.entities.get(nameOf(row.get("Of")?.text ?? ""))?.name;
    if (topic) templates.add(topic);
    if (!topic?.body.some(({ text }) => text !== "")) {
      const suggestion = `Add "### ${label}" below, and under it the text, with > before each line.`;
      draft.report.add("missing", at, `The document ${label} has no template.`, suggestion);
    }
    if (!topic || !entity) {
      draft.vocabulary.broken.add(name);
      continue;
    }
    const location: RuleLocation = { place: "a document", entity };
    const images = new Map<string, { line: number; column: number }>();
    const document: Document = {
      name,
      label,
      entity,
      line: draft.report.lineOf(at),
      paper:
        findWord(draft, valueOfKey(topic, "Paper"), PAPERS, "a paper size") ?? paperOf(draft.settings.locale),
      fileName: readTemplate(draft, valueOfKey(topic, "File name"), location) ?? [
        { kind: "text", text: `${label} ` },
        { kind: "value", rule: thisRecord(entity) },
      ],
      footer: readTemplate(draft, valueOfKey(topic, "Footer"), location) ?? [],
      body: readDocumentBody(draft, topic.body, location, (path, where) => {
        if (!images.has(path)) images.set(path, draft.report.positionOf(where));
      }),
      images,
    };
    documents.set(name, document);
    draft.vocabulary.documents.set(name, { entity, reads: rulesOfDocument(draft, document) });
  }
  for (const topic of topics) if (!templates.has(topic)) checkIsProse(draft, topic);
  return documents;
}

function checkIsProse(draft: Draft, { entries, body }: Topic): void {
  checkQuotedTable(body, draft.report);
  for (const { key, at } of entries) {
    const suggestion = 'Put it under the ### heading of a screen whose View is "document".';
    draft.report.add("no-meaning", at, `${key} has a meaning only for a document.`, suggestion);
  }
}

/** The `Attach` of an Email, as rules that each give a file or a list of files. */
export function readAttachments(draft: Draft, list: Snippet | null, location: RuleLocation): Rule[] {
  return listItems(list).flatMap((at) => readAttachment(draft, at, location) ?? []);
}

function readAttachment(draft: Draft, at: Snippet, location: RuleLocation): Rule | null {
  const called = /^document *\((.*)\)$/.exec(at.text)?.[1];
  const name = nameOf(called ?? at.text);
  const words = at.text.includes(".") ? undefined : draft.vocabulary.documents.get(name);
  const field = draft.entities.get(location.entity ?? "")?.fields.get(name);
  if (words && !called && field && givesFiles(field.ruleType)) {
    const message = `${quote(at.text)} is both a document and a field.`;
    draft.report.add("duplicate", at, message, `Write document(${name}) or this.${name}.`);
  } else if (words && words.entity !== location.entity) {
    const label = draft.entities.get(words.entity)?.label;
    const message = `${quote(at.text)} is a document of ${label}, which this call is not for.`;
    draft.report.add("wrong-type", at, message, `Write "- For: ${label}".`);
  } else if (words) {
    return documentRule(name, words, thisRecord(words.entity));
  } else if (draft.vocabulary.broken.has(name)) {
    return null;
  } else if (called !== undefined || (!field && /^[\p{L}\p{M}\p{N} _]+$/u.test(at.text))) {
    const files = [...(draft.entities.get(location.entity ?? "")?.fields.values() ?? [])];
    const known = [
      ...draft.vocabulary.documents.keys(),
      ...files.filter((each) => givesFiles(each.ruleType)).map((each) => each.name),
    ];
    const advice = 'Name a screen whose View is "document", or a "file" or "files" field.';
    draft.report.unknown(
      "unknown-name",
      at,
      `There is no document or field ${quote(at.text)}.`,
      known,
      advice,
    );
  } else {
    // A path may be written with labels, as in Shows.
    const isPath = /^[\p{L}\p{M}\p{N} _.]+$/u.test(at.text);
    const text = isPath ? at.text.split(".").map(nameOf).join(".") : at.text;
    const rule = readRule(draft, { ...at, text }, location);
    if (!rule || givesFiles(rule.type)) return rule;
    const suggestion = 'Name a document, or a "file" or "files" field.';
    draft.report.add("wrong-type", at, `${quote(at.text)} gives no file.`, suggestion);
  }
  return null;
}

function givesFiles(type: Rule["type"]): boolean {
  return type.kind === "file" || itemType(type).kind === "file";
}
