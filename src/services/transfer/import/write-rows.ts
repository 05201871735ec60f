import type { JsonObject } from "../../../common/protocol/json.ts";
import { fieldOf } from "../../../language/model/lookup.ts";
import type { Entity } from "../../../language/model/model.ts";
import type { Input, LiveRecord, Transaction } from "../../../runtime/engine/index.ts";
import {
  draftCreate,
  draftUpdate,
  type Failure,
  Problem,
  presentRecord,
  presentUnsaved,
  requireVersion,
  save,
  writeAsIs,
} from "../../../runtime/engine/index.ts";
import type { Work } from "../../../runtime/storage/database.ts";
import { requireStatedCurrencies } from "./amount-columns.ts";
import { type Outcome, ownFailure } from "./counts.ts";
import { previewOf } from "./preview.ts";
import type { ReadRow } from "./read-row.ts";
import { existingFor, inputOf, type Job, targetsOf } from "./row-input.ts";

/** The rows of one write: a whole record's, or those of the parts of one record. */
export type RowGroup = readonly [ReadRow, ...ReadRow[]];

export interface Written {
  readonly outcomes: readonly (Outcome & { readonly id: string })[];
  /** With any of these, the caller must undo the write. */
  readonly failures: readonly { readonly row: number; readonly failure: Failure }[];
  readonly warnings?: Written["failures"];
}

interface Planned {
  readonly row: ReadRow;
  readonly existing: LiveRecord | null;
  readonly input: Input;
  /** For a row that is previewed, the stored record as the importer may read it. */
  readonly former: JsonObject | null;
}

/** The same create or update as the API's, unless the import is as is. */
function* write(
  transaction: Transaction,
  { asIs, firedUntil }: Job,
  entity: Entity,
  existing: LiveRecord | null,
  input: Input,
): Work<LiveRecord> {
  if (asIs) return yield* writeAsIs(transaction, entity, existing, input, firedUntil);
  const draft = yield* existing
    ? draftUpdate(transaction, entity, existing.id, input)
    : draftCreate(transaction, entity, input);
  // Every row is written, so that all of the warnings are known. The import is undone unless they are confirmed.
  yield* save(transaction, draft, { confirm: "all" });
  return draft.record;
}

function* plan(
  transaction: Transaction,
  job: Job,
  row: ReadRow,
  holder: LiveRecord | null,
  previewed: boolean,
): Work<Planned> {
  const existing = row.id === null && !job.match ? null : yield* existingFor(transaction, job, row, holder);
  const input = yield* inputOf(transaction, job, row, existing);
  if (!existing)
    return { row, existing, input: row.id === null ? input : { id: row.id, ...input }, former: null };
  // An exported row says which version it was, so that it cannot undo a later edit.
  const version = row.values.get(fieldOf(job.entity, "version")) ?? null;
  if (version !== null && !job.asIs && !isUnchanged({ existing, input }))
    yield* transaction.resolve(() => requireVersion(transaction, existing, Number(String(version))));
  const shown = previewed ? yield* presentRecord(transaction, existing) : null;
  return { row, existing, input, former: shown && JSON.parse(shown.json) };
}

function isUnchanged({ existing, input }: Pick<Planned, "existing" | "input">): boolean {
  return existing !== null && Object.keys(input).length === 0;
}

function* outcomeOf(
  transaction: Transaction,
  { columns }: Job,
  planned: Planned,
  record: LiveRecord,
  previewed: boolean,
): Work<Written["outcomes"][number]> {
  if (planned.row.currencies.size > 0)
    yield* transaction.resolve(() => requireStatedCurrencies(transaction, record, planned.row));
  const outcome = isUnchanged(planned) ? "unchanged" : planned.existing ? "updated" : "created";
  const told = { row: planned.row.number, outcome, id: record.id } as const;
  if (!previewed) return told;
  // The import may be a dry run, or fail in a later row.
  const shown = ((yield* presentUnsaved(transaction, record)) as JsonObject | null) ?? { id: record.id };
  return { ...told, preview: previewOf(columns, planned.row, planned.former, shown) };
}

export function failuresIn(error: unknown, row: number): Written["failures"] {
  if (!(error instanceof Problem)) throw error;
  return error.failures.map((failure) => ({ row, failure }));
}

