import type { EntityDescription, FieldDescription } from "../../common/protocol/app.ts";
import { type App, ownFields } from "../data/app.ts";
import { read } from "../data/values.ts";
import { currencyIn, inCurrency } from "../values/amounts.ts";
import { type Draft, draftOf, type Edit, isUnused, moved, partsOf, withEdit, withParts } from "./draft.ts";
import { type PlacedFailure, type PreviewResult, slotOf } from "./preview-result.ts";

/** All that is needed to draw one field. */
export interface FormField {
  readonly field: FieldDescription;
  /** As the server names it: `lines.2.amount`. */
  readonly path: string;
  readonly slot: string;
  readonly value: unknown;
  readonly edit: Edit | undefined;
  readonly hidden: boolean;
  readonly required: boolean;
  readonly writable: boolean;
  readonly error: string | undefined;
  readonly parts: FormParts | null;
  set(edit: Edit): void;
}

export interface FormRow {
  readonly key: string;
  readonly fields: readonly FormField[];
  readonly unused: boolean;
  move(by: number): void;
  remove(): void;
}

export interface FormParts {
  readonly entity: EntityDescription;
  readonly rows: readonly FormRow[];
  /** Whether parts may be added, moved and removed, and not only edited. */
  readonly resizable: boolean;
  /** What `rows` are drawn from. */
  readonly drafts: readonly Draft[];
  add(spare: boolean): void;
  change(next: (parts: readonly Draft[]) => readonly Draft[]): void;
}

export interface FormContext {
  readonly app: App;
  readonly writable: readonly string[];
  readonly previewResults: ReadonlyMap<string, PreviewResult>;
  readonly failures: readonly PlacedFailure[];
  /** Whether a save has been attempted. Until then, fields that are merely unfinished show no error. */
  readonly tried: boolean;
}

export type ChangeDraft = (change: (draft: Draft) => Draft) => void;

/**
 * Codes that occur in the middle of typing, and so wait for a save. The specification's own errors show at
 * once.
 */
const UNFINISHED = ["REQUIRED", "INVALID"];

function isWritable({ writable }: Pick<FormContext, "writable">, path: string): boolean {
  return writable.includes(path.replace(/\.\d+\./g, "."));
}

/**
 * Drops REQUIRED failures of fields that the user cannot write, unless they are all there is: they mostly
 * follow from another failure.
 */
export function errorsToShow(
  failures: readonly PlacedFailure[],
  writable: readonly string[],
): readonly PlacedFailure[] {
  const fixable = failures.filter(
    ({ code, field }) => code !== "REQUIRED" || field === null || isWritable({ writable }, field),
  );
  return fixable.length > 0 ? fixable : failures;
}

function errorOf(
  context: FormContext,
  slot: string,
  edit: Edit | undefined,
  formula: boolean,
): string | undefined {
  if (edit?.parseError) return context.tried || edit.pasted ? edit.parseError : undefined;
  const due = context.failures.filter(
    (failure) =>
      failure.slot === slot && (context.tried || ((edit || formula) && !UNFINISHED.includes(failure.code))),
  );
  return due.map((failure) => failure.detail).join(" ") || undefined;
}

/** The fields that can be written, and the formulas that follow from them. */
export function formFields(
  context: FormContext,
  entity: EntityDescription,
  draft: Draft,
  change: ChangeDraft,
  prefix = "",
): FormField[] {
  const previewResult = context.previewResults.get(draft.key);
  return ownFields(entity).flatMap((field): FormField | [] => {
    const { name, formula } = field;
    const path = prefix + name;
    const writable = isWritable(context, path);
    if (!writable && !formula) return [];
    const edit = draft.edits.get(name);
    const slot = slotOf(draft, name);
    const unedited = read(
      draft.stored && !formula ? draft.stored : (previewResult?.values ?? draft.stored),
      name,
    );
    return {
      field: { ...field, type: inCurrency(field.type, currencyInForm(field, draft, previewResult)) },
      path,
      slot,
      edit,
      writable,
      value: edit ? edit.value : unedited,
      hidden: previewResult?.layout?.hidden.includes(name) ?? false,
      required: field.required || (previewResult?.layout?.required.includes(name) ?? false),
      error: errorOf(context, slot, edit, formula),
      parts: formParts(context, field, draft, change, path),
      set: (next) => change((now) => withEdit(now, name, next)),
    };
  });
}

/** One that is chosen beside the amount shows at once, and any other with the next preview. */
function currencyInForm(
  { name, type }: FieldDescription,
  draft: Draft,
  preview?: PreviewResult,
): string | null {
  const chosen = type.kind === "money in" && type.path.length === 1 && draft.edits.get(String(type.path));
  return chosen ? (chosen.value as string | null) : currencyIn(preview?.values ?? draft.stored, name);
}

function formParts(
  context: FormContext,
  { name, type }: FieldDescription,
  draft: Draft,
  change: ChangeDraft,
  path: string,
): FormParts | null {
  const entity = type.kind === "parts" && context.app.entity(type.entity);
  if (!entity) return null;
  function changeList(next: (parts: readonly Draft[]) => readonly Draft[]): void {
    change((now) => withParts(now, name, next));
  }
  return {
    entity,
    resizable: isWritable(context, `${path}.id`),
    drafts: partsOf(draft, name),
    change: changeList,
    add: (spare) => {
      const added = { ...draftOf(null), spare };
      changeList((parts) => [...parts, added]);
    },
    rows: partsOf(draft, name).map((part, index) => {
      const changePart: ChangeDraft = (next) =>
        changeList((parts) => parts.map((other) => (other.key === part.key ? next(other) : other)));
      return {
        key: part.key,
        fields: formFields(context, entity, part, changePart, `${path}.${index}.`),
        unused: isUnused(part),
        move: (by) => changeList((parts) => moved(parts, part.key, by)),
        remove: () => changeList((parts) => parts.filter((other) => other.key !== part.key)),
      };
    }),
  };
}

/** Every field that is on the screen, those of parts too. */
export function visibleFields(fields: readonly FormField[]): FormField[] {
  return fields
    .filter((field) => !field.hidden)
    .flatMap((field) => [field, ...(field.parts?.rows.flatMap((row) => visibleFields(row.fields)) ?? [])]);
}
