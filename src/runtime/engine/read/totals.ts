import { inputForm } from "../../../common/field-types/values.ts";
import type { Json } from "../../../common/protocol/json.ts";
import { BELOW_BANDS, type Total, type Totals } from "../../../common/protocol/records.ts";
import { fieldAt } from "../../../language/model/lookup.ts";
import type { Grouping } from "../../../language/model/model.ts";
import type { Database, Work } from "../../storage/database.ts";
import { withWords } from "../../storage/queries/selection.ts";
import { MAX_GROUPS, totalsStatement } from "../../storage/queries/totals.ts";
import { requestOf } from "../../storage/sql/fragment.ts";
import { newFrame } from "../../storage/sql/frame.ts";
import type { TotalsOptions } from "../api.ts";
import { requireReadableEntity } from "../request-checks.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import { readWithDeadline } from "./deadlines.ts";
import { readFilters } from "./filters.ts";
import { badParameter, readGroupings, readMeasure, readSearch } from "./options.ts";

export function totalRecords(
  database: Database,
  unitOfWork: UnitOfWork,
  name: string,
  options: TotalsOptions,
): Promise<Totals> {
  const { model, access } = unitOfWork;
  const entity = requireReadableEntity(unitOfWork, name);
  const { tile, conditions } = readFilters(unitOfWork, entity, options);
  const measure =
    tile && options.measure === undefined ? tile.measure : readMeasure(model, entity, options.measure);
  const by = tile && options.by === undefined ? tile.by : readGroupings(model, entity, options.by);
  const words = readSearch(options.search);
  const frame = newFrame(unitOfWork.runtime, { watched: true });
  const statement = totalsStatement(frame, { access, entity, conditions, words: words.length }, measure, by);
  const scope = withWords(unitOfWork.scope, words);

  /** The statement gives a band by its position, and -1 for what is below the first. */
  function keyOf({ path, bands }: Grouping, key: Json): Json {
    if (!bands || key === null) return key;
    const bound = bands[key as number];
    return bound ? inputForm(fieldAt(model, entity, path).type, bound) : BELOW_BANDS;
  }

  return readWithDeadline(database, unitOfWork.actor, function* (): Work<Totals> {
    const groups = yield yield* unitOfWork.resolve(() => requestOf(statement, scope));
    if (groups.length > MAX_GROUPS) throw badParameter("by", `it makes more than ${MAX_GROUPS} groups.`);
    return {
      items: groups.map((group): Total => {
        const [value, ...others] = group.map(String) as [string, ...string[]];
        const [key = null, key2] = by.map((each, index) => keyOf(each, JSON.parse(others[index] as string)));
        const currency = others[by.length];
        return {
          key,
          ...(key2 !== undefined && { key2 }),
          value: exactValue(value),
          ...(currency !== undefined && { currency: JSON.parse(currency) }),
        };
      }),
    };
  });
}

/** A sum of integers can outgrow what a JSON number holds exactly. */
function exactValue(json: string): string | number | null {
  const value = JSON.parse(json) as string | number | null;
  return typeof value === "number" && !Number.isSafeInteger(value) ? json : value;
}
