import assert from "node:assert/strict";
import Sqlite from "better-sqlite3";
import type { ListQuery } from "../../src/client/client.ts";
import type { FieldDescription } from "../../src/common/protocol/app.ts";
import type { Page, RecordData } from "../../src/common/protocol/records.ts";
import { entityOf } from "../../src/language/model/lookup.ts";
import type { Screen } from "../../src/language/model/model.ts";
import { columnSql, tableOf, tableSql } from "../../src/runtime/storage/schema/tables.ts";
import { lanesOf } from "../../src/ui/screens/lanes.ts";
import { daysAround, during } from "../../src/ui/screens/month.ts";
import type { RunningExample } from "./running-example.ts";

/** Sends what the app sends, and gives a function that checks the replies, which is not timed. */
export type Probe = () => Promise<() => void>;

/** Disposing of them takes the rare word out again. */
interface ScreenProbes extends Disposable {
  readonly matches: number;
  readonly first: Probe;
  readonly deep: Probe;
  readonly search: Probe;
  readonly count: Probe;
}

const LIST_PAGE = 100;
const LARGEST_PAGE = 500;
const RARE_WORD = "zeppelin";
const RARE_RECORDS = 3;

const idsOf = ({ items }: Page<RecordData>): string[] => items.map(({ id }) => id);

export async function screenProbes(
  example: RunningExample,
  role: string,
  screen: Screen,
): Promise<ScreenProbes> {
  const { view } = screen;
  const api = example.as(role);
  const entity = entityOf(example.model, screen.entity as string);
  const fields = (await api.app()).entities.find(({ name }) => name === entity.name)?.fields;
  const field = fields?.find(({ name }) => "by" in view && name === view.by) as FieldDescription;
  const list = (options: ListQuery) => api.list(entity.name, { screen: screen.name, ...options });
  const totals = (search?: string) =>
    api.totals(entity.name, { screen: screen.name, search, measure: "count", by: field.name });

  /** A board asks for each lane by itself. */
  async function queries(): Promise<ListQuery[]> {
    if (view.kind === "list") return [{ limit: LIST_PAGE }];
    if (view.kind === "board")
      return lanesOf(field, (await totals()).items).map(({ value }) => ({ lane: value }));
    const days = daysAround(new Date().toISOString().slice(0, 7), 1);
    return [
      {
        where: during(days, field, undefined),
        sort: screen.sort.length > 0 ? "" : field.name,
        limit: LARGEST_PAGE,
      },
    ];
  }
  const asked = await queries();
  const countOf = (query: ListQuery) => api.count(entity.name, { screen: screen.name, ...query });
  async function count(search?: string): Promise<number> {
    if (view.kind !== "board") return countOf({ ...asked[0], search });
    return (await totals(search)).items.reduce((sum, { value }) => sum + Number(value), 0);
  }
  async function pages(search?: string): Promise<Page<RecordData>[]> {
    const replies: Page<RecordData>[] = [];
    for (const query of asked) replies.push(await list({ ...query, search }));
    return replies;
  }

  const lengths: number[] = [];
  for (const query of asked) lengths.push(await countOf(query));
  const matches = lengths.reduce((sum, length) => sum + length);
  const longest = Math.max(...lengths);
  const query = asked[lengths.indexOf(longest)] as ListQuery;
  const pageSize = query.limit ?? idsOf(await list(query)).length;

  // Halfway down, or a tenth of the table if that is less. The page is also read as the tail of the one before it.
  const depth = Math.min(Math.floor(longest / 2), example.size / 10);
  assert(depth >= RARE_RECORDS, `${screen.label} has too few records`);
  let before: string | undefined;
  for (let left = depth - 1; left > 0; left -= LARGEST_PAGE) {
    before = (await list({ ...query, after: before, limit: Math.min(left, LARGEST_PAGE) })).next as string;
  }
  const after = (await list({ ...query, after: before, limit: 1 })).next as string;
  const following = idsOf(await list({ ...query, after: before, limit: 1 + RARE_RECORDS })).slice(1);

  const unsorted = tableOf(entity).searched.find(
    ({ name, ruleType }) => ruleType.kind === "text" && !screen.sort.some(({ path }) => path[0] === name),
  );
  const column = columnSql("", unsorted?.name as string);
  function rewrite(value: string): void {
    const database = new Sqlite(example.path);
    const chosen = `id IN (${following.map(() => "?")})`;
    database
      .prepare(`UPDATE ${tableSql(entity.name)} SET ${column} = ${value} WHERE ${chosen}`)
      .run(following);
    database.close();
  }
  // With the row's number, since the column may be unique.
  const ending = `' ${RARE_WORD} ' || _row`;
  rewrite(`coalesce(${column}, '') || ${ending}`);

  return {
    matches,
    async first() {
      const replies = await pages();
      return () =>
        assert.deepEqual(
          replies.map((reply) => idsOf(reply).length),
          lengths.map((length) => Math.min(length, pageSize)),
        );
    },
    async deep() {
      const reply = await list({ ...query, after });
      return () => {
        assert.equal(idsOf(reply).length, Math.min(longest - depth, pageSize));
        assert.deepEqual(idsOf(reply).slice(0, RARE_RECORDS).sort(), following.toSorted());
      };
    },
    async search() {
      const [replies, counted] = [await pages(RARE_WORD), await count(RARE_WORD)];
      return () =>
        assert.deepEqual([replies.flatMap(idsOf).sort(), counted], [following.toSorted(), RARE_RECORDS]);
    },
    async count() {
      const counted = await count();
      return () => assert.equal(counted, matches);
    },
    [Symbol.dispose]: () => rewrite(`nullif(replace(${column}, ${ending}, ''), '')`),
  };
}