export function* writeRowGroup(
  transaction: Transaction,
  job: Job,
  unit: RowGroup,
  previewed: boolean,
): Work<Written> {
  const [row] = unit;
  try {
    if (job.entity.parent) return yield* writeParts(transaction, job, unit, previewed);
    const planned = yield* plan(transaction, job, row, null, previewed);
    const { existing, input } = planned;
    const record =
      existing && isUnchanged(planned)
        ? existing
        : yield* write(transaction, job, job.entity, existing, input);
    const warnings = transaction.warnings.map((failure) => ({ row: row.number, failure }));
    return {
      outcomes: [yield* outcomeOf(transaction, job, planned, record, previewed)],
      failures: [],
      warnings,
    };
  } catch (error) {
    return { outcomes: [], failures: failuresIn(error, row.number) };
  }
}

function* holderOf(transaction: Transaction, job: Job, row: ReadRow): Work<LiveRecord> {
  const link = fieldOf(job.entity, job.entity.parent?.field ?? "");
  const cell = row.values.get(link) ?? null;
  const part = cell === null || row.id !== null ? yield* existingFor(transaction, job, row, null) : null;
  const present = part ? [(yield* transaction.resolve(() => transaction.parentOf(part))) ?? []].flat() : [];
  const [holder] =
    cell === null ? present : yield* targetsOf(transaction, job, link, cell as string, present);
  if (holder) return holder;
  const detail = ownFailure(
    transaction.model,
    "REQUIRED",
    (t) => t.field.sentence(link.label, t.field.required),
    link.name,
  );
  throw new Problem([detail]);
}

/** A part is written through the record that it belongs to, under that record's grants and rules. */
function* writeParts(transaction: Transaction, job: Job, unit: RowGroup, previewed: boolean): Work<Written> {
  const list = job.entity.parent?.list ?? "";
  const failures: Written["failures"][number][] = [];
  const plans: Planned[] = [];
  let holder: LiveRecord | undefined;
  for (const row of unit) {
    try {
      holder ??= yield* holderOf(transaction, job, row);
      plans.push(yield* plan(transaction, job, row, holder, previewed));
    } catch (error) {
      failures.push(...failuresIn(error, row.number));
    }
  }
  const found = holder;
  if (!found) return { outcomes: [], failures };

  const stored = yield* transaction.resolve(() => transaction.partsOf(found, list));
  const items: Input[] = stored.map(({ id }) => ({ id }));
  const positions = new Map<Planned, number>();
  for (const each of plans) {
    const known = each.existing ? stored.indexOf(each.existing) : -1;
    const position = known < 0 ? items.length : known;
    items[position] = { ...(each.existing && { id: each.existing.id }), ...each.input };
    positions.set(each, position);
  }
  const { whole, input, place } = yield* transaction.resolve(() =>
    nestedInAncestors(transaction, found, { [list]: items }, list),
  );
  const firstRow = (plans[0]?.row ?? unit[0]).number;
  /** What is about one of the parts is told at that part's row. */
  function atItsRow(failure: Failure): Written["failures"][number] {
    const [, index, field = null] =
      /^\.(\d+)(?:\.(.+))?$/.exec(failure.field?.replace(place, "") ?? "") ?? [];
    const culprit = plans.find((each) => positions.get(each) === Number(index));
    return culprit ? { row: culprit.row.number, failure: { ...failure, field } } : { row: firstRow, failure };
  }
  try {
    if (!plans.every(isUnchanged)) yield* write(transaction, job, whole.definition, whole, input);
  } catch (error) {
    failures.push(...failuresIn(error, firstRow).map(({ failure }) => atItsRow(failure)));
  }
  if (failures.length > 0) return { outcomes: [], failures };
  const parts = transaction.partsOf(found, list);
  const outcomes: Written["outcomes"][number][] = [];
  for (const [each, position] of positions)
    outcomes.push(
      yield* outcomeOf(transaction, job, each, each.existing ?? (parts[position] as LiveRecord), previewed),
    );
  return { outcomes, failures, warnings: transaction.warnings.map(atItsRow) };
}

/**
 * Nests a part's input inside that of each ancestor, up to the root record. `place` is the path to a list in
 * it.
 */
function nestedInAncestors(
  transaction: Transaction,
  record: LiveRecord,
  input: Input,
  place: string,
): { whole: LiveRecord; input: Input; place: string } {
  const above = transaction.parentOf(record);
  const list = record.definition.parent?.list;
  if (!above || !list) return { whole: record, input, place };
  const siblings = transaction.partsOf(above, list);
  const items = siblings.map((each) => (each === record ? { id: each.id, ...input } : { id: each.id }));
  return nestedInAncestors(
    transaction,
    above,
    { [list]: items },
    `${list}.${siblings.indexOf(record)}.${place}`,
  );
}
