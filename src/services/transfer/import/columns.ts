import { holdsFiles, isComparable, isToOne } from "../../../common/field-types/index.ts";
import { cellsOfType } from "../../../common/field-types/values.ts";
import type { Message } from "../../../common/i18n/server.ts";
import { memoized } from "../../../common/values/cache.ts";
import { currencySigns } from "../../../common/values/cells/numbers.ts";
import { entityOf, rootOf } from "../../../language/model/lookup.ts";
import type { Entity, Field, Model } from "../../../language/model/model.ts";
import { closest } from "../../../language/rules/names.ts";
import type { UnitOfWork } from "../../../runtime/engine/index.ts";
import { isSignedOut, mustSignIn, Problem, quote, requireEntity } from "../../../runtime/engine/index.ts";
import { currencyColumnOf } from "../export/table.ts";
import { topOf } from "../sheets/header.ts";
import { columnLetters, type Sheet, type SheetRow, textOf } from "../sheets/sheet.ts";
import type { ImportRequest } from "./api.ts";

/** A column that is read into a field. */
export interface Column {
  readonly index: number;
  readonly header: string;
  readonly field: Field;
}

export interface Matching {
  readonly columns: readonly Column[];
  /** Those without a header, which must be empty. */
  readonly unnamed: readonly number[];
  readonly problems: readonly { readonly column: string | null; readonly detail: Message }[];
}

const STAMPS = ["version", "created_at", "created_by", "updated_at"];

/** The entity, if the actor could write any of it. Nobody imports without signing in. */
export function requireImportableEntity(unitOfWork: UnitOfWork, name: string): Entity {
  if (isSignedOut(unitOfWork)) throw mustSignIn();
  const entity = requireEntity(unitOfWork, name, "create");
  const { root } = rootOf(unitOfWork.model, entity);
  const abilities = entity === root ? (["create", "update"] as const) : (["update"] as const);
  if (abilities.some((can) => unitOfWork.access.permits(root, can).length > 0)) return entity;
  throw Problem.of("FORBIDDEN", (t) => t.forbidden.create(entity.plural));
}

/** A header as it is compared: without case, spacing, accents or punctuation. */
export function headerKey(text: string): string {
  return text
    .normalize("NFKD")
    .replace(/(?<=\p{Script=Latin})\p{M}+|[^\p{L}\p{M}\p{N}]/gu, "")
    .toLowerCase();
}

/**
 * Maps of header keys to fields, from the most reliable spelling to the least. A key that fits two fields in
 * one map names neither.
 */
const spellings = memoized((model: Model) =>
  memoized((entity: Entity) => {
    const fields = [...entity.fields.values()].filter(({ type }) => type.kind !== "referrers");
    const target = ({ type, system }: Field): string[] =>
      !system && isToOne(type) ? [entityOf(model, type.entity).label] : [];
    const ways: ((field: Field) => string[])[] = [
      ({ name, label }) => [name, label],
      ({ was }) => (was ? [was] : []),
      ({ label, type }) => {
        const suffix = "entity" in type ? "id" : cellsOfType(type)?.headerUnit(model.currency);
        return suffix ? [label + suffix] : [];
      },
      ({ name, system }) => (system && name === "state" ? ["Status", "Stage"] : []),
      (field) => target(field).flatMap((label) => [label, `${label}id`]),
    ];
    return ways.map((way) => {
      const byKey = new Map<string, Field | null>();
      for (const field of fields) {
        for (const key of new Set(way(field).map(headerKey))) byKey.set(key, byKey.has(key) ? null : field);
      }
      return byKey;
    });
  }),
);

export function fieldNamed(model: Model, entity: Entity, header: string): Field | null {
  const exact =
    entity.fields.get(header) ?? [...entity.fields.values()].find(({ label }) => label === header);
  if (exact) return exact;
  const key = headerKey(header);
  const field = spellings(model)(entity)
    .find((byKey) => byKey.has(key))
    ?.get(key);
  return field && fitsSign(model, field, header) ? field : null;
}

/** Headers are compared without their signs, but `Discount %` and `Price €` name no field of dollars. */
function fitsSign({ locale, currency }: Model, { type, label }: Field, header: string): boolean {
  const [sign] = header.normalize("NFKC").match(/[%\p{Sc}]/u) ?? [];
  if (!sign || label.includes(sign)) return true;
  if (type.kind === "percent") return sign === "%";
  if (type.kind === "money in") return false;
  return (
    type.kind !== "money" ||
    currencySigns(locale, currency).some((own) => own.normalize("NFKC").includes(sign))
  );
}

