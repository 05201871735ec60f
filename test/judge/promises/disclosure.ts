import { Decimal } from "../../../src/common/values/decimal.ts";
import type { Value } from "../../../src/common/values/value.ts";
import { fieldOf } from "../../../src/language/model/lookup.ts";
import type { Field, SpecPromise } from "../../../src/language/model/model.ts";
import { mayHideCreator, mayReadField, peopleOf } from "../model/access.ts";
import type { Cell, Data } from "../model/data.ts";
import { Undetermined } from "../model/outcome.ts";
import { holdersOf } from "../model/private-links.ts";
import { emptyValue, printed } from "../model/values.ts";
import { expand, type Numbering } from "../model/write.ts";
import type { Who } from "../steps.ts";
import { meeting, pathsOf, type Way } from "./breaches.ts";

// A `read` promise is broken if the reader is shown the thing, or any value that changes when the thing does.
// The grants are asked of the data as it is, so what could only be guessed from them does not count.

/** With `numbered`, which are the sequence numbers given so far, it also varies what is hidden. */
export function disclosure(
  promise: SpecPromise,
  data: Data,
  numbered: readonly Numbering[] | null,
): Way | null {
  const readers = new Map<string, Who[]>();
  for (const who of [...peopleOf(data), ...holdersOf(data, peopleOf(data))])
    for (const id of meeting(data, promise, who)) readers.set(id, [...(readers.get(id) ?? []), who]);

  function shown(cells: readonly Cell[], people: readonly Who[]): string | null {
    for (const who of people) {
      const cell = cells.find((each) => isShown(data, who, each));
      if (cell) return `${who ?? "a visitor"} reads ${cell.field.name} of ${cell.id}`;
    }
    return null;
  }

  const hidden = [...readers].map(([id, people]) => ({
    id,
    people,
    cells: pathsOf(promise).flatMap((path) => cellsAt(data, id, path)),
  }));
  for (const { cells, people } of hidden) {
    const how = shown(cells, people);
    if (how)
      return {
        how,
        isPlain: cells.some(({ id, field }) => people.some((who) => mayReadField(data, who, id, field.name))),
      };
  }
  for (const { cells, people } of numbered ? hidden : []) {
    for (const cell of cells) {
      const how = shown(
        [...formulasThatVary(data, cell), ...numbersThatVary(data, cell, numbered ?? [])],
        people,
      );
      if (how) return { how: `${how}, which changes with ${cell.field.name} of ${cell.id}`, isPlain: false };
    }
  }
  return null;
}

/** An empty path is the whole record, with its parts. */
export function cellsAt(data: Data, id: string, [name, ...rest]: readonly string[]): Cell[] {
  const { entity } = data.row(id);
  if (name === undefined) {
    const fields = [...entity.fields.values()].filter(({ type }) => type.kind !== "referrers");
    return fields.flatMap((field) => cellsAt(data, id, [field.name]));
  }
  const field = fieldOf(entity, name);
  if (field.type.kind !== "parts") return [{ id, field }];
  return [
    ...(rest.length === 0 ? [{ id, field }] : []),
    ...data.records(id, name).flatMap((part) => cellsAt(data, part.id, rest)),
  ];
}

/** A User's name shows wherever they are referred to. */
function isShown(data: Data, who: Who, { id, field }: Cell): boolean {
  const isSurelyRead = (record: string, name: string): boolean =>
    mayReadField(data, who, record, name) && !(name === "created_by" && mayHideCreator(data, who, record));
  if (isSurelyRead(id, field.name)) return true;
  if (data.row(id).entity.name !== "user" || field.name !== "name") return false;
  return [...data.rows.values()].some((row) =>
    [...row.entity.fields.values()].some(
      ({ name, type }) =>
        (type.kind === "reference" || type.kind === "many") &&
        data.records(row.id, name).some((target) => target.id === id) &&
        isSurelyRead(row.id, name),
    ),
  );
}

const knownFormulas = new WeakMap<Data, Map<string, Cell[]>>();

function formulasThatVary(data: Data, cell: Cell): Cell[] {
  const known = knownFormulas.get(data) ?? new Map<string, Cell[]>();
  knownFormulas.set(data, known);
  const key = `${cell.id} ${cell.field.name}`;
  const formulas = [...data.rows.values()].flatMap(({ id, entity }) =>
    [...entity.fields.values()].flatMap((field) => (field.formula ? { id, field } : [])),
  );
  const differs = (other: Data, { id, field }: Cell): boolean =>
    other.rows.has(id) &&
    unlessUndetermined(() => printed(other.get(id, field.name)) !== printed(data.get(id, field.name)));
  const found =
    known.get(key) ??
    (formulas.length === 0 ? [] : variations(data, cell)).flatMap((other) =>
      formulas.filter((each) => differs(other, each)),
    );
  known.set(key, found);
  return found;
}

/** A number keeps the prefix that it was given, so the hidden value is varied as things were then. */
function numbersThatVary(data: Data, cell: Cell, numbered: readonly Numbering[]): Cell[] {
  return numbered.filter(({ id, field: { sequence }, data: then }) => {
    const pieces = [...(sequence?.prefix ?? []), ...(sequence?.suffix ?? [])];
    if (!data.rows.has(id) || !then.rows.has(cell.id) || !pieces.some(({ kind }) => kind === "value"))
      return false;
    return variations(then, cell).some(
      (other) =>
        other.rows.has(id) &&
        unlessUndetermined(() => expand(other, id, pieces) !== expand(then, id, pieces)),
    );
  });
}

function unlessUndetermined(compare: () => boolean): boolean {
  try {
    return compare();
  } catch (error) {
    if (error instanceof Undetermined) return false;
    throw error;
  }
}

/** The data with other values in the cell. To vary a record's id is to be without the record. */
function variations(data: Data, { id, field }: Cell): Data[] {
  if (field.name !== "id")
    return otherValues(data, field).map((value) => data.with(id, { [field.name]: value }));
  const gone = new Set(data.withParts(id).map((row) => row.id));
  const isReferred = [...data.rows.values()].some((row) =>
    [...row.entity.fields.values()].some((link) => data.refersTo(row.id, link, (target) => gone.has(target))),
  );
  return isReferred ? [] : [data.without(id)];
}

function otherValues(data: Data, field: Field): Value[] {
  const { type } = field;
  const empty = field.system || field.required === true ? [] : [emptyValue(field)];
  switch (type.kind) {
    case "integer":
    case "decimal":
    case "percent":
    case "money":
    case "money in":
      return [Decimal.of(0), Decimal.of(97)];
    case "boolean":
      return [true, false];
    case "text":
    case "long text":
    case "email":
    case "url":
    case "phone":
    case "sequence":
      return [...empty, "zz"];
    case "duration":
      return [0, 97 * 3_600_000];
    case "currency":
      return ["EUR", "JPY"];
    case "date":
      return ["2020-01-01", "2040-12-30"];
    case "date-time":
      return ["2020-01-01T00:00:00.000Z", "2040-12-30T00:00:00.000Z"];
    case "one of":
      return [...type.choices];
    case "any of":
      return [[], type.choices];
    case "reference":
      return [...empty, ...data.all(type.entity).slice(0, 2)];
    case "many":
      return [[], data.all(type.entity)];
    case "file":
    case "files":
    case "part of":
    case "parts":
    case "referrers":
      return [];
  }
}
