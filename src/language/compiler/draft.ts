import type { Snippet } from "../../common/syntax/markdown/snippet.ts";
import type {
  Action,
  Constant,
  Entity,
  Field,
  Model,
  Role,
  Transition,
  UniqueKey,
  Validation,
  Workflow,
} from "../model/model.ts";
import type { DocumentWords, NamedRule, Vocabulary } from "../rules/vocabulary.ts";
import type { Row } from "./outline/tables.ts";
import { ProcedureTable } from "./read/procedures.ts";
import type { Report } from "./report.ts";

export type Writable<Shape> = { -readonly [Key in keyof Shape]: Shape[Key] };

export type FieldDraft = Writable<Field>;

export interface WorkflowDraft extends Workflow {
  help: Workflow["help"];
  readonly actions: Map<string, Action & { readonly rows: Transition[] }>;
}

export interface EntityDraft extends Writable<Entity> {
  fields: Map<string, FieldDraft>;
  unique: UniqueKey[];
  workflow: WorkflowDraft | null;
  validations: Validation[];
  warnings: Validation[];
}

export type Settings = Pick<Model, "locale" | "localeGiven" | "timeZone" | "currency">;

/** What the passes share while they build the model. Each fills in its own part. */
export interface Draft {
  readonly report: Report;
  readonly settings: Settings;
  /** By the name of the label. */
  readonly roles: Map<string, Role>;
  readonly entities: Map<string, EntityDraft>;
  readonly constants: Map<string, Constant>;
  readonly vocabulary: VocabularyDraft;
  readonly procedures: ProcedureTable;
  /** The row that declares each field of a table. */
  readonly fieldRows: Map<FieldDraft, Row>;
  /** Where parts of the model (rules, effects, transitions, screens and so on) were written. */
  readonly places: Map<object, Snippet>;
  /** Entities and fields that a mistake left half read, which the checks of the whole leave alone. */
  readonly uncertainNames: Set<string>;
}

export interface VocabularyDraft extends Vocabulary {
  entities: Vocabulary["entities"];
  readonly calls: Map<string, { readonly entity: string | null }>;
  readonly namedRules: Map<string, NamedRule>;
  readonly documents: Map<string, DocumentWords>;
  readonly broken: Set<string>;
}

export function newDraft(report: Report, settings: Settings): Draft {
  const constants = new Map<string, Constant>();
  return {
    report,
    settings,
    roles: new Map(),
    entities: new Map(),
    constants,
    vocabulary: {
      entities: new Map(),
      constants,
      namedRules: new Map(),
      usedConstants: new Set(),
      calls: new Map(),
      documents: new Map(),
      broken: new Set(),
    },
    procedures: new ProcedureTable(report),
    fieldRows: new Map(),
    places: new Map(),
    uncertainNames: new Set(),
  };
}

/** For effects that could not be read: any field that they name may be one that they set. */
export function markUncertain(draft: Draft, text: string): void {
  for (const word of text.split(/[^\p{L}\p{M}\p{N}_]+/u)) draft.uncertainNames.add(word.toLowerCase());
}

/** Notes where something was written, and gives it back. */
export function place<Thing extends object>(draft: Draft, thing: Thing, at: Snippet): Thing {
  draft.places.set(thing, at);
  return thing;
}

export function placeOf(draft: Draft, thing: object): Snippet {
  const at = draft.places.get(thing);
  if (!at) throw new Error("A part of the model has no place in the source");
  return at;
}
