import { holdsFreeText, readInput } from "../../../common/field-types/values.ts";
import { memoized } from "../../../common/values/cache.ts";
import { decimalMarkOf } from "../../../common/values/cells/numbers.ts";
import { loosely } from "../../../common/values/cells/words.ts";
import { caselessKey } from "../../../common/values/text.ts";
import type { RecordValue, Value } from "../../../common/values/value.ts";
import { BY_ID } from "../../../common/values/value.ts";
import type { Entity, Field, Model } from "../../../language/model/model.ts";
import { isCaseless, isUniqueAlone } from "../../../language/model/unique.ts";
import { bind } from "../../../language/rules/scope.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { visibleTitle } from "../../policy/titles.ts";
import { checkpoint, type Row, rows, type SqlValue, type Work } from "../../storage/database.ts";
import { visiblePath } from "../../storage/queries/record-json.ts";
import { matchingSql } from "../../storage/queries/rows.ts";
import { valuesStatement } from "../../storage/queries/single.ts";
import { keyColumn } from "../../storage/schema/unique-keys.ts";
import { requestOf } from "../../storage/sql/fragment.ts";
import { newFrame } from "../../storage/sql/frame.ts";
import { titleOf } from "../messages.ts";
import { isReadable } from "../request-checks.ts";
import { isId } from "../unit-of-work/ids.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import { readerVisibility } from "./permissions.ts";

/** Ids by a value. One id stands alone, which halves the memory of a large index. */
type Index = Map<string, string | string[]>;

const PAGE = 2000;

/** Past this many namesakes, none is looked at for an exact spelling. */
const MOST_NAMESAKES = 20;

/** The fields of which one value names one record. */
const keysOf: (entity: Entity) => readonly Field[] = memoized((entity: Entity) =>
  [...entity.fields.values()].filter(({ name, sequence }) => sequence || isUniqueAlone(entity, name)),
);

export function keyText(value: Value): string {
  return typeof value === "object" && value && "id" in value ? (value as RecordValue).id : String(value);
}

/** The same for values that name the same record. Case and spacing count only where a Unique says `exactly`. */
export function matchKey(entity: Entity, field: Field, value: Value): string {
  const isExact =
    entity.unique.some(({ fields }) => fields.includes(field.name)) && !isCaseless(entity, field.name);
  return typeof value === "string" && holdsFreeText(field.type) && !isExact
    ? caselessKey(value)
    : keyText(value);
}

/** A title that is a number is also found as the API writes numbers, with a point. */
function titleKey({ locale }: Model, entity: Entity, title: string): string {
  const key = caselessKey(loosely(title));
  if (entity.fields.get(entity.title ?? "")?.ruleType.kind !== "number") return key;
  return key.replace(decimalMarkOf(locale), ".").replace(" %", "%");
}

/**
 * Finds records by what people call them, among those that the actor may read and by what they may see
 * of them. What no database index serves is read once, and kept for as long as the finder is.
 */
export class RecordFinder {
  #indexes = new Map<Entity | Field, Index>();

