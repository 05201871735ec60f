import type { Json } from "../../common/protocol/json.ts";
import type { FieldFailure, ProblemDocument } from "../../common/protocol/problems.ts";
import type {
  Abilities,
  Attachment,
  Choices,
  FieldLayout,
  HistoryEntry,
  Items,
  Page,
  Preview,
  RecordView,
  Reference,
  Totals,
} from "../../common/protocol/records.ts";
import { arrayOf, named, objectOf, type Properties, type Schema } from "./json-schema.ts";
import * as s from "./typed-schema.ts";

// The shapes around records, which are the same in every app.

export const ID: Schema = s.id;

export const REFERENCE: s.SchemaOf<Reference> = s.unchecked(named("Reference"));
export const ATTACHMENT: s.SchemaOf<Attachment> = s.unchecked(named("Attachment"));
export const CHOICES: s.SchemaOf<Choices> = s.unchecked(named("Choices"));
export const ERROR_CODE: s.SchemaOf<string> = s.unchecked(named("ErrorCode"));
export const PROBLEM: s.SchemaOf<ProblemDocument> = s.unchecked(named("Problem"));

const FIELD_FAILURE = s.unchecked<FieldFailure>(named("FieldFailure"));
const ANY_JSON = s.unchecked<Json>({});
const LAYOUT = { hidden: s.strings, required: s.strings, frozen: s.strings };

export function itemsOf<Item>(item: s.SchemaOf<Item>): s.SchemaOf<Items<Item>> {
  return s.unchecked(objectOf({ items: arrayOf(item) }));
}

export function pageOf<Item>(item: s.SchemaOf<Item>, more: Properties = {}): s.SchemaOf<Page<Item>> {
  const next = s.described(s.nullable(s.string), "Send it as after, for the next page. Null on the last.");
  return s.unchecked(objectOf({ items: arrayOf(item), next, ...more }, ["items", "next"]));
}

export const HISTORY_ENTRY: s.SchemaOf<HistoryEntry> = s.object<HistoryEntry>({
  at: s.instant,
  by: s.nullable(REFERENCE),
  withheld: s.optional(
    s.described(
      s.unchecked<true>({ const: true }),
      "There was an actor, whose name would give away a field that you may not read.",
    ),
  ),
  address: s.optional(s.described(s.string, "Where the private link that they used was mailed to.")),
  operation: s.described(s.string, "create, update, or an action's name."),
  via: s.described(s.string, "The way in, such as page, api, mcp, import or timer."),
  schedule: s.optional(s.described(s.string, "If via is schedule: its label.")),
  confirmed: s.optional(s.described(s.strings, "The codes of the warnings that the actor confirmed.")),
  changes: s.record(
    s.object({
      from: ANY_JSON,
      to: ANY_JSON,
      currencies: s.optional(s.object({ from: s.nullable(s.string), to: s.nullable(s.string) })),
    }),
  ),
});

/** An entity of one of these names gets another name for its type, so add no more: use `s.named`. */
export const SHARED_SCHEMAS = {
  Reference: s.object<Reference>({
    id: s.id,
    title: s.described(s.nullable(s.string), "Null if you may not see it."),
  }),
  Attachment: s.object<Attachment>({
    id: s.id,
    name: s.string,
    type: s.string,
    size: s.described(s.integer, "In bytes."),
  }),
  Unreadable: s.described(
    objectOf({ id: s.id, version: s.integer }),
    "The reply to a write that leaves the record unreadable to you.",
  ),
  RecordView: s.described(
    s.object<RecordView>({
      ...LAYOUT,
      writable: s.strings,
      actions: s.array(
        s.object({
          name: s.string,
          refusal: s.described(s.nullable(s.string), "Null if it can be taken now."),
          to: s.nullable(s.string),
          asks: s.array(s.object({ field: s.string, optional: s.boolean })),
        }),
      ),
      parts: s.record(s.object<FieldLayout>(LAYOUT)),
      documents: s.optional(
        s.described(
          s.array(s.object({ name: s.string, label: s.string })),
          "The PDFs that the record offers you.",
        ),
      ),
    }),
    "What a page needs to draw one record.",
  ),
  Preview: s.unchecked<Preview>({
    ...s.object<Pick<Preview, "_can" | "_view" | "_errors">>({
      _can: s.object<Abilities>({ update: s.strings, delete: s.boolean, actions: s.strings }),
      _view: s.unchecked(named("RecordView")),
      _errors: s.array(FIELD_FAILURE),
    }),
    description: "The record's fields as they would be, and these. What only a real write gives is null.",
    additionalProperties: true,
  }),
  Choices: s.object<Choices>({
    items: s.array(REFERENCE),
    more: s.described(s.boolean, "Whether there are others."),
    next: s.optional(s.described(s.string, "For a field's choices: the `after` that gives them.")),
  }),
  History: pageOf(HISTORY_ENTRY),
  Totals: s.object<Totals>({
    items: s.array(
      s.object({
        key: s.described(
          ANY_JSON,
          "As the field reads in a record; null without a grouping. A band's is its lower bound, or below. An amount with a currency of its own is an object of amount and currency.",
        ),
        key2: s.optional(s.described(ANY_JSON, "The same, for a second grouping.")),
        currency: s.optional(
          s.described(s.nullable(s.string), "For amounts that have their own. Each has a total."),
        ),
        value: s.unchecked({ type: ["string", "number", "null"] }),
      }),
    ),
  }),
  FieldFailure: s.object<FieldFailure>({
    field: s.described(
      s.nullable(s.string),
      "A name, a path into parts such as lines.0.amount, or a parameter.",
    ),
    code: ERROR_CODE,
    detail: s.string,
  }),
  Problem: s.described(
    s.object<ProblemDocument>({
      status: s.integer,
      code: ERROR_CODE,
      detail: s.string,
      errors: s.array(FIELD_FAILURE),
      logId: s.optional(
        s.described(s.string, "For a failure of the server's own: what to look for in its log."),
      ),
    }),
    "An RFC 9457 problem document. Its code is that of the first of its errors.",
  ),
} satisfies Properties;
