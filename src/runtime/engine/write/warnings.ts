import { type ProblemDocument, UNCONFIRMED } from "../../../common/protocol/problems.ts";
import { memoized } from "../../../common/values/cache.ts";
import { rootOf } from "../../../language/model/lookup.ts";
import type { Entity, Model, Validation } from "../../../language/model/model.ts";
import type { Work } from "../../storage/database.ts";
import type { Confirmation } from "../api.ts";
import { refusalOf } from "../messages.ts";
import { type Failure, Problem } from "../problem.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { Transaction } from "./transaction.ts";
import { loadPosition, occasionsIn } from "./validation.ts";
import { Watchers } from "./watchers.ts";

/** A person's own write: the record that it is about, and the warnings that they have confirmed. */
export interface OwnWrite {
  readonly record: LiveRecord;
  readonly confirm: Confirmation;
}

/** Its failures are all of the write's warnings, so that their codes are all that the next try needs. */
class Unconfirmed extends Problem {
  override get code(): string {
    return UNCONFIRMED;
  }

  override toDocument(model: Pick<Model, "errors" | "locale">): ProblemDocument {
    return { ...super.toDocument(model), status: 409, code: UNCONFIRMED };
  }
}

export function isConfirmed(confirm: Confirmation, code: string): boolean {
  return confirm === "all" || confirm.includes(code);
}

type Warning = Validation & { readonly entity: Entity };

/** Those of a record and of its parts, in the order of the table. */
export const warningsWithin: (model: Model) => (root: Entity) => readonly Warning[] = memoized(
  (model: Model) =>
    memoized((root: Entity) =>
      [...model.entities.values()]
        .filter((entity) => rootOf(model, entity).root === root)
        .flatMap((entity) => entity.warnings.map((warning) => ({ ...warning, entity })))
        .sort((a, b) => a.line - b.line),
    ),
);

const watchersWithin = memoized((model: Model) =>
  memoized(
    (root: Entity) =>
      new Watchers(
        model,
        warningsWithin(model)(root).filter(({ on }) => on.length === 0),
      ),
  ),
);

/** For a write that has passed its validations. It is refused unless each warning that it gives is confirmed. */
export function* checkWarnings(transaction: Transaction, { record: subject, confirm }: OwnWrite): Work<void> {
  const { model, warnings: given } = transaction;
  const warnings = warningsWithin(model)(subject.definition);
  if (warnings.length === 0) return;
  const changes = yield* transaction.netChanges();
  const occasions = yield* occasionsIn(transaction, changes);
  const affected = yield* watchersWithin(model)(subject.definition).affected(transaction, changes);
  const isOwn = (record: LiveRecord | null): boolean =>
    record !== null && (record === subject || isOwn(transaction.parentOf(record)));

  for (const warning of warnings) {
    const { entity, rule, on, refusal, field } = warning;
    /** Whom the rule sees as `me`, each time that it is asked of the record. */
    function actorsFor(record: LiveRecord): (LiveRecord | null)[] {
      if (on.length > 0)
        return (occasions.get(record) ?? []).flatMap(({ name, me }) => (on.includes(name) ? [me] : []));
      const isAsked = (record.isNew && !record.deleted) || affected.get(warning)?.has(record);
      return isAsked ? [transaction.causeOf(record).me] : [];
    }
    for (const record of new Set([...occasions.keys(), ...(affected.get(warning) ?? [])])) {
      if (record.definition !== entity || (!entity.parent && record !== subject)) continue;
      const failure = yield* transaction.resolve((): Failure | null => {
        const isFalse = (me: LiveRecord | null): boolean =>
          transaction.evaluate(rule, transaction.about(record, me)) === false;
        if (!isOwn(record) || !actorsFor(record).some(isFalse)) return null;
        loadPosition(transaction, record);
        return refusalOf(transaction, refusal, record, transaction.placeOf(record, field));
      });
      if (failure) given.push(failure);
    }
  }
  const [first, ...rest] = given;
  if (!first) return;
  if (!given.every(({ code }) => isConfirmed(confirm, code))) throw new Unconfirmed([first, ...rest]);
  transaction.journal.confirmed = { record: subject, codes: [...new Set(given.map(({ code }) => code))] };
}
