import { about, fieldRule, variable } from "../rules/build.ts";
import type { Rule, Template, TemplatePiece } from "../rules/tree.ts";
import { itemType, listType } from "../rules/types.ts";
import { mapChildren } from "../rules/walk.ts";
import { entityOf, fieldOf } from "./lookup.ts";
import type { Model, Named } from "./model.ts";

export const PAPERS = ["A4", "Letter"] as const;

export type Paper = (typeof PAPERS)[number];

export type Alignment = "left" | "center" | "right";

export interface Emphasis {
  readonly bold?: true;
  readonly italic?: true;
}

/** What a document is built of, both as a template and filled in. Only a template has `Other` blocks. */
export type Block<Text, Other = never> =
  | { readonly kind: "heading"; readonly level: number; readonly text: Text }
  | { readonly kind: "paragraph"; readonly align: Alignment; readonly text: Text }
  /** `start` is null for bullets. */
  | {
      readonly kind: "list";
      readonly start: number | null;
      readonly items: readonly (readonly Block<Text, Other>[])[];
    }
  /** Without a head, it only sets its cells side by side. */
  | {
      readonly kind: "table";
      readonly align: readonly Alignment[];
      readonly head: readonly Text[] | null;
      readonly rows: readonly (readonly Text[])[];
    }
  | { readonly kind: "rule" }
  /** `path` is a key of the model's `images`. */
  | { readonly kind: "image"; readonly path: string }
  | Other;

/** `{table of lines: What, Amount}`, in a document or a mail. */
export interface TableOf {
  readonly kind: "table of";
  readonly list: Rule;
  /** In a `cell`, `this` is one record of the list. */
  readonly columns: readonly { readonly label: string; readonly align: Alignment; readonly cell: Template }[];
}

export type MailBody = readonly (TemplatePiece | TableOf)[];

export type TemplateText = readonly (Emphasis & { readonly piece: TemplatePiece })[];

export type TemplateBlock = Block<TemplateText, TableOf>;

/** The template of the screen that has this name. That screen's Where and For say who is offered it. */
export interface Document extends Named {
  readonly entity: string;
  readonly paper: Paper;
  readonly fileName: Template;
  readonly footer: Template;
  readonly body: readonly TemplateBlock[];
  /** Where each image is first named, by its path from the specification's folder. */
  readonly images: ReadonlyMap<string, { readonly line: number; readonly column: number }>;
}

/** Its variable has a fixed name, so that one text always compiles to the same rule, as a migration's comparison needs. */
function mapped(list: Rule, bodyOf: (item: Rule) => Rule): Rule {
  const body = bodyOf(variable("row@", itemType(list.type)));
  const type = body.type.kind === "list" ? body.type : listType(body.type);
  return { kind: "map", list, variable: "row@", body, type };
}

/** Those of a table's cells are restated as rules about the record that holds its list. */
export function rulesOfTemplate(template: MailBody): Rule[] {
  return template.flatMap((piece) => {
    if (piece.kind !== "table of") return piece.kind === "text" ? [] : piece.rule;
    const cells = piece.columns.flatMap(({ cell }) => rulesOfTemplate(cell));
    return [piece.list, ...cells.map((rule) => mapped(piece.list, (item) => about(item, rule)))];
  });
}

/** The rules of the tables' cells as they are written, each with the entity of its rows. */
export function cellRulesOf(template: MailBody): { entity: string; rule: Rule }[] {
  return template.flatMap((piece) => {
    const row = piece.kind === "table of" ? itemType(piece.list.type) : null;
    if (piece.kind !== "table of" || row?.kind !== "record") return [];
    return piece.columns.flatMap(({ cell }) =>
      rulesOfTemplate(cell).map((rule) => ({ entity: row.entity, rule })),
    );
  });
}

function piecesOfBlock(block: TemplateBlock): MailBody {
  switch (block.kind) {
    case "heading":
    case "paragraph":
      return block.text.map(({ piece }) => piece);
    case "list":
      return block.items.flat().flatMap(piecesOfBlock);
    case "table":
      return [block.head ?? [], ...block.rows].flat(2).map(({ piece }) => piece);
    case "table of":
      return [block];
    case "rule":
    case "image":
      return [];
  }
}

/** All of its text and values, without their layout. */
export function piecesOfDocument({ fileName, footer, body }: Document): MailBody {
  return [...fileName, ...footer, ...body.flatMap(piecesOfBlock)];
}

/** A record shows as its title, which may be another record's. */
function shownOf(model: Pick<Model, "entities">, rule: Rule, seen: readonly string[] = []): Rule {
  const { type } = rule;
  if (type.kind === "context" || itemType(type).kind === "context") {
    const isShown = (child: Rule): boolean => rule.kind !== "map" || child !== rule.list;
    return mapChildren(rule, (child) => (isShown(child) ? shownOf(model, child) : child));
  }
  if (type.kind === "list" && type.item.kind === "record")
    return mapped(rule, (item) => shownOf(model, item, seen));
  if (type.kind !== "record" || seen.includes(type.entity)) return rule;
  const entity = entityOf(model, type.entity);
  if (entity.title === null) return rule;
  return shownOf(model, fieldRule(rule, fieldOf(entity, entity.title)), [...seen, entity.name]);
}

/** Rules about `this` that together read all that the document shows, in its file name too. */
export function rulesOfDocument(model: Pick<Model, "entities">, document: Document): Rule[] {
  return rulesOfTemplate(piecesOfDocument(document)).map((rule) => shownOf(model, rule));
}
