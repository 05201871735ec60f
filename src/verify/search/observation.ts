import { choicesOfType, isWayBack } from "../../common/field-types/index.ts";
import { emptyValue, formulaValue, inputForm } from "../../common/field-types/values.ts";
import { Decimal } from "../../common/values/decimal.ts";
import type { RecordValue, Value } from "../../common/values/value.ts";
import { fieldOf } from "../../language/model/lookup.ts";
import type { Entity, Field, SpecPromise } from "../../language/model/model.ts";
import { sameValue } from "../../language/rules/compare.ts";
import { compileRule } from "../../language/rules/evaluate.ts";
import { bind, type EvaluationContext, rootScope } from "../../language/rules/scope.ts";
import type { Rule } from "../../language/rules/tree.ts";
import {
  historyOf,
  isReadable,
  type LiveRecord,
  presentRecord,
  readerVisibility,
  type UnitOfWork,
} from "../../runtime/engine/index.ts";
import type { Work } from "../../runtime/storage/database.ts";
import { checksOf } from "../symbolic/checks.ts";
import { type Secret, secretsOf } from "../symbolic/secrets.ts";
import { meets, type Violation } from "./witness.ts";

// What the real engine shows a reader, and whether that gives away what a `read` promise hides.

/** A secret in one record. A null field is the record's being there. */
interface Held {
  readonly record: LiveRecord;
  readonly field: Field | null;
}

function heldBy(unitOfWork: UnitOfWork, subject: LiveRecord, secrets: readonly Secret[]): Held[] {
  return secrets.flatMap(({ field, lists }) =>
    lists
      .reduce<readonly LiveRecord[]>(
        (level, list) => level.flatMap((each) => unitOfWork.partsOf(each, list.name)),
        [subject],
      )
      .map((record) => ({ record, field })),
  );
}

function allRecords(unitOfWork: UnitOfWork): LiveRecord[] {
  return [...unitOfWork.model.entities.keys()].flatMap((name) => unitOfWork.all(name) as LiveRecord[]);
}

/** A secret that the reader is shown as it is, as a User's name, or through a formula. */
export function shownSecret(unitOfWork: UnitOfWork, promise: SpecPromise): Work<Violation | undefined> {
  const secrets = secretsOf(unitOfWork.model, promise);
  const visibility = readerVisibility(unitOfWork);
  const shows = ({ record, field }: Held): boolean =>
    isReadable(unitOfWork, record) && (!field || visibility.shows(record, field.name));
  return unitOfWork.resolve(() => {
    const subjects = (unitOfWork.all(promise.entity) as LiveRecord[]).filter((each) =>
      meets(unitOfWork, promise, each),
    );
    const places = allRecords(unitOfWork)
      .flatMap((record) => [...record.definition.fields.values()].map((field) => ({ record, field })))
      .filter((place) => !isWayBack(place.field.type) && shows(place));
    for (const subject of subjects) {
      const held = heldBy(unitOfWork, subject, secrets);
      const by = ({ record, field }: Held, how: string | null): Violation => ({
        record: subject,
        shown: field
          ? { record, what: field.label, how }
          : record === subject
            ? null
            : { record: subject, what: record.definition.plural, how },
      });
      const plain = held.find(shows);
      if (plain) return by(plain, null);
      const isNamed = promise.entity === "user" && held.some(({ field }) => field?.name === "name");
      const naming =
        isNamed &&
        places.find(({ record, field }) => [unitOfWork.field(record, field.name)].flat().includes(subject));
      if (naming) return by(naming, "the name of");
      const formulas = places.filter(({ field }) => field.formula);
      for (const secret of formulas.length > 0 ? held : []) {
        const affected = affectedBy(unitOfWork, promise, subject, secret, formulas);
        if (affected)
          return by(
            affected,
            `what is computed from ${secret.field ? `${secret.field.label} of` : "the existence of"}`,
          );
      }
    }
    return undefined;
  });
}

/** The first of the formulas that would give another value if the secret were otherwise, and the record still valid. */
function affectedBy(
  unitOfWork: UnitOfWork,
  promise: SpecPromise,
  subject: LiveRecord,
  secret: Held,
  formulas: readonly Held[],
): Held | undefined {
  const { record, field } = secret;
  const others = field ? otherValues(field, unitOfWork.field(record, field.name)) : [null];
  for (const other of others) {
    const context = contextWith(unitOfWork, secret, other);
    const evaluate = (rule: Rule, about: LiveRecord): Value =>
      compileRule(rule)(bind(rootScope(context, unitOfWork.me), "this", about));
    const checks = field
      ? checksOf(unitOfWork.model, record.definition).filter(
          ({ when, name }) => when === "always" && name !== null,
        )
      : [];
    if (field && promise.when && evaluate(promise.when, subject) !== true) continue;
    if (checks.some(({ fails }) => evaluate(fails, record) === true)) continue;
    const found = formulas.find((each) => {
      const name = each.field?.name ?? "";
      return !sameValue(context.field(each.record, name), unitOfWork.field(each.record, name));
    });
    if (found) return found;
  }
  return undefined;
}

