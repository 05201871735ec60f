import { RecentCache } from "../../../common/values/cache.ts";
import type { Scope } from "../../../language/rules/scope.ts";
import { UnfitValue, type Work, withTimeLimits } from "../database.ts";
import type { KnownOrders } from "../orders/pages.ts";
import { tableSql } from "../schema/tables.ts";
import { joined, requestOf, type Statement, sql, statement } from "../sql/fragment.ts";
import { type Frame, rowTerm } from "../sql/frame.ts";
import { narrowed, selectFrom } from "../sql/lists.ts";
import type { ListPage, ListQuery, Position, Resolver } from "./list.ts";
import { type Search, type SearchPlan, searchConditions, wordsIn } from "./word-search.ts";

/** How many of the newest records are asked whether a word is common, and how many must have it. */
const SAMPLE = 64;
const COMMON_FROM = 3;

const REMEMBERED_SEARCHES = 200;
const PAGES_PER_SAMPLE = 100;

/** How long a page may test rows before it goes by the index after all. */
const WALK_MS = 250;

/** A position begins with the part of the list that it is in. */
const NAMED = 0n;
const OTHERS = 1n;

/** A page that tests rows in order has no index to bound it, and fails with `TooSlow` if the matches lie far down the list. */
export interface Walk {
  readonly isAllowed: boolean;
  /** Set once it has begun. To call it keeps the next pages of this search from walking. */
  giveUp?: () => void;
}

interface Choice {
  common: readonly boolean[];
  /** How many more pages it serves before the sample is taken again. */
  uses: number;
}

/**
 * The pages of a list that is searched. A rare word is looked up in the index. A common one would make that list much
 * of the table, so the rows are tested for it in the list's order until the page is full. A sample tells which a word
 * is. Every plan gives the same page, so a wrong choice costs only time.
 */
export class SearchedList {
  readonly positionLength: number;
  readonly #listOf: (plan: SearchPlan) => ListQuery;
  /** The position before a part's first record. Null unless the list is ranked. */
  readonly #start: Position | null;
  readonly #sample: Statement;
  readonly #choices = new RecentCache<Choice>(REMEMBERED_SEARCHES);

  /** If it is ranked, the records that the search names exactly come before the others. */
  constructor(frame: Frame, search: Search, isRanked: boolean, listOf: (plan: SearchPlan) => ListQuery) {
    const lists = new RecentCache<ListQuery>(8);
    this.#listOf = (plan) => lists.get(JSON.stringify(plan), () => listOf(plan));
    const { positionLength } = this.#listOf({ tested: Array(search.words).fill(false), named: "all" });
    this.#start = isRanked ? Array(positionLength).fill(null) : null;
    this.positionLength = positionLength + Number(isRanked);
    this.#sample = sampleStatement(frame, search);
  }

  *page(
    resolve: Resolver,
    scope: Scope,
    limit: number,
    after: Position | null,
    walk: Walk,
    known: KnownOrders,
  ): Work<ListPage> {
    const common = yield* this.#commonWords(resolve, scope);
    const walks = walk.isAllowed && common.every(Boolean);
    if (walks) walk.giveUp = () => this.#stopWalking(wordsIn(scope));
    // Unless it walks, one word at least must be looked up.
    const tested = walks || !common.every(Boolean) ? common : common.map(() => false);
    const others = (named: SearchPlan["named"], wanted: number, from: Position | null): Work<ListPage> => {
      const page = this.#listOf({ tested, named }).page(resolve, scope, wanted, from, known);
      return walks ? withTimeLimits(page, WALK_MS) : page;
    };
    if (!this.#start) return yield* others("all", limit, after);

    const [part = NAMED, ...position] = after ?? [];
    if (part !== NAMED && part !== OTHERS) throw new UnfitValue("A position is in no part of the list");
    const from = (position.at(-1) ?? null) === null ? null : position;
    if (part === OTHERS) return inPart(OTHERS, yield* others("without", limit, from));
    const everyWord = common.map(() => true);
    const named = yield* this.#listOf({ tested: everyWord, named: "only" }).page(resolve, scope, limit, from);
    if (named.next) return inPart(NAMED, named);
    const room = limit - named.items.length;
    const rest = yield* others(after || named.items.length > 0 ? "without" : "all", Math.max(room, 1), null);
    if (room > 0) return inPart(OTHERS, { items: [...named.items, ...rest.items], next: rest.next });
    return { items: named.items, next: rest.items.length > 0 ? [OTHERS, ...this.#start] : null };
  }

  #stopWalking(words: readonly string[]): void {
    this.#choiceOf(words).common = words.map(() => false);
  }

  #choiceOf(words: readonly string[]): Choice {
    return this.#choices.get(words.join(" "), () => ({ common: [], uses: 0 }));
  }

  *#commonWords(resolve: Resolver, scope: Scope): Work<readonly boolean[]> {
    const choice = this.#choiceOf(wordsIn(scope));
    if (choice.uses-- > 0) return choice.common;
    const [[size, ...counts] = []] = yield yield* resolve(() => requestOf(this.#sample, scope));
    // In a table smaller than the sample, the index is quick for any word.
    choice.common = counts.map((count) => Number(size) === SAMPLE && Number(count) >= COMMON_FROM);
    choice.uses = PAGES_PER_SAMPLE;
    return choice.common;
  }
}

/** Selects how many records the sample has, and how many of them have each word. */
function sampleStatement(frame: Frame, search: Search): Statement {
  const item = rowTerm(search.entity.name, frame.newAlias());
  const newest = `(SELECT * FROM ${tableSql(search.entity.name)} ORDER BY id DESC LIMIT ${SAMPLE}) ${item.alias}`;
  const searchPlan: SearchPlan = { tested: Array(search.words).fill(true), named: "all" };
  const counts = searchConditions(frame, { ...search, searchPlan }, item).map(
    (holds) => sql`count(CASE WHEN ${holds} THEN 1 END)`,
  );
  const rows = narrowed(
    { from: [newest], where: [], order: [], item },
    frame.dialect.watchdog(item.sql) ?? "TRUE",
  );
  return statement(selectFrom(rows, joined(["count(*)", ...counts])));
}

function inPart(part: bigint, { items, next }: ListPage): ListPage {
  return { items, next: next && [part, ...next] };
}
