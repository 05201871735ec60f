import type { Reading } from "../../../common/field-types/definition.ts";
import { fitFormula, formulaValue } from "../../../common/field-types/values.ts";
import { translate } from "../../../common/i18n/server.ts";
import { rulesOfSequence } from "../../../language/model/inventory.ts";
import type { Entity, Field, Sequence } from "../../../language/model/model.ts";
import { readsOf } from "../../../language/model/reads.ts";
import { bind, rootScope } from "../../../language/rules/scope.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import type { Work } from "../../storage/database.ts";
import { holdsValueSql } from "../../storage/schema/alterations.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import { fittedValue } from "../write/assign.ts";
import { advanceCounter, nextNumber } from "../write/sequences.ts";
import { storeValue } from "./copying.ts";
import { type Migration, recordCount, refuseUnfitResults, Tally } from "./findings.ts";
import { type FormerValues, keepFormerValues } from "./former-values.ts";
import { settleFrozen } from "./frozen.ts";
import type { EntityPair, FieldPair } from "./pairing.ts";
import { eachBatchOfRecords } from "./sampling.ts";

/** How a field gets a value in the records that were stored before it needed one. */
interface Filler {
  /** For the report: `is worked out`. */
  readonly verb: string;
  /** Whether records that have a value get a new one. */
  readonly overwrites: boolean;
  value(unitOfWork: UnitOfWork, record: LiveRecord): Work<Reading>;
}

/** The rules that give a field its value. */
function sourcesOf(field: Field): Rule[] {
  return [
    field.formula?.rule ?? field.default ?? [],
    field.formula?.frozenWhen ?? [],
    rulesOfSequence(field),
  ].flat();
}

/** Fills each field after all those that it reads. */
export function* fillValues(migration: Migration, formerValues: FormerValues): Work<void> {
  const { model } = migration.runtime;
  const waiting = new Map<Field, [EntityPair, FieldPair]>();
  for (const pair of migration.pairing.entities.values()) {
    if (pair.before) for (const each of pair.fields) waiting.set(each.field, [pair, each]);
  }
  function* visit(field: Field): Work<void> {
    const found = waiting.get(field);
    if (!found) return;
    waiting.delete(field);
    const reads = sourcesOf(field).flatMap((rule) => [...readsOf(model, rule).fields.keys()]);
    for (const each of reads) yield* visit(each);
    const [{ entity }, pair] = found;
    if (field.sequence && pair.converted) yield* catchUpCounters(migration, entity, field);
    const stale = reads.some((each) => migration.rewritten.has(each));
    if (field.formula?.frozenWhen) return yield* settleFrozen(migration, formerValues, entity, pair, stale);
    if (formerValues.has(field)) yield* keepFormerValues(migration, formerValues, entity, pair);
    const filler = fillerOf(migration, entity, pair, stale);
    if (filler) yield* fill(migration, entity, field, filler);
  }
  for (const field of [...waiting.keys()]) yield* visit(field);
}

function fillerOf(migration: Migration, entity: Entity, pair: FieldPair, stale: boolean): Filler | null {
  const { before, field, converted, reworked } = pair;
  const { formula, sequence, default: initial } = field;
  if (formula) return reworked || stale ? formulaFiller(field, formula.rule) : null;
  if (sequence) return sequence.at === null && (!before || converted) ? numberFiller(field, sequence) : null;
  if (field.system) {
    const starts = before ? undefined : entity.workflow?.starts;
    if (starts === undefined) return null;
    const value: Filler["value"] = (unitOfWork) => unitOfWork.resolve(() => ({ value: starts }));
    return { verb: `starts as "${starts}"`, overwrites: false, value };
  }
  // An optional field stays empty: its Default is for new records, and could set off their timers.
  const isNeeded =
    field.type.kind === "boolean"
      ? !before
      : field.required === true && (!before?.required || migration.rewritten.has(field));
  return initial && isNeeded ? defaultFiller(field, initial) : null;
}

function formulaFiller({ type }: Field, rule: Rule): Filler {
  return {
    verb: "is worked out",
    overwrites: true,
    value: (unitOfWork, record) =>
      unitOfWork.resolve(() => {
        const value = formulaValue(type, unitOfWork.evaluate(rule, bind(unitOfWork.scope, "this", record)));
        return fitFormula(type, value);
      }),
  };
}

function numberFiller(field: Field, sequence: Sequence): Filler {
  return {
    verb: "is given",
    overwrites: false,
    *value(unitOfWork, record) {
      const createdAt = unitOfWork.field(record, "created_at") as string;
      return { value: yield* nextNumber(unitOfWork, record, field, sequence, createdAt) };
    },
  };
}

/** `me` is whoever made the record. */
function defaultFiller(field: Field, rule: Rule): Filler {
  return {
    verb: "gets its Default",
    overwrites: false,
    value: (unitOfWork, record) =>
      unitOfWork.resolve(() => {
        const me = unitOfWork.field(record, "created_by") as LiveRecord | null;
        const scope = bind(bind(rootScope(unitOfWork, me), "old", null), "this", record);
        return fittedValue(unitOfWork, field, rule, scope);
      }),
  };
}

function eachRecord(
  { runtime }: Migration,
  entity: Entity,
  condition: string,
  visit: (unitOfWork: UnitOfWork, record: LiveRecord) => Work<void>,
): Work<void> {
  return eachBatchOfRecords(runtime, entity, condition, function* (unitOfWork, records) {
    for (const record of records) yield* visit(unitOfWork, record);
  });
}

function catchUpCounters(migration: Migration, entity: Entity, field: Field): Work<void> {
  return eachRecord(migration, entity, holdsValueSql(entity.name, field), (unitOfWork, record) =>
    advanceCounter(unitOfWork, record, field),
  );
}

function* fill(migration: Migration, entity: Entity, field: Field, filler: Filler): Work<void> {
  const unfit = new Tally();
  let problem = "";
  let filled = 0;
  const condition = filler.overwrites ? "TRUE" : `NOT (${holdsValueSql(entity.name, field)})`;
  yield* eachRecord(migration, entity, condition, function* (unitOfWork, record) {
    const reading = yield* filler.value(unitOfWork, record);
    if ("value" in reading) {
      yield* storeValue(migration.runtime.dialect, entity, field, record.id, reading.value);
      filled++;
    } else {
      unfit.add(record.id);
      problem ||= translate(reading.problem);
    }
  });
  migration.rewritten.add(field);
  const subject = `${entity.label}: ${field.label}`;
  if (filled > 0) migration.changes.push(`${subject} ${filler.verb} in ${recordCount(filled)}.`);
  refuseUnfitResults(migration, entity, field, unfit, problem);
}
