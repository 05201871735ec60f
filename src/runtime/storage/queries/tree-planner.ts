import { RecentCache } from "../../../common/values/cache.ts";
import type { Scope } from "../../../language/rules/scope.ts";
import type { Work } from "../database.ts";
import type { Dialect } from "../dialect.ts";
import { requestOf, type Sql, type Statement, statement } from "../sql/fragment.ts";
import type { TreePlan } from "../sql/frame.ts";
import type { Resolver } from "./list.ts";

const REMEMBERED_VIEWERS = 10_000;
const PAGES_PER_COUNT = 500;

/** A subtree's size is `below² / all`. Where one plan overtakes another was measured with bench/parts/trees.ts. */
const CLIMB_FROM = 300;

export interface Choice {
  plan: TreePlan;
  /** How many more pages it serves before the tree is counted again. */
  uses: number;
}

/**
 * Chooses how a list searches its trees, since no database can tell how much lies below a record. To list what is below
 * costs `below`, and to test rows in order costs `all / below` for each that fills the page. Every plan gives the same
 * page, so a choice that has gone stale costs only time.
 */
export class TreePlanner {
  readonly #counts: readonly Statement[];
  readonly #seeksUpTo: number;
  readonly #mayClimb: boolean;
  readonly #choices = new RecentCache<Choice>(REMEMBERED_VIEWERS);

  /** Unless an index gives the list's order, every row would have to climb. */
  constructor({ seeksUpTo }: Dialect, sizes: readonly Sql[], hasOrderedIndex: boolean) {
    this.#seeksUpTo = seeksUpTo;
    this.#counts = sizes.map(statement);
    this.#mayClimb = hasOrderedIndex;
  }

  *choice(resolve: Resolver, scope: Scope): Work<Choice> {
    const requests = yield* resolve(() => this.#counts.map((count) => requestOf(count, scope)));
    const key = requests.flatMap(({ parameters }) => parameters).join();
    const choice = this.#choices.get(key, () => ({ plan: "seek", uses: 0 }));
    if (choice.uses-- > 0) return choice;
    let size = 0;
    for (const request of requests) {
      const [below = 0, all = 0] = ((yield request)[0] ?? []).map(Number);
      size = Math.max(size, (below * below) / Math.max(all, 1));
    }
    choice.plan = size < this.#seeksUpTo ? "seek" : size >= CLIMB_FROM && this.#mayClimb ? "climb" : "scan";
    choice.uses = PAGES_PER_COUNT;
    return choice;
  }
}
