import { holdsFiles } from "../../../common/field-types/index.ts";
import type { FieldType } from "../../../common/protocol/field-type.ts";
import { Decimal } from "../../../common/values/decimal.ts";
import { currencyPathOf, pathRule } from "../../../language/model/currencies.ts";
import { entityOf, fieldAt, fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Field, Path } from "../../../language/model/model.ts";
import {
  about,
  fieldRule,
  isFalse,
  isTrue,
  onlyIf,
  TRUE,
  thisRecord,
} from "../../../language/rules/build.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { INTEGER, TEXT } from "../../../language/rules/types.ts";
import type { Access } from "../../policy/access.ts";
import { masked, visibleItems } from "../../policy/mask.ts";
import { visibleTitle } from "../../policy/titles.ts";
import type { Term } from "../dialect.ts";
import { conditionSql } from "../sql/conditions.ts";
import { type Sql, sql, textLiteral } from "../sql/fragment.ts";
import { binding, type Frame } from "../sql/frame.ts";
import { type ListSql, listOf, orderOf, selectFrom } from "../sql/lists.ts";
import { fromRow, valueTerm } from "../sql/values.ts";
import { gapSql } from "./deferred.ts";

// The database writes each record's JSON itself, so a list is one statement however long it is.

export interface RecordShape {
  readonly access: Access;
  /** When a field of the record, or of one of its parts, shows: a rule about that `this`. */
  readonly shows: (entity: Entity, field: Field) => Rule;
  readonly withParts: boolean;
  /** Paths to give as well, under keys such as `customer.city`. */
  readonly extras?: readonly Path[];
}

const OPENING = '{"id":"';
const PLAIN_TEXT: FieldType = { kind: "text" };

export function readableShape(access: Access, withParts: boolean, extras: readonly Path[] = []): RecordShape {
  return { access, shows: (entity, field) => access.readsFieldOfReadable(entity, field), withParts, extras };
}

/** A path from a readable `this`, as the viewer may see it. */
export function visiblePath(access: Access, entity: Entity, path: Path): Rule {
  const rule = pathRule(access.model, thisRecord(entity.name), path);
  return masked(access, rule, { readable: true });
}

export function recordJson(outer: Frame, shape: RecordShape, entity: Entity, row: Term): Sql {
  const frame = binding(outer, "this", row);
  const pieces: Sql[] = [textLiteral(OPENING), row.sql, `'"'`];
  /** Each begins with a comma. */
  const currencies: Sql[] = [];
  function memberOf(path: Path, type: FieldType, value: Rule, shows: Rule): Sql[] {
    const key = keySql(path.join("."));
    const onlyShown = (member: Sql[]): Sql[] =>
      isTrue(shows)
        ? member
        : [sql`CASE WHEN ${conditionSql(frame, shows)} THEN ${frame.dialect.concatenate(member)} END`];
    const toCurrency = currencyPathOf(frame.model, entity, path);
    const own = path.length === 1 ? fieldAt(frame.model, entity, path) : null;
    const deferred =
      own && frame.defers?.(frame.model, entity, own) && !shape.extras?.includes(path) ? own : null;
    if (!toCurrency)
      return onlyShown([
        key,
        ...(deferred ? gapSql(entity, deferred, row) : [ruleJson(frame, shape, type, value)]),
      ]);
    const currency = (): Term => valueTerm(frame, shownAlong(shape, entity, toCurrency));
    currencies.push(...onlyShown([key, frame.dialect.json(PLAIN_TEXT, currency())]));
    if (deferred)
      return onlyShown([key, ...gapSql(entity, deferred, row, frame.dialect.json(PLAIN_TEXT, currency()))]);
    return onlyShown([key, frame.dialect.amountJson(valueTerm(frame, value), currency())]);
  }
  for (const field of entity.fields.values()) {
    const { kind } = field.type;
    if (field.name === "id" || kind === "referrers" || (kind === "parts" && !shape.withParts)) continue;
    const shows = shape.shows(entity, field);
    if (isFalse(shows)) continue;
    const value = visibleItems(shape.access, fieldRule(thisRecord(entity.name), field), field);
    pieces.push(...memberOf([field.name], field.type, value, shows));
  }
  for (const path of shape.extras ?? []) {
    const value = visiblePath(shape.access, entity, path);
    pieces.push(...memberOf(path, fieldAt(frame.model, entity, path).type, value, TRUE));
  }
  if (currencies.length > 0) {
    const members = frame.dialect.concatenate(["''", ...currencies]);
    pieces.push(sql`(',"_currencies":{' || nullif(substr(${members}, 2), '') || '}')`);
  }
  return frame.dialect.concatenate([...pieces, "'}'"]);
}