const SIGNS: ReadonlyMap<string, string> = new Map([
  ["#", "Number"],
  ["%", "Percent"],
]);

/** Gives every header a distinct name: `Column D` for an empty one, and `Name 2` for a repeated one. */
export function distinctHeaders(headers: readonly string[]): string[] {
  const counts = new Map<string, number>();
  return headers.map((header, index) => {
    const words = SIGNS.get(header) ?? (headerKey(header) === "" ? `Column ${columnLetters(index)}` : header);
    const count = (counts.get(headerKey(words)) ?? 0) + 1;
    counts.set(headerKey(words), count);
    return count === 1 ? words : `${words} ${count}`;
  });
}

/** Ninefold's ids are UUIDs of version 7. */
const OWN_ID = /^[0-9a-f]{8}-[0-9a-f]{4}-7/i;

/**
 * The field that each header names. `Name` may stand for `Customer name`. So may `Id` for `Customer id`,
 * unless the first rows show that it is this app's own.
 */
export function fieldsFor(
  model: Model,
  entity: Entity,
  sheet: Sheet,
  top: readonly SheetRow[],
): (Field | null)[] {
  const words = distinctHeaders(sheet.headers);
  const named = words.map(
    (each, index) => fieldNamed(model, entity, each) ?? fieldNamed(model, entity, sheet.headers[index] ?? ""),
  );
  const idColumn = named.findIndex((field) => field?.name === "id");
  const isOwn = top.some(({ cells }) => OWN_ID.test(textOf(cells[idColumn])));
  return named.map((field, index) => {
    if (field && (!field.system || isOwn || field.name === "state")) return field;
    const prefixed = fieldNamed(model, entity, `${entity.label} ${words[index]}`);
    return prefixed && !("entity" in prefixed.type) && !named.includes(prefixed) ? prefixed : field;
  });
}

/** Whether an import leaves its column alone, as a formula's. An export has such columns. */
export function isIgnored({ name, system, formula, type }: Field, asIs: boolean): boolean {
  if (system) return !asIs && STAMPS.includes(name);
  if (formula) return !(asIs && formula.frozenWhen);
  return holdsFiles(type) || type.kind === "referrers";
}

export function isMatchable(field: Field): boolean {
  return (
    isComparable(field.type) && field.type.kind !== "boolean" && !("entity" in field.type && field.system)
  );
}

/** A column without a header goes by its letters. */
export function headerAt({ headers }: Sheet, index: number): string {
  return headers[index] || columnLetters(index);
}

export async function matchColumns(
  model: Model,
  entity: Entity,
  sheet: Sheet,
  request: ImportRequest,
): Promise<Matching> {
  const columns: Column[] = [];
  const unnamed: number[] = [];
  const problems: { column: string | null; detail: Message }[] = [];
  const headers = sheet.headers.map((_, index) => headerAt(sheet, index));
  const chosen = new Map<string, string | null>();
  for (const [given, name] of Object.entries(request.columns ?? {})) {
    const header = headers.includes(given)
      ? given
      : headers.find((each) => headerKey(each) === headerKey(given));
    if (header === undefined)
      problems.push({ column: null, detail: (t) => t.importing.noColumn(quote(given)) });
    else chosen.set(header, name);
  }
  const automatic = fieldsFor(model, entity, sheet, await topOf(sheet.rows));
  const labels = [...entity.fields.values()].map(({ label }) => label);
  const currencyColumns = [...entity.fields.values()].map((field) => currencyColumnOf(field)?.label);
  for (const [index, header] of headers.entries()) {
    const name = chosen.has(header) ? chosen.get(header) : sheet.headers[index];
    const field = chosen.has(header) ? name && fieldNamed(model, entity, name) : automatic[index];
    if (!field && currencyColumns.includes(header)) continue;
    if (name === "" && !field) unnamed.push(index);
    if (typeof name !== "string" || (name === "" && !field)) continue;
    const twin = columns.find((each) => each.field === field);
    const near = field ? null : closest(name, labels);
    const otherUnit = !field && fieldNamed(model, entity, name.replace(/[%％\p{Sc}]/gu, ""));
    if (field && !twin) columns.push({ index, header, field });
    else {
      const detail: Message = (t) =>
        twin
          ? t.importing.twoColumns(quote(twin.header), twin.field.label)
          : otherUnit
            ? t.importing.otherUnit(quote(name), otherUnit.label)
            : t.importing.unknownColumn(entity.label, quote(name)) +
              (near ? ` ${t.importing.meant(near)}` : "");
      problems.push({ column: header, detail });
    }
  }
  return { columns, unnamed, problems };
}
