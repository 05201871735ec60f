import type { Reading } from "../../../common/field-types/definition.ts";
import { emptyValue, fitFormula, formulaValue, inputForm } from "../../../common/field-types/values.ts";
import { translate } from "../../../common/i18n/server.ts";
import { freezableOf } from "../../../language/model/frozen.ts";
import type { Entity, Field } from "../../../language/model/model.ts";
import { sameValue } from "../../../language/rules/compare.ts";
import type { Work } from "../../storage/database.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import { storeValue } from "./copying.ts";
import { type Migration, type Records, recordCount, refuseUnfitResults, Tally } from "./findings.ts";
import { type FormerValue, type FormerValues, mayFreezeOrThaw } from "./former-values.ts";
import type { FieldPair } from "./pairing.ts";
import { eachBatchOfRecords } from "./sampling.ts";

const RECOMPUTE = "run ninefold migrate with --recompute";

/** Reports frozen values that would follow their formula again. That is a refusal, without `--recompute`. */
export function weighThaw(migration: Migration, entity: Entity, field: Field, thawed: Records): void {
  if (thawed.count === 0) return;
  const subject = `${entity.label}: ${field.label}`;
  const count = recordCount(thawed.count);
  if (migration.consent.recompute)
    migration.changes.push(`${subject} is thawed, and worked out again, in ${count}.`);
  else
    migration.refusals.push({
      ...thawed,
      entity,
      text: `${subject} is frozen in ${count}, in which it would thaw`,
      waysOut: [
        "To keep the values, keep its type, and give it a Frozen when that is true of those records.",
        `To work them out again, ${RECOMPUTE}.`,
      ],
    });
}

/**
 * Brings a formula with a `Frozen when` to its rule: what is frozen stays, what freezes keeps its former
 * value, and the rest follows the formula. `stale` says that something which it reads has been rewritten.
 */
export function* settleFrozen(
  migration: Migration,
  formerValues: FormerValues,
  entity: Entity,
  pair: FieldPair,
  stale: boolean,
): Work<void> {
  const { field } = pair;
  const { formula } = field;
  const freezable = freezableOf(field);
  if (!formula || !freezable || !(pair.reworked || stale || mayFreezeOrThaw(migration, pair))) return;
  const { runtime } = migration;
  const [thawed, lost, unfit] = [new Tally(), new Tally(), new Tally()];
  let [frozen, reworked, problem] = [0, 0, ""];

  const workedOut = (unitOfWork: UnitOfWork, record: LiveRecord): Work<Reading> =>
    unitOfWork.resolve(() =>
      fitFormula(
        field.type,
        formulaValue(field.type, unitOfWork.evaluate(formula.rule, unitOfWork.about(record))),
      ),
    );

  function* toFreeze(
    unitOfWork: UnitOfWork,
    record: LiveRecord,
    former: FormerValue | undefined,
  ): Work<Reading> {
    frozen++;
    if (former && "value" in former) return former;
    // Without the former model, nothing says whether the field is new.
    if (former || !migration.former.model) lost.add(record.id, former?.unfit);
    return yield* workedOut(unitOfWork, record);
  }

  yield* eachBatchOfRecords(runtime, entity, "TRUE", function* (unitOfWork, records) {
    const former = yield* formerValues.of(pair, records);
    for (const record of records) {
      const was = unitOfWork.isFrozen(record, field);
      const is = yield* unitOfWork.resolve(() => unitOfWork.holds(freezable.when, record));
      if (was && is) continue;
      const stored = yield* unitOfWork.resolve(() => unitOfWork.stored(record, field));
      if (was) thawed.add(record.id, String(inputForm(field.type, stored) ?? ""));
      if (was !== is) yield* storeValue(runtime.dialect, entity, freezable.flag, record.id, is);
      let reading: Reading = { value: emptyValue(field.type) };
      if (is) reading = yield* toFreeze(unitOfWork, record, former.get(record.id));
      else if (formula.stored) reading = yield* workedOut(unitOfWork, record);
      if ("problem" in reading) {
        unfit.add(record.id);
        problem ||= translate(reading.problem);
      } else if (!sameValue(stored, reading.value)) {
        yield* storeValue(runtime.dialect, entity, field, record.id, reading.value);
        if (formula.stored && !was && !is) reworked++;
      }
    }
  });

  migration.rewritten.add(field);
  const subject = `${entity.label}: ${field.label}`;
  if (frozen > 0) migration.changes.push(`${subject} is frozen in ${recordCount(frozen)}.`);
  if (reworked > 0) migration.changes.push(`${subject} is worked out in ${recordCount(reworked)}.`);
  weighThaw(migration, entity, field, thawed);
  refuseUnfitResults(migration, entity, field, unfit, problem);
  if (lost.count === 0 || migration.consent.recompute) return;
  const why = migration.former.model
    ? "does not fit its new type"
    : "is unknown, since the former specification no longer compiles";
  migration.refusals.push({
    ...lost,
    entity,
    text: `${subject} would be frozen in ${recordCount(lost.count)}, but the value that it has there ${why}`,
    waysOut: [`To freeze what the new formula gives, ${RECOMPUTE}.`],
  });
}
