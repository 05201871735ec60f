import { RecentCache } from "../../common/values/cache.ts";

/** The rows that have, in each of these columns, the value of the parameter at its position. */
export interface RowKey {
  readonly columns: readonly string[];
  readonly positions: readonly number[];
}

/** What a statement of Ninefold's own does to tables, as far as its text shows. Names are without quotes. */
export type StatementForm =
  | { readonly kind: "savepoint" | "rollback"; readonly name: string }
  /** Reads one table, by conditions that a planner can take into each half of a UNION. */
  | { readonly kind: "lookup"; readonly table: string }
  /** Reads one record by its id, with what belongs to it in any table. */
  | { readonly kind: "record"; readonly names: ReadonlySet<string> }
  /** Writes one table, and looks at no stored row but those of the key. A plain INSERT has none. */
  | { readonly kind: "write"; readonly table: string; readonly key: RowKey | null }
  /** Anything else. `names` has every name that could be a table's. */
  | { readonly kind: "other"; readonly written: string | null; readonly names: ReadonlySet<string> };

const NAME = String.raw`(?:"[^"]+"|\w+)`;
const pattern = (source: string): RegExp => new RegExp(source.replaceAll("NAME", NAME), "i");

const SAVEPOINT = pattern("^(SAVEPOINT|ROLLBACK TO) (NAME)$");
const WRITE = pattern(
  String.raw`\b(?:INSERT(?: OR \w+)? INTO|REPLACE INTO|UPDATE(?! SET)|DELETE FROM) (NAME)`,
);
const LOOKUP = pattern("^SELECT .*? FROM (NAME)(?: (?:AS )?NAME)? WHERE ");
/** These need one index over all rows to be quick, or name one. */
const ORDERED = /\b(?:min|max)\(|\bORDER BY .* LIMIT\b|\bINDEXED\b/i;
const ONE_RECORD = /^SELECT .* t0 WHERE \(*t0\."id" = (?:CAST\()?\?/;
const INSERT = pattern(String.raw`^INSERT INTO NAME(?: \(([^()]*)\))? VALUES \(([^()]*)\)(.*)$`);
const CONFLICT = /^ ON CONFLICT \(([^()]*)\) DO /i;
const BY_KEY = pattern(String.raw`^(?:UPDATE|DELETE FROM) .*? WHERE (NAME = \?(?: AND NAME = \?)*)$`);

const forms = new RecentCache<StatementForm>(1000);

export function formOf(sql: string): StatementForm {
  return forms.get(sql, readForm);
}

function unquoted(name: string): string {
  return name.replaceAll('"', "");
}

function readForm(sql: string): StatementForm {
  // A name in quotes has neither spaces nor apostrophes.
  const text = sql
    .replace(/'[^']*'/g, "''")
    .replace(/\s+/g, " ")
    .trim();
  const [, command, savepoint] = SAVEPOINT.exec(text) ?? [];
  if (savepoint) return { kind: command === "SAVEPOINT" ? "savepoint" : "rollback", name: savepoint };
  const target = WRITE.exec(text)?.[1];
  const written = target ? unquoted(target) : null;
  if (written && !/\bSELECT\b/i.test(text) && sourcesIn(text) === Number(text.startsWith("DELETE"))) {
    const key = keyOfWrite(text);
    if (key !== undefined) return { kind: "write", table: written, key };
  }
  const [table, ...others] = new Set(written ? [] : text.split(/ UNION (?:ALL )?/).map(tableLookedUp));
  if (table && others.length === 0) return { kind: "lookup", table };
  const names = new Set(text.match(/\.?(?:"[^"]+"|\w+)/g)?.map(unquoted));
  const isOfRecord = !written && ONE_RECORD.test(text) && !names.has("INDEXED");
  return isOfRecord ? { kind: "record", names } : { kind: "other", written, names };
}

function sourcesIn(text: string): number {
  return text.replace(/"[^"]+"|\bDISTINCT FROM\b/g, "").match(/\b(?:FROM|JOIN|USING)\b/gi)?.length ?? 0;
}

function tableLookedUp(select: string): string | null {
  const table = sourcesIn(select) === 1 && !ORDERED.test(select) && LOOKUP.exec(select)?.[1];
  return table ? unquoted(table) : null;
}

/** Undefined if the text does not show which rows the write concerns. */
function keyOfWrite(text: string): RowKey | null | undefined {
  const conditions = BY_KEY.exec(text)?.[1]?.split(" AND ");
  if (conditions) {
    const first = text.split("?").length - 1 - conditions.length;
    const columns = conditions.map((each) => each.replace(" = ?", ""));
    return { columns, positions: columns.map((_, index) => first + index) };
  }
  const [, listed = "", given, rest = ""] = INSERT.exec(text) ?? [];
  if (given === undefined) return undefined;
  if (rest === "") return null;
  const columns = CONFLICT.exec(rest)?.[1]?.split(", ");
  const [names, values] = [listed.split(", "), given.split(", ")];
  const places = columns?.map((column) => names.indexOf(column));
  if (!columns || !places?.every((place) => values[place] === "?")) return undefined;
  return { columns, positions: places.map((place) => values.slice(0, place).join().split("?").length - 1) };
}
