import { afterAll, expect, it } from "vitest";
import { rootScope } from "../../../src/language/rules/scope.ts";
import { requestOf } from "../../../src/runtime/storage/sql/fragment.ts";
import { ruleQuery } from "../../../src/runtime/storage/sql/query.ts";
import { minuteModel, WORKING_CASES } from "../../common/values/working-time-model.ts";
import { contextOf } from "../../language/rules/support/context.ts";
import { ENTITIES, ruleOf } from "../../language/rules/support/schema.ts";
import { databaseOf } from "./support.ts";

const database = await databaseOf();
afterAll(() => database.close());

it.each(WORKING_CASES)(
  "the database agrees with the model of working time in $timeZone from $from",
  (each) => {
    const scope = rootScope(contextOf({}, each.timeZone), null);
    function* asked(text: string) {
      const query = ruleQuery({ model: { entities: ENTITIES }, dialect: database.dialect }, ruleOf(text), {
        fold: false,
      });
      return query.valueOf(yield requestOf(query.statement, scope), scope);
    }
    return database.read(function* () {
      for (const { hours, holidays, from, to, worked, end } of minuteModel(each, 40)) {
        const calendar = `"${hours}", [${holidays.map((day) => `@"${day}"`)}]`;
        const between = `working time(@"${from}", @"${to}", ${calendar})`;
        expect(yield* asked(between), between).toBe(worked);
        const added = `add working time(@"${from}", @"PT${worked / 1000}S", ${calendar})`;
        expect(yield* asked(added), added).toBe(end);
      }
    });
  },
);
