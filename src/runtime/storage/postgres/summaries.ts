import { execute, rows } from "../database.ts";
import type { SummaryDialect } from "../dialect.ts";
import { sql, textLiteral } from "../sql/fragment.ts";

const LIST_OBJECTS = `SELECT 'FUNCTION', CAST(proname AS text) FROM pg_proc
    WHERE pronamespace = to_regnamespace(quote_ident(current_schema())) AND starts_with(proname, ?)
  UNION ALL SELECT 'TABLE', CAST(tablename AS text) FROM pg_tables
    WHERE schemaname = current_schema() AND starts_with(tablename, ?)`;

/** An advisory lock that reads share, and a drop takes for itself. Its first number is arbitrary. */
const DROP_LOCK = "909091, CAST(CAST(to_regnamespace(quote_ident(current_schema())) AS oid) AS integer)";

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
    const [time, each] = event === "TRUNCATE" ? ["BEFORE", "STATEMENT"] : ["AFTER", "ROW"];
    return [
      // Whoever changes a row by hand may have another search path. A plan is kept, however much a table then grows.
      `CREATE FUNCTION ${name}() RETURNS trigger LANGUAGE plpgsql
        SET search_path FROM CURRENT SET enable_seqscan = off AS ${code}`,
      `CREATE TRIGGER ${name} ${time} ${event}${of} ON ${table} FOR EACH ${each}${when} EXECUTE FUNCTION ${name}()`,
    ];
  },
  analyze: (table) => [`ANALYZE ${table}`],
  // A held write excludes Ninefold's own writes, but each of its statements sees what other tools have committed since.
  beforeFold: (changes) => [
    `DO $$ BEGIN IF current_setting('transaction_isolation') = 'read committed' THEN
      LOCK TABLE ${changes} IN EXCLUSIVE MODE; END IF; END $$`,
  ],
  // A snapshot does not keep a dropped table, and finds no rows in one that has been made anew under its name.
  isReadable: (name) => `CASE WHEN pg_try_advisory_xact_lock_shared(${DROP_LOCK})
    THEN EXISTS (SELECT 1 FROM pg_class WHERE oid = to_regclass(${name})) END`,
  *dropAll(prefix) {
    yield* execute(`SELECT pg_advisory_xact_lock(${DROP_LOCK})`);
    // A function takes its trigger with it.
    for (const [kind, name] of yield* rows(LIST_OBJECTS, [prefix, prefix]))
      yield* execute(`DROP ${kind} ${name} CASCADE`);
  },
};
