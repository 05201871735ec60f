import type { TypeCell } from "../../../common/field-types/definition.ts";
import { definitionOf, FIELD_KINDS, SYNTAX_HINTS } from "../../../common/field-types/index.ts";
import type { FieldType } from "../../../common/protocol/field-type.ts";
import { listItems } from "../../../common/syntax/markdown/inline.ts";
import { after, cut, type Snippet } from "../../../common/syntax/markdown/snippet.ts";
import { nameOf } from "../../rules/names.ts";
import type { Draft } from "../draft.ts";
import { quote } from "../report.ts";
import { Namespace } from "./labels.ts";
import { findEntity } from "./resolve.ts";

export interface WrittenType {
  readonly type: FieldType;
  /** The name after `as`. */
  readonly wayBack?: Snippet | null;
  readonly choicesWere?: ReadonlyMap<string, string>;
}

/** Null, and reported, if it is not a type. */
export function readType(draft: Draft, at: Snippet): WrittenType | null {
  const name = nameOf(at.text);
  // An entity may be called Email or File: then its exact label means it, and lower case the type.
  const isEntity = draft.entities.get(name)?.label === at.text && at.text !== at.text.toLowerCase();
  if (isEntity) return { type: { kind: "reference", entity: name } };
  const cell = new Cell(draft, at);
  for (const kind of FIELD_KINDS) {
    const type = definitionOf({ kind }).syntax.parse(cell);
    if (cell.isRefused) return null;
    if (!type) continue;
    if (type.kind === "part of" && !cell.wayBack) reportUnnamedParts(draft, at, type.entity);
    return { type, wayBack: cell.wayBack, choicesWere: cell.choicesWere };
  }
  return reportUnknown(draft, at);
}

/** Keeps what a type's syntax read that is no part of the type itself. */
class Cell implements TypeCell {
  readonly text: string;
  readonly currency: string;
  readonly namesEntity: boolean;
  wayBack: Snippet | null = null;
  choicesWere: ReadonlyMap<string, string> | undefined;
  isRefused = false;
  readonly #draft: Draft;
  readonly #at: Snippet;

  constructor(draft: Draft, at: Snippet) {
    this.#draft = draft;
    this.#at = at;
    this.text = at.text;
    this.currency = draft.settings.currency;
    this.namesEntity = draft.entities.has(nameOf(splitWayBack(draft, at)[0].text));
  }

  is(words: string): boolean {
    return /^[\w -]+$/.test(this.text) && nameOf(this.text) === nameOf(words);
  }

  choicesAfter(prefix: RegExp): string[] | null {
    const list = after(this.#at, prefix);
    if (!list) return null;
    if (list.text === "") {
      return this.#report("missing", "This type has no choices.", `List them: "${this.text} Small, Large".`);
    }
    // Choices are values, so "A+" and "A-" differ although their names would not.
    const names = new Namespace(this.#draft, "choice", (label) => label.toLowerCase());
    const choices = listItems(list).flatMap((item) => names.declare(item, { renamable: true }) ?? []);
    this.choicesWere = new Map(choices.flatMap(({ label, was }) => (was ? [[label, was.text]] : [])));
    return choices.map(({ label }) => label);
  }

  entityAfter(prefix: RegExp | null): string | null {
    // An entity's own label may begin as a prefix does.
    const rest = prefix ? !this.namesEntity && after(this.#at, prefix) : this.#at;
    if (!rest) return null;
    const [target, wayBack] = splitWayBack(this.#draft, rest);
    if (!prefix && !this.namesEntity && !wayBack) return null;
    const entity = findEntity(this.#draft, target);
    if (!entity && wayBack) this.#draft.report.excuse(wayBack.text);
    this.wayBack = wayBack;
    this.isRefused = !entity;
    return entity?.name ?? null;
  }

  pathAfter(prefix: RegExp): string[] | null {
    return (!this.namesEntity && after(this.#at, prefix)?.text.split(".").map(nameOf)) || null;
  }

  refuse(message: string, suggestion: string): null {
    return this.#report("bad-value", message, suggestion);
  }

  #report(code: "missing" | "bad-value", message: string, suggestion: string): null {
    this.#draft.report.add(code, this.#at, message, suggestion);
    this.isRefused = true;
    return null;
  }
}

function splitWayBack(draft: Draft, at: Snippet): [Snippet, Snippet | null] {
  return draft.entities.has(nameOf(at.text)) ? [at, null] : cut(at, / as (?!.*? as )/i);
}

function reportUnnamedParts(draft: Draft, at: Snippet, parent: string): void {
  const label = draft.entities.get(parent)?.label;
  const message = `This does not say what ${label} calls its parts.`;
  draft.report.add("missing", at, message, `Write "part of ${label} as lines", say.`);
}

function reportUnknown(draft: Draft, at: Snippet): null {
  if (draft.report.isExcused(at.text)) return null;
  const message = `There is no type or entity ${quote(at.text)}.`;
  const ours = SYNTAX_HINTS.find(({ aliases }) => aliases?.test(at.text.toLowerCase()))?.example;
  const types = SYNTAX_HINTS.flatMap(({ usage, example }) => (usage === example ? usage : []));
  const known = ours ? [] : [...types, ...[...draft.entities.values()].map(({ label }) => label)];
  const all = `Use ${SYNTAX_HINTS.map(({ usage }) => usage).join(", ")}, or an entity.`;
  draft.report.unknown("unknown-type", at, message, known, ours ? `Did you mean "${ours}"?` : all);
  return null;
}