/** A path from `this`, whose own fields and those of its holders show as the shape says. */
function shownAlong(shape: RecordShape, entity: Entity, [name = "", ...rest]: Path): Rule {
  const { model } = shape.access;
  const field = fieldOf(entity, name);
  const value = visibleItems(shape.access, fieldRule(thisRecord(entity.name), field), field);
  if (!("entity" in field.type)) return onlyIf(shape.shows(entity, field), value);
  const target = entityOf(model, field.type.entity);
  if (field.type.kind === "part of") return about(value, shownAlong(shape, target, rest));
  const further = masked(shape.access, pathRule(model, thisRecord(target.name), rest), { readable: false });
  return onlyIf(shape.shows(entity, field), about(value, further));
}

/** From what `recordJson` gave. It spares a list one column, which costs as much as a field. */
export function idInJson(json: string): string {
  return json.slice(OPENING.length, json.indexOf('"', OPENING.length));
}

/** One value, or one item of a list. */
export function valueJson(frame: Frame, access: Access, type: FieldType, term: Term): Sql {
  if (holdsFiles(type)) return fileJson(frame, term);
  return "entity" in type ? referenceJson(frame, access, type.entity, term) : frame.dialect.json(type, term);
}

export function titleTerm(frame: Frame, access: Access, entity: string, record: Term): Term {
  return fromRow(frame, record, (row) =>
    valueTerm(binding(frame, "this", row), visibleTitle(access, entity)),
  );
}

function keySql(name: string): string {
  return textLiteral(`,${JSON.stringify(name)}:`);
}

function ruleJson(frame: Frame, shape: RecordShape, type: FieldType, rule: Rule): Sql {
  if (rule.type.kind !== "list") return valueJson(frame, shape.access, type, valueTerm(frame, rule));
  const list = listOf(frame, rule);
  const items = frame.dialect.concatenateRows(itemJson(frame, shape, type, list), orderOf(list));
  return frame.dialect.concatenate(["'['", sql`(${selectFrom(list, items)})`, "']'"]);
}

function itemJson(frame: Frame, shape: RecordShape, type: FieldType, { item }: ListSql): Sql {
  if (type.kind === "parts") return recordJson(frame, shape, entityOf(frame.model, type.entity), item);
  return valueJson(frame, shape.access, type, item);
}

function referenceJson(frame: Frame, access: Access, entity: string, record: Term): Sql {
  const found = fromRow(frame, record, (row) => {
    const title = frame.dialect.json(PLAIN_TEXT, titleTerm(frame, access, entity, row));
    return {
      sql: frame.dialect.concatenate([`'{"id":"'`, row.sql, `'","title":'`, title, "'}'"]),
      type: TEXT,
    };
  });
  return sql`coalesce(${found.sql}, 'null')`;
}

function fileJson({ dialect, newAlias }: Frame, id: Term): Sql {
  const file = newAlias();
  const text = (column: string): Sql => dialect.json(PLAIN_TEXT, { sql: `${file}.${column}`, type: TEXT });
  const size = dialect.json(
    { kind: "integer", places: 0 },
    { sql: `${file}.size`, type: INTEGER, bound: Decimal.of(Number.MAX_SAFE_INTEGER) },
  );
  const members = [`'{"id":'`, text("id"), keySql("name"), text("name"), keySql("type"), text("type")];
  const json = dialect.concatenate([...members, keySql("size"), size, "'}'"]);
  return sql`coalesce((SELECT ${json} FROM _file ${file} WHERE ${file}.id = ${id.sql}), 'null')`;
}
