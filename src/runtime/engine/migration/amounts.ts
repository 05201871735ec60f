import { fitsCurrency, holdsAmount, keepsAmounts, pathRule } from "../../../language/model/currencies.ts";
import { entityOf, fieldsAlong } from "../../../language/model/lookup.ts";
import type { Entity, Field, Model } from "../../../language/model/model.ts";
import { literal, not, thisRecord } from "../../../language/rules/build.ts";
import { bind } from "../../../language/rules/scope.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { TEXT } from "../../../language/rules/types.ts";
import type { Work } from "../../storage/database.ts";
import type { Runtime } from "../runtime.ts";
import { type Migration, recordCount, Tally } from "./findings.ts";
import { eachBatchOfRecords, recordsWhere } from "./sampling.ts";

// An amount is stored without its currency, so an edit that gives it another would change what it is worth.

/** For each field that an edit may do that to: the currency that each record's amount was in. */
export type FormerCurrencies = ReadonlyMap<Field, ReadonlyMap<string, string | null>>;

function currencyRule(model: Model, entity: Entity, { type }: Field): Rule | null {
  if (type.kind === "money in") return pathRule(model, thisRecord(entity.name), type.path);
  return type.kind === "money" ? literal(model.currency, TEXT) : null;
}

/** Calls `visit` with the currency of each record for which `holds` is true. */
function eachCurrency(
  runtime: Runtime,
  entity: Entity,
  [holds, currency]: readonly [Rule, Rule],
  visit: (id: string, code: string | null) => void,
): Work<void> {
  return eachBatchOfRecords(runtime, entity, "TRUE", function* (unitOfWork, records) {
    for (const record of records) {
      const scope = bind(unitOfWork.scope, "this", record);
      const code = yield* unitOfWork.resolve(() =>
        unitOfWork.evaluate(holds, scope) === true ? unitOfWork.evaluate(currency, scope) : undefined,
      );
      if (code !== undefined) visit(record.id, code as string | null);
    }
  });
}

/** Whether its path leads through the same stored values as before. */
function hasSameCurrency(
  { runtime: { model }, pairing }: Migration,
  entity: Entity,
  former: Field,
  field: Field,
): boolean {
  if (former.type.kind !== "money in" || field.type.kind !== "money in")
    return former.type.kind === field.type.kind;
  const { path } = former.type;
  const pairs = [...pairing.entities.values()].flatMap(({ fields }) => fields);
  const steps = fieldsAlong(model, entity, field.type.path).map((step) =>
    pairs.find((pair) => pair.field === step),
  );
  // An empty field that has become required gets its Default.
  return (
    steps.length === path.length &&
    steps.every(
      (pair, index) =>
        pair?.before &&
        pair.before.name === path[index] &&
        !pair.converted &&
        !pair.field.formula &&
        (pair.before.required || pair.field.required !== true),
    )
  );
}

/** Must run while the tables still fit the former model. */
export function* readFormerCurrencies(migration: Migration): Work<FormerCurrencies> {
  const { runtime, formerRuntime, pairing } = migration;
  const found = new Map<Field, Map<string, string | null>>();
  for (const { before, entity, fields } of pairing.entities.values()) {
    if (!formerRuntime || !before) continue;
    const holder = entityOf(formerRuntime.model, before.name);
    for (const { before: stored, field, formerFormula } of fields) {
      const former = formerFormula ?? (stored && holder.fields.get(stored.name));
      const currency = former && currencyRule(formerRuntime.model, holder, former);
      if (!former || !currency || !keepsAmounts(field) || !currencyRule(runtime.model, entity, field))
        continue;
      if (hasSameCurrency(migration, entity, former, field)) continue;
      const codes = new Map<string, string | null>();
      found.set(field, codes);
      // A formula that this edit freezes keeps its value too, so its former Frozen when does not matter.
      const holds = holdsAmount(holder, { ...former, formula: null });
      yield* eachCurrency(formerRuntime, holder, [holds, currency], (id, code) => codes.set(id, code));
    }
  }
  return found;
}

/** Runs once every value is in place. */
export function* checkAmounts(migration: Migration, formerCurrencies: FormerCurrencies): Work<void> {
  const { model } = migration.runtime;
  for (const { before, entity, fields } of migration.pairing.entities.values()) {
    for (const { field } of before ? fields : []) {
      const former = formerCurrencies.get(field);
      if (former && !(yield* keepsWorth(migration, entity, field, former))) continue;
      if (field.type.kind !== "money in" || !keepsAmounts(field)) continue;
      const isUnfit = not(fitsCurrency(model, entity, field, field.type.path));
      const unfit = yield* recordsWhere(migration.unitOfWork(), entity, isUnfit);
      if (unfit.count === 0) continue;
      migration.refusals.push({
        ...unfit,
        entity,
        text: `${entity.label}: ${field.label} has more decimal places than its currency in ${recordCount(unfit.count)}`,
        waysOut: ["Change those records under the former specification first."],
      });
    }
  }
}

function* keepsWorth(
  migration: Migration,
  entity: Entity,
  field: Field,
  former: ReadonlyMap<string, string | null>,
): Work<boolean> {
  const { runtime } = migration;
  const relabelled = new Tally();
  const rules = [holdsAmount(entity, field), currencyRule(runtime.model, entity, field) as Rule] as const;
  let example = "";
  yield* eachCurrency(runtime, entity, rules, (id, code) => {
    const was = former.get(id);
    if (!was || was === code) return;
    relabelled.add(id, `${was} → ${code ?? "none"}`);
    example = was;
  });
  if (relabelled.count === 0) return true;
  const subject = `${entity.label}: ${field.label}`;
  const count = recordCount(relabelled.count);
  if (migration.consent.relabelCurrency) {
    migration.changes.push(
      `${subject} is read in another currency in ${count}. The amounts are not converted.`,
    );
    return true;
  }
  migration.refusals.push({
    ...relabelled,
    entity,
    text: `${subject} would be in another currency in ${count}`,
    waysOut: [
      field.type.kind === "money in"
        ? `To keep what they are worth, give those records their currency: a new field needs Required and the Default "${example}".`
        : "To keep what they are worth, convert those records under the former specification first.",
      "To keep the numbers as they are, run ninefold migrate with --relabel-currency.",
    ],
  });
  return false;
}
