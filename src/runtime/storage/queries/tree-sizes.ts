import { RecentCache } from "../../../common/values/cache.ts";
import type { Scope } from "../../../language/rules/scope.ts";
import type { Work } from "../database.ts";
import { requestOf, type Sql, type Statement, statement } from "../sql/fragment.ts";
import type { Resolver } from "./list.ts";

const REMEMBERED_VIEWERS = 10_000;
const PAGES_PER_COUNT = 500;

/** A page and the row after it, times what one climb costs beside one step of a search from the top. */
const COST_OF_CLIMBS = 51 * 2;

export interface Choice {
  climbs: boolean;
  /** How many more pages it serves before the tree is counted again. */
  uses: number;
}

/**
 * Chooses how a list searches its trees, since no database can tell how much lies below a record. With `k` of `n` records
 * below, a search from the top costs `k`, and rows that climb fill a page after `n / k` tries each. Both give the same
 * page, so a choice that has gone stale costs only time.
 */
export class TreeSizes {
  readonly #counts: readonly Statement[];
  readonly #choices = new RecentCache<Choice>(REMEMBERED_VIEWERS);

  constructor(sizes: readonly Sql[]) {
    this.#counts = sizes.map(statement);
  }

  *choice(resolve: Resolver, scope: Scope): Work<Choice> {
    const requests = yield* resolve(() => this.#counts.map((count) => requestOf(count, scope)));
    const key = requests.flatMap(({ parameters }) => parameters).join();
    const choice = this.#choices.get(key, () => ({ climbs: false, uses: 0 }));
    if (choice.uses-- > 0) return choice;
    let climbs = false;
    for (const request of requests) {
      const [below = 0, all = 0] = ((yield request)[0] ?? []).map(Number);
      climbs ||= below * below > all * COST_OF_CLIMBS;
    }
    return Object.assign(choice, { climbs, uses: PAGES_PER_COUNT });
  }
}
