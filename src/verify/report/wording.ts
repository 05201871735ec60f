import type { Column } from "../../common/syntax/keywords.ts";
import { straighten } from "../../common/syntax/markdown/lines.ts";
import { readOutline } from "../../language/compiler/outline/outline.ts";
import type { Row } from "../../language/compiler/outline/tables.ts";
import { valueOfKey } from "../../language/compiler/outline/topic.ts";
import { Report } from "../../language/compiler/report.ts";
import { ENTITIES_SECTION } from "../../language/compiler/sections.ts";
import type { Entity, Located, Model } from "../../language/model/model.ts";

const SECTIONS_WITH_RULES = [4, 6, 9];

/** The specification's own words for what the model holds as trees. Null stands for a blank. */
export interface Wording {
  cell(row: Located, column: Column): string | null;
  within(entity: Entity): string | null;
}

export function readWording({ source }: Model): Wording {
  const report = new Report(source);
  const outline = readOutline(straighten(source), report);
  const rows = new Map<number, Row>();
  for (const { tables } of SECTIONS_WITH_RULES.flatMap((section) => outline.topics(section))) {
    for (const row of tables.flatMap((table) => table.rows)) rows.set(report.lineOf(row.at), row);
  }
  const withins = new Map<number, string>();
  for (const topic of outline.topics(ENTITIES_SECTION)) {
    const within = valueOfKey(topic, "Within");
    if (within && topic.heading) withins.set(report.lineOf(topic.heading), within.text);
  }
  return {
    cell: ({ line }, column) => rows.get(line)?.get(column)?.text ?? null,
    within: ({ line }) => withins.get(line) ?? null,
  };
}
