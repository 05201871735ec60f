import { inputForm } from "../../../common/field-types/values.ts";
import type { Json } from "../../../common/protocol/json.ts";
import { BELOW_BANDS, type Total, type Totals } from "../../../common/protocol/records.ts";
import { memoized, RecentCache } from "../../../common/values/cache.ts";
import { fieldAt } from "../../../language/model/lookup.ts";
import type { Entity, Grouping } from "../../../language/model/model.ts";
import type { Access } from "../../policy/access.ts";
import type { Database, Work } from "../../storage/database.ts";
import { type Aggregation, aggregationOf } from "../../storage/queries/aggregation.ts";
import { withWords } from "../../storage/queries/selection.ts";
import { MAX_GROUPS, scannedSource, totalsStatement } from "../../storage/queries/totals.ts";
import { requestOf, type Statement } from "../../storage/sql/fragment.ts";
import { newFrame } from "../../storage/sql/frame.ts";
import type { TotalsOptions } from "../api.ts";
import { requireReadableEntity } from "../request-checks.ts";
import { summarizedTotals } from "../summaries/reading.ts";
import { SummaryVariants } from "../summaries/variants.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import { readWithDeadline } from "./deadlines.ts";
import { readFilters } from "./filters.ts";
import { badParameter, readGroupings, readMeasure, readSearch } from "./options.ts";

interface Plan {
  readonly aggregation: Aggregation;
  readonly by: readonly Grouping[];
  readonly scan: SummaryVariants<Statement>;
}

const PLANS_PER_ROLE_SET = 200;
const plans = memoized((_access: Access) => new RecentCache<Plan>(PLANS_PER_ROLE_SET));

function planOf(unitOfWork: UnitOfWork, entity: Entity, options: TotalsOptions, words: number): Plan {
  const { model, access, runtime } = unitOfWork;
  const { tile, conditions } = readFilters(unitOfWork, entity, options);
  const measure =
    tile && options.measure === undefined ? tile.measure : readMeasure(model, entity, options.measure);
  const by = tile && options.by === undefined ? tile.by : readGroupings(model, entity, options.by);
  const aggregation = aggregationOf({ access, entity, conditions, words }, measure, by);
  const scan = new SummaryVariants(runtime, (summarized) => {
    const frame = newFrame(runtime, { watched: true, summarized });
    return totalsStatement(frame, aggregation, scannedSource(frame, aggregation));
  });
  return { aggregation, by, scan };
}

export function totalRecords(
  database: Database,
  unitOfWork: UnitOfWork,
  name: string,
  options: TotalsOptions,
): Promise<Totals> {
  const entity = requireReadableEntity(unitOfWork, name);
  const words = readSearch(options.search);
  const key = JSON.stringify([name, { ...options, search: words.length }]);
  const plan = plans(unitOfWork.access).get(key, () => planOf(unitOfWork, entity, options, words.length));
  return readWithDeadline(database, unitOfWork.actor, () => readTotals(unitOfWork, plan, words));
}

function* readTotals(
  unitOfWork: UnitOfWork,
  { aggregation, by, scan }: Plan,
  words: readonly string[],
): Work<Totals> {
  const { model, runtime } = unitOfWork;
  const { entity } = aggregation.selection;
  const scope = withWords(unitOfWork.scope, words);

  /** Takes a grouping's columns off the front. The statement gives a band by its position, and -1 below the first. */
  function takeKey({ path, bands }: Grouping, columns: Json[]): Json {
    const { type } = fieldAt(model, entity, path);
    const currency = type.kind === "money in" ? columns.shift() : undefined;
    const found = columns.shift() ?? null;
    if (found === null) return null;
    const bound = bands?.[found as number];
    const key = bound ? inputForm(type, bound) : bands ? BELOW_BANDS : found;
    return currency === undefined ? key : { amount: key, currency };
  }

  const statement = (yield* summarizedTotals(runtime, aggregation)) ?? (yield* scan.current());
  const groups = yield yield* unitOfWork.resolve(() => requestOf(statement, scope));
  if (groups.length > MAX_GROUPS) throw badParameter("by", `it makes more than ${MAX_GROUPS} groups.`);
  return {
    items: groups.map((group): Total => {
      const [value, ...others] = group.map(String) as [string, ...string[]];
      const columns = others.map((json): Json => JSON.parse(json));
      const [key = null, key2] = by.map((each) => takeKey(each, columns));
      const currency = columns[0] as string | null | undefined;
      return {
        key,
        ...(key2 !== undefined && { key2 }),
        value: exactValue(value),
        ...(currency !== undefined && { currency }),
      };
    }),
  };
}

/** A sum of integers can outgrow what a JSON number holds exactly. */
function exactValue(json: string): string | number | null {
  const value = JSON.parse(json) as string | number | null;
  return typeof value === "number" && !Number.isSafeInteger(value) ? json : value;
}
