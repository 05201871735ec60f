import type { Totals } from "../../protocol/records.ts";
import type { Database, Work } from "../../storage/database.ts";
import { withWords } from "../../storage/queries/selection.ts";
import { MAX_GROUPS, totalsStatement } from "../../storage/queries/totals.ts";
import { requestOf } from "../../storage/sql/fragment.ts";
import { newFrame } from "../../storage/sql/frame.ts";
import { admitReader } from "../admission.ts";
import type { TotalsOptions } from "../api.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { readFilters } from "./filters.ts";
import { badParameter, readGrouping, readMeasure, readSearch } from "./options.ts";
import { readInTime } from "./reading.ts";

export function totalRecords(
  database: Database,
  workspace: Workspace,
  name: string,
  options: TotalsOptions,
): Promise<Totals> {
  const { model, access } = workspace;
  const entity = admitReader(workspace, name);
  const { tile, conditions } = readFilters(workspace, entity, options);
  const measure =
    tile && options.measure === undefined ? tile.measure : readMeasure(model, entity, options.measure);
  const by = tile && options.by === undefined ? tile.by : readGrouping(model, entity, options.by);
  const words = readSearch(options.search);
  const frame = newFrame(workspace.runtime, { watched: true });
  const statement = totalsStatement(frame, { access, entity, conditions, words: words.length }, measure, by);
  const scope = withWords(workspace.scope, words);

  return readInTime(database, workspace.actor, function* (): Work<Totals> {
    const groups = yield yield* workspace.resolve(() => requestOf(statement, scope));
    if (groups.length > MAX_GROUPS) throw badParameter("by", `it makes more than ${MAX_GROUPS} groups.`);
    return {
      items: groups.map(([key, value]) => ({
        key: JSON.parse(String(key)),
        value: exactValue(String(value)),
      })),
    };
  });
}

/** A sum of integers can outgrow what a JSON number holds exactly. */
function exactValue(json: string): string | number | null {
  const value = JSON.parse(json) as string | number | null;
  return typeof value === "number" && !Number.isSafeInteger(value) ? json : value;
}