/** The stored data, but with this other value for the secret, or without its record. Formulas are worked out anew. */
function contextWith(unitOfWork: UnitOfWork, secret: Held, other: Value): EvaluationContext {
  const isKept = (record: Value): boolean => secret.field !== null || record !== secret.record;
  const context: EvaluationContext = {
    now: unitOfWork.now,
    timeZone: unitOfWork.timeZone,
    env: (name) => unitOfWork.env(name),
    record: (entity, id) => unitOfWork.record(entity, id),
    all: (entity) => unitOfWork.all(entity).filter(isKept),
    field(record: RecordValue, name: string): Value {
      const field = fieldOf((record as LiveRecord).definition, name);
      const { type, formula } = field;
      const evaluate = (rule: Rule): Value =>
        compileRule(rule)(bind(rootScope(context, null), "this", record));
      if (record === secret.record && field === secret.field) return other;
      if (formula && !(formula.frozenWhen && unitOfWork.holds(formula.frozenWhen, record as LiveRecord)))
        return formulaValue(type, evaluate(formula.rule));
      if (type.kind === "referrers")
        return context
          .all(type.entity)
          .filter((each) => [context.field(each, type.via)].flat().includes(record));
      return type.kind === "parts"
        ? unitOfWork.partsOf(record, name).filter(isKept)
        : unitOfWork.field(record, name);
    },
  };
  return context;
}

const OTHER_NUMBERS = [0, 1, -1, 2, 1000, 1_000_000_000, -1_000_000_000];

/** A few that the field could hold instead. */
export function otherValues({ type, ruleType }: Field, value: Value): Value[] {
  const byKind: Partial<Record<typeof ruleType.kind, readonly Value[]>> = {
    boolean: [true],
    number: OTHER_NUMBERS.map((each) => Decimal.of(each)),
    date: ["2000-01-03", "2099-01-05"],
    "date-time": ["2000-01-03T12:00:00.000Z", "2099-01-05T12:00:00.000Z"],
    duration: [0, 60_000, 360_000_000],
    text:
      "choices" in type
        ? type.choices
        : type.kind === "currency"
          ? ["EUR", "JPY", "KWD"]
          : ["other@example.com"],
    list: choicesOfType(type).map((choice) => [choice]),
  };
  return [...(byKind[ruleType.kind] ?? []), emptyValue(type)].filter((each) => !sameValue(each, value));
}

/** How things stand for the reader. Two runs are compared by it. */
export interface Observation {
  /** For each record of the promise's entity, in the order of their making. */
  readonly subjects: readonly { readonly secret: string; readonly meets: boolean }[];
  /** Each thing that the reader can fetch, as words that follow "is shown", with its content. */
  readonly shown: ReadonlyMap<string, string>;
}

/** What is shown is left out unless `nameOf` is given. */
export function* observationOf(
  unitOfWork: UnitOfWork,
  promise: SpecPromise,
  nameOf: ((record: LiveRecord) => string) | null,
): Work<Observation> {
  const { model, access } = unitOfWork;
  const secrets = secretsOf(model, promise);
  const records = yield* unitOfWork.resolve(() => allRecords(unitOfWork));
  // Ids differ from run to run, so each gives way to its record's place among those of its entity.
  const places = new Map(
    records.map((record) => [
      record.id,
      `${record.entity} ${records.filter(({ entity }) => entity === record.entity).indexOf(record)}`,
    ]),
  );
  const plain = (value: unknown): string =>
    JSON.stringify(value, (key, each) =>
      key === "version" || key === "updated_at" ? undefined : each,
    )?.replace(ID, (id) => places.get(id) ?? "");
  const subjects = yield* unitOfWork.resolve(() =>
    (unitOfWork.all(promise.entity) as LiveRecord[]).map((subject) => ({
      meets: meets(unitOfWork, promise, subject),
      secret: plain(
        heldBy(unitOfWork, subject, secrets).map(({ record, field }) =>
          field ? inputForm(field.type, unitOfWork.field(record, field.name)) : record.id,
        ),
      ),
    })),
  );
  const shown = new Map<string, string>();
  for (const record of nameOf ? records.filter(({ definition }) => !definition.parent) : []) {
    const { link } = unitOfWork.actor;
    if (link && link.record !== record.id) continue;
    const reply = yield* presentRecord(unitOfWork, record, true);
    if (!reply) continue;
    const name = yield* unitOfWork.resolve(() => nameOf?.(record));
    for (const [key, value] of Object.entries(JSON.parse(reply.json) as object)) {
      const label = labelOf(record.definition, key);
      if (label) shown.set(`${label} ${name}`, `${shown.get(`${label} ${name}`) ?? ""}${plain(value)}`);
    }
    if (link) continue;
    shown.set(`the history of ${name}`, plain(yield* historyOf(unitOfWork, record.entity, record.id, {})));
    for (const screen of model.screens.filter(({ roles }) => access.holds(roles))) {
      for (const { entity, where, label } of [screen, ...screen.tiles])
        if (
          entity === record.entity &&
          where &&
          (yield* unitOfWork.resolve(() => unitOfWork.holds(where, record)))
        )
          shown.set(`${name} in ${label}`, "");
    }
  }
  return { subjects, shown };
}

/** Begins the key under which a record's version is shown. */
export const VERSION = "the version of";

const ID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;

function labelOf(entity: Entity, key: string): string | null {
  if (key === "updated_at") return null;
  if (key === "version") return VERSION;
  const field = entity.fields.get(key);
  return field ? (key === "id" ? "the existence of" : `${field.label} of`) : "what can be done with";
}
