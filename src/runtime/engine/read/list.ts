import { memoized, RecentCache } from "../../../common/values/cache.ts";
import type { Entity, Screen } from "../../../language/model/model.ts";
import type { Access } from "../../policy/access.ts";
import { type Database, UnfitValue, type Work } from "../../storage/database.ts";
import { type Deferral, sharedAmongRecords } from "../../storage/queries/deferred.ts";
import { type ListPage, ListQuery, type Position } from "../../storage/queries/list.ts";
import { SearchedList, type Walk } from "../../storage/queries/searched-list.ts";
import { type Selection, withWords } from "../../storage/queries/selection.ts";
import type { SearchPlan } from "../../storage/queries/word-search.ts";
import { requestOf } from "../../storage/sql/fragment.ts";
import { type Frame, newFrame } from "../../storage/sql/frame.ts";
import type { JsonText, ListOptions } from "../api.ts";
import { Problem } from "../problem.ts";
import { requireReadableEntity } from "../request-checks.ts";
import { summarizedCount } from "../summaries/reading.ts";
import { SummaryVariants } from "../summaries/variants.ts";
import { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import { foreignCursor, orderMark, readCursor, writeCursor } from "./cursor.ts";
import { type QueryStats, QueryTimeout, readAdaptively, readWithDeadline } from "./deadlines.ts";
import { readFilters } from "./filters.ts";
import { readLane } from "./lanes.ts";
import { readLimit, readSearch, readSort } from "./options.ts";
import type { OrderIndexes } from "./order-indexes.ts";
import { readSearched } from "./search.ts";
import { SharedFormulas, unitsWhileUnchanged } from "./shared-formulas.ts";

interface Queries {
  readonly shared: SharedFormulas<ListQuery>;
  /** Gives the pages in place of `shared`, if there are words to search for. */
  readonly searched: SearchedList | null;
}

interface Plan {
  readonly queries: SummaryVariants<Queries>;
  readonly selection: Selection;
  readonly mark: string;
  /** Whether no write can move a record to another place in it. */
  readonly hasFixedOrder: boolean;
  /** Null if the caller has filtered the list, which is then never tried as a quick read. */
  readonly stats: QueryStats | null;
  /** Whether the caller has asked for an order that only an index made in the background can serve. */
  readonly needsOrderIndex: boolean;
}

const PLANS_PER_ROLE_SET = 200;
const plans = memoized((_access: Access) => new RecentCache<Plan>(PLANS_PER_ROLE_SET));

/** The lanes that callers can make up share their board's stats, or each new one would be tried as a quick read. */
const statsOfOtherLanes = memoized((_access: Access) =>
  memoized((_board: Screen): QueryStats => ({ slow: false })),
);

function planOf(
  unitOfWork: UnitOfWork,
  entity: Entity,
  options: ListOptions,
  words: number,
  withExtras = true,
): Plan {
  const { screen, conditions } = readFilters(unitOfWork, entity, options);
  const { access } = unitOfWork;
  const lane = options.lane === undefined ? null : readLane(access, entity, screen, options.lane);
  const asked = readSort(unitOfWork.model, entity, options.sort);
  const sort = asked.length > 0 ? asked : (screen?.sort ?? []);
  const extras = screen?.shows.filter((path) => withExtras && path.length > 1) ?? [];
  const selection = {
    access,
    entity,
    conditions: lane ? [...conditions, lane.condition] : conditions,
    words,
  };
  const shaped = options.where || options.waiting || options.tile;
  const stats = screen && lane && !lane.isDeclared ? statsOfOtherLanes(access)(screen) : { slow: false };
  const { runtime } = unitOfWork;
  // Exact matches come first, unless the caller has asked for another order than that of creation.
  const isRanked = asked.every(({ path }) => path.join() === "id");
  const queries = new SummaryVariants(runtime, (summarized, isSummarized): Queries => {
    const frame = (defers: Deferral | null = null): Frame =>
      newFrame(runtime, { watched: true, defers, summarized });
    const searchOf = (searchPlan?: SearchPlan): ListQuery =>
      new ListQuery(frame(), { ...selection, searchPlan }, sort, extras);
    const queryOf = (defers: Deferral | null): ListQuery =>
      new ListQuery(frame(defers), selection, sort, extras);
    return {
      shared: new SharedFormulas(runtime.model, entity, sharedAmongRecords(isSummarized), queryOf),
      searched: words > 0 ? new SearchedList(frame(), selection, isRanked, searchOf) : null,
    };
  });
  return {
    queries,
    // The grants' indexes end in the id, and can be read in either direction.
    needsOrderIndex: asked.length > 0 && queries.plain.shared.inline.positionLength > 1,
    selection,
    mark: orderMark([entity.name, sort, unitOfWork.model.locale]),
    hasFixedOrder: sort.every(({ path }) => ["id", "created_at"].includes(path.join())),
    stats: shaped ? null : stats,
  };
}

export interface WholeList extends Pick<Plan, "hasFixedOrder"> {
  count(): Work<number>;
  page(limit: number, after: Position | null): Work<ListPage>;
  ids(): Work<string[]>;
  withIds(ids: readonly string[]): Work<string[]>;
}

/** For reading a list to its end, in pages of any size. It has no columns from other entities. */
export function wholeList(unitOfWork: UnitOfWork, entity: Entity, options: ListOptions): WholeList {
  const words = readSearch(options.search);
  const { queries, hasFixedOrder } = planOf(unitOfWork, entity, options, words.length, false);
  const scope = withWords(unitOfWork.scope, words);
  const units = unitsWhileUnchanged(unitOfWork);
  function* current(): Work<Queries["shared"]> {
    const { shared } = yield* queries.current();
    shared.isDeferring = true;
    return shared;
  }
  return {
    hasFixedOrder,
    *count() {
      const { count } = (yield* current()).inline;
      return Number((yield yield* unitOfWork.resolve(() => requestOf(count, scope)))[0]?.[0]);
    },
    *page(limit, after) {
      const shared = yield* current();
      return yield* shared.page(units, (each) => each.page(unitOfWork.resolve, scope, limit, after));
    },
    *ids() {
      return yield* (yield* current()).inline.ids(unitOfWork.resolve, scope);
    },
    *withIds(ids) {
      const shared = yield* current();
      const page = yield* shared.page(units, function* (each) {
        return { items: yield* each.withIds(unitOfWork.resolve, scope, ids) };
      });
      return page.items;
    },
  };
}

interface PageRequest {
  readonly plan: Plan;
  readonly indexes: OrderIndexes;
  readonly words: readonly string[];
  readonly limit: number;
  readonly after: Position | null;
  readonly count: boolean;
  /** True until the page has been read, since one that is stopped at its deadline needs an index most. */
  hasNext: boolean;
}

function* readPage({ runtime, actor }: UnitOfWork, request: PageRequest, walk: Walk | null): Work<JsonText> {
  const { plan, indexes, limit, after } = request;
  // Each run has its own snapshot, and so must not remember what another read.
  const own = new UnitOfWork(runtime, actor);
  const { resolve } = own;
  const scope = withWords(own.scope, request.words);
  const { shared, searched } = yield* plan.queries.current();
  const reading =
    (walk && searched?.page(resolve, scope, limit, after, walk, indexes)) ??
    shared.page(own, (query) => query.page(resolve, scope, limit, after, indexes));
  const { items, next } = limit === 0 ? { items: [], next: null } : yield* reading;
  request.hasNext = next !== null;
  const page = `"items":[${items.join(",")}],"next":${next ? `"${writeCursor(plan.mark, next)}"` : "null"}`;
  if (!request.count) return `{${page}}`;
  const count = (yield* summarizedCount(runtime, plan.selection)) ?? shared.inline.count;
  const [counted] = yield yield* resolve(() => requestOf(count, scope));
  return `{${page},"count":${counted?.[0]}}`;
}

export function listRecords(
  database: Database,
  indexes: OrderIndexes,
  unitOfWork: UnitOfWork,
  name: string,
  options: ListOptions,
): Promise<JsonText> {
  const entity = requireReadableEntity(unitOfWork, name);
  const limit = readLimit(unitOfWork.model, options.limit);
  const words = readSearch(options.search);
  const key = JSON.stringify([
    name,
    options.screen,
    options.tile,
    options.waiting,
    options.where,
    options.sort,
    words.length,
    // In a list, undefined would be written as null, which is the empty lane.
    { lane: options.lane },
  ]);
  const plan = plans(unitOfWork.access).get(key, () => planOf(unitOfWork, entity, options, words.length));
  const { plain } = plan.queries;
  const { positionLength } = plain.searched ?? plain.shared.inline;
  const after = options.after ? readCursor(plan.mark, positionLength, options.after) : null;

  const request: PageRequest = {
    plan,
    indexes,
    words,
    limit,
    after,
    count: options.count ?? false,
    hasNext: true,
  };
  const work = (walk: Walk | null): Work<JsonText> => readPage(unitOfWork, request, walk);
  const { ordered } = plain.shared.inline;
  const isIndexed = !plan.needsOrderIndex || (ordered !== null && indexes.serves(ordered));
  const began = performance.now();
  const read = (walk: Walk | null): Promise<JsonText> =>
    plan.stats && isIndexed && !options.count
      ? readAdaptively(database, unitOfWork.actor, plan.stats, () => work(walk))
      : readWithDeadline(database, unitOfWork.actor, () => work(walk));
  let page = plain.searched ? readSearched(!options.count, read) : read(null);
  if (ordered)
    page = page.finally(() =>
      indexes.notePage(ordered.orders, request.hasNext ? performance.now() - began : null),
    );
  if (!after && !ordered) return page;
  return page.catch((error: unknown) => {
    if (error instanceof QueryTimeout && ordered && indexes.wasPending(ordered, began))
      throw Problem.of("BUSY", (t) => t.trouble.sorting);
    throw after && error instanceof UnfitValue ? foreignCursor() : error;
  });
}