  /** By id or a one-field Unique, and failing that by title. More than one means that the text is ambiguous. */
  *find(unitOfWork: UnitOfWork, entity: Entity, text: string): Work<LiveRecord[]> {
    const found = yield* this.byKey(unitOfWork, entity, text);
    if (found.length > 0) return found;
    const titled = yield* this.#byTitle(unitOfWork, entity, text);
    if (titled.length > 0) return titled;
    for (const field of keysOf(entity))
      if (field.sequence) titled.push(...(yield* this.#byIndex(unitOfWork, entity, field, text)));
    return [...new Set(titled)];
  }

  *byKey(unitOfWork: UnitOfWork, entity: Entity, text: string): Work<LiveRecord[]> {
    const id = text.trim().toLowerCase();
    const found = new Set(isId(id) ? yield* readable(unitOfWork, entity, [id]) : []);
    for (const field of keysOf(entity)) {
      const reading = "entity" in field.type ? null : readInput(field.type, text);
      if (!reading || !("value" in reading) || reading.value === null) continue;
      for (const record of yield* this.#byUnique(unitOfWork, entity, field, reading.value)) found.add(record);
    }
    return [...found];
  }

  /** Of several that differ only in case or spacing, one that is spelt as asked is the one that is meant. */
  *byField(unitOfWork: UnitOfWork, entity: Entity, field: Field, value: Value): Work<LiveRecord[]> {
    if (!keysOf(entity).includes(field)) return yield* this.#byIndex(unitOfWork, entity, field, value);
    const found = yield* this.#byUnique(unitOfWork, entity, field, value);
    return found.length === 0 && field.sequence
      ? yield* this.#byIndex(unitOfWork, entity, field, value)
      : found;
  }

  *#byUnique(unitOfWork: UnitOfWork, entity: Entity, field: Field, value: Value): Work<LiveRecord[]> {
    const where = (column: string, stored: SqlValue): Work<LiveRecord[]> =>
      shownWith(unitOfWork, entity, field, column, stored);
    yield* unitOfWork.flush();
    const exact = yield* where(field.name, unitOfWork.runtime.dialect.encode(field.ruleType, value));
    if (exact.length > 0 || !isCaseless(entity, field.name)) return exact;
    return yield* where(keyColumn(field.name), caselessKey(value as string));
  }

  *#byIndex(unitOfWork: UnitOfWork, entity: Entity, field: Field, value: Value): Work<LiveRecord[]> {
    const rule = (): Rule => visiblePath(unitOfWork.access, entity, [field.name]);
    const keyOf = (each: Value): string => matchKey(entity, field, each);
    const index = yield* this.#indexOf(unitOfWork, entity, field, rule, keyOf);
    const records = yield* readable(unitOfWork, entity, [index.get(keyOf(value)) ?? []].flat());
    if (records.length < 2 || records.length > MOST_NAMESAKES) return records;
    const exact = yield* unitOfWork.resolve(() =>
      records.filter((each) => unitOfWork.field(each, field.name) === value),
    );
    return exact.length > 0 ? exact : records;
  }

  /** For after records have been made, or their titles changed. */
  forgetTitles(entity: Entity): void {
    this.#indexes.delete(entity);
  }

  /** Gives a function that forgets all that is read from now on, for when the writes in between are undone. */
  savepoint(): () => void {
    const known = new Map(this.#indexes);
    return () => {
      this.#indexes = known;
    };
  }

  *#byTitle(unitOfWork: UnitOfWork, entity: Entity, text: string): Work<LiveRecord[]> {
    const rule = (): Rule => visibleTitle(unitOfWork.access, entity.name);
    const keyOf = (title: Value): string => titleKey(unitOfWork.model, entity, title as string);
    const index = yield* this.#indexOf(unitOfWork, entity, entity, rule, keyOf);
    const records = [index.get(keyOf(text)) ?? []].flat().map((id) => unitOfWork.record(entity.name, id));
    if (records.length < 2 || records.length > MOST_NAMESAKES) return records;
    const exact = yield* unitOfWork.resolve(() =>
      records.filter((each) => titleOf(unitOfWork, each) === text),
    );
    return exact.length > 0 ? exact : records;
  }

  *#indexOf(
    unitOfWork: UnitOfWork,
    entity: Entity,
    subject: Entity | Field,
    ruleOf: () => Rule,
    keyOf: (value: Value) => string,
  ): Work<Index> {
    const known = this.#indexes.get(subject);
    if (known) return known;
    const { access, runtime } = unitOfWork;
    const index: Index = new Map();
    const rule = ruleOf();
    const select = valuesStatement(
      newFrame(runtime),
      { access, entity, conditions: [], words: 0 },
      rule,
      PAGE,
    );
    yield* unitOfWork.flush();
    for (let after: string | undefined = ""; after !== undefined; ) {
      const scope = bind(unitOfWork.scope, "@after", after);
      const page: readonly Row[] = yield yield* unitOfWork.resolve(() => requestOf(select, scope));
      for (const [position, [id, stored = null]] of page.entries()) {
        if (position % 100 === 0) yield* checkpoint();
        if (stored === null) continue;
        const key = keyOf(runtime.dialect.decode(rule.type, stored, BY_ID));
        const others = [index.get(key) ?? []].flat();
        if (others.length <= MOST_NAMESAKES)
          index.set(key, others.length === 0 ? String(id) : [...others, String(id)]);
      }
      after = page[PAGE - 1]?.[0] as string | undefined;
    }
    this.#indexes.set(subject, index);
    return index;
  }
}

/** The records that have this in a column of the field, if the actor may see the field in them. */
function* shownWith(
  unitOfWork: UnitOfWork,
  entity: Entity,
  field: Field,
  column: string,
  stored: SqlValue,
): Work<LiveRecord[]> {
  const ids = (yield* rows(matchingSql(entity.name, [column]), [stored])).map(([id]) => id as string);
  const records = yield* readable(unitOfWork, entity, ids);
  return yield* unitOfWork.resolve(() =>
    records.filter((each) => readerVisibility(unitOfWork).shows(each, field.name)),
  );
}

function* readable(unitOfWork: UnitOfWork, entity: Entity, ids: readonly string[]): Work<LiveRecord[]> {
  const records: LiveRecord[] = [];
  for (const id of ids) records.push(yield* unitOfWork.load(entity.name, id));
  return yield* unitOfWork.resolve(() => records.filter((record) => isReadable(unitOfWork, record)));
}
