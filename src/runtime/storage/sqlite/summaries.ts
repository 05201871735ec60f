import { scaleOf } from "../../../language/rules/types.ts";
import { execute, rows } from "../database.ts";
import type { SummaryDialect } from "../dialect.ts";
import { joined, sql, textLiteral } from "../sql/fragment.ts";

/** A value has 18 digits at most. Its upper and lower nine are added up apart, which fits 64 bits for nine billion rows. */
export const SUM_PART = 10n ** 9n;

export const SQLITE_SUMMARIES: SummaryDialect = {
  zoneData: process.versions.tz ?? "",
  sumParts: (value) => [sql`(${value} / ${String(SUM_PART)})`, sql`(${value} % ${String(SUM_PART)})`],
  total(aggregate, { parts, filled, measured }, type) {
    const isSpan = type.kind === "duration";
    const name = textLiteral(isSpan ? `span_${aggregate}` : aggregate);
    const total = sql`nf_total(${joined([name, ...parts, filled, String(isSpan ? 0 : scaleOf(measured))])})`;
    return { sql: total, type: aggregate === "sum" && !isSpan ? measured : type };
  },
  identity: (packed) => packed,
  createTrigger(name, { table, event, watched, body }) {
    if (event === "TRUNCATE") return [];
    const of = watched.length > 0 ? ` OF ${watched.join(", ")}` : "";
    const when =
      watched.length > 0
        ? ` WHEN ${watched.map((each) => `old.${each} IS NOT new.${each}`).join(" OR ")}`
        : "";
    return [`CREATE TRIGGER ${name} AFTER ${event}${of} ON ${table}${when} BEGIN ${body.join("; ")}; END`];
  },
  analyze: () => [],
  beforeFold: () => [],
  isReadable: () => "TRUE",
  *dropAll(prefix) {
    const listed =
      "SELECT type, name FROM sqlite_schema WHERE name GLOB ? AND type <> 'index' ORDER BY type DESC";
    for (const [type, name] of yield* rows(listed, [`${prefix}*`])) yield* execute(`DROP ${type} ${name}`);
  },
};
