import { about } from "../build.ts";
import { nameOf } from "../names.ts";
import { quoted } from "../syntax/source.ts";
import type { Syntax } from "../syntax/syntax.ts";
import type { Rule } from "../tree.ts";
import type { Type } from "../types.ts";
import type { DocumentWords } from "../vocabulary.ts";
import type { Checker } from "./checker.ts";
import { check } from "./expression.ts";
import { thisRecord } from "./names.ts";
import { labelOfEntity } from "./wording.ts";

export function documentRule(document: string, { reads }: DocumentWords, record: Rule): Rule {
  const items = reads.map((rule) => about(record, rule));
  return { kind: "document", document, record, items, type: { kind: "file" } };
}

/**
 * What an effect gives a field of type `into`: a rule, or `document(name)`, which may stand nowhere else. The document is of
 * the first of these that has its entity: `holder`, whose field is set; `this`; the variables of the loops around it.
 */
export function checkAssigned(
  checker: Checker,
  syntax: Syntax,
  into: Type | undefined,
  holder: Rule | null,
): Rule | null {
  const { documents = new Map<string, DocumentWords>(), namedRules, broken } = checker.context.vocabulary;
  if (syntax.kind !== "call" || syntax.name.text !== "document") return check(checker, syntax);
  // An author's own rule of that name comes first.
  if (namedRules?.has("document") || broken.has("document()")) return check(checker, syntax);
  const [given, ...more] = syntax.items;
  if (given?.kind !== "name" || more.length > 0) {
    const suggestion = `Write document(${[...documents.keys()][0] ?? "invoice"}), say.`;
    return checker.report("syntax", syntax, "document() takes the name of one document.", suggestion);
  }
  const name = nameOf(given.name.text);
  const words = documents.get(name);
  if (!words) {
    if (broken.has(name)) return null;
    const advice = 'Declare it in section 2, as a screen with the View "document".';
    const message = `There is no document ${quoted(given.name.text)}.`;
    return checker.unknown(given.name, message, documents.keys(), advice);
  }
  if (into && into.kind !== "file")
    return checker.report("wrong-type", syntax, "A document is one file.", 'Keep it in a "file" field.');
  const looped = checker.bindings.filter(({ by }) => by === "for").map(({ variable }) => variable);
  const record = [holder, thisRecord(checker), ...looped.toReversed()].find(
    (candidate) => candidate?.type.kind === "record" && candidate.type.entity === words.entity,
  );
  if (record) return documentRule(name, words, record);
  if (looped.includes(null)) return null;
  const label = labelOfEntity(checker, words.entity);
  return checker.report(
    "wrong-type",
    syntax,
    `${quoted(given.name.text)} is a document of ${label}, and there is no such record here.`,
    `Use it in an effect of ${label}, or in a "for" over such records.`,
  );
}
