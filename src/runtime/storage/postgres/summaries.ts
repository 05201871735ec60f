import { execute, rows } from "../database.ts";
import type { SummaryDialect } from "../dialect.ts";
import { sql, textLiteral } from "../sql/fragment.ts";

const LIST_OBJECTS = `SELECT 'FUNCTION', CAST(proname AS text) FROM pg_proc
    WHERE pronamespace = to_regnamespace(quote_ident(current_schema())) AND starts_with(proname, ?)
  UNION ALL SELECT 'TABLE', CAST(tablename AS text) FROM pg_tables
    WHERE schemaname = current_schema() AND starts_with(tablename, ?)`;

export const POSTGRES_SUMMARIES: SummaryDialect = {
  zoneData: "",
  sumParts: (value) => [value],
  total(aggregate, { parts: [sum = ""], filled, measured }, type) {
    const mean = sql`nf_divide(${sum}, ${filled})`;
    if (type.kind === "duration")
      return { sql: sql`nf_span(${aggregate === "sum" ? sum : sql`round(${mean})`})`, type };
    return aggregate === "sum" ? { sql: sum, type: measured } : { sql: mean, type };
  },
  // An entry of a b-tree cannot hold a long text.
  identity: (packed) => sql`encode(sha256(convert_to(CAST(${packed} AS text), 'UTF8')), 'base64')`,
  createTrigger(name, { table, event, watched, body }) {
    const row = (which: string): string => `ROW(${watched.map((each) => `${which}.${each}`).join(", ")})`;
    const of = watched.length > 0 ? ` OF ${watched.join(", ")}` : "";
    const when = watched.length > 0 ? ` WHEN (${row("old")} IS DISTINCT FROM ${row("new")})` : "";
    const code = textLiteral(`BEGIN ${body.join("; ")}; RETURN NULL; END`);
    return [
      // Whoever changes a row by hand may have another search path.
      `CREATE FUNCTION ${name}() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS ${code}`,
      `CREATE TRIGGER ${name} AFTER ${event}${of} ON ${table} FOR EACH ROW${when} EXECUTE FUNCTION ${name}()`,
    ];
  },
  analyze: (table) => [`ANALYZE ${table}`],
  *dropAll(prefix) {
    // A function takes its trigger with it.
    for (const [kind, name] of yield* rows(LIST_OBJECTS, [prefix, prefix]))
      yield* execute(`DROP ${kind} ${name} CASCADE`);
  },
};
