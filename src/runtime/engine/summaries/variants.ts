import { RecentCache } from "../../../common/values/cache.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import type { Work } from "../../storage/database.ts";
import { type Frame, newFrame } from "../../storage/sql/frame.ts";
import {
  isAvailable,
  type ReferrerTotal,
  referrerTotalOf,
  referrerTotalTerm,
} from "../../storage/summaries/referrer-totals.ts";
import type { Available } from "../../storage/summaries/source.ts";
import { readableSummaries } from "../../storage/summaries/tables.ts";
import type { Runtime } from "../runtime.ts";
import { availableIn, ownSummaries } from "./needs.ts";

/** Builds statements in frames that have `summarized` as an option. `isSummarized` tells the nodes for which it gives a term. */
type Build<Statements> = (
  summarized: Frame["summarized"],
  isSummarized: (node: Rule) => boolean,
) => Statements;

/**
 * The statements of a read whose formulas may total the records that refer to its own. They come in a variant that goes
 * through those records, and in one for the summaries that the database has.
 */
export class SummaryVariants<Statements> {
  readonly plain: Statements;
  readonly #runtime: Runtime;
  readonly #build: Build<Statements>;
  /** The entities whose summaries would be of use. */
  readonly #wanted = new Set<string>();
  readonly #variants = new RecentCache<Statements>(2);

  constructor(runtime: Runtime, build: Build<Statements>) {
    this.#runtime = runtime;
    this.#build = build;
    const note = (_frame: Frame, node: Rule): null => {
      for (const { selection } of referrerTotalOf(runtime.model, node)?.parts ?? [])
        this.#wanted.add(selection.entity.name);
      return null;
    };
    this.plain = build(note, () => false);
  }

  /** Those for this snapshot. Not for a write, which on PostgreSQL would then conflict with every other that logs a change. */
  *current(): Work<Statements> {
    if (this.#wanted.size === 0) return this.plain;
    const runtime = this.#runtime;
    const built = yield* readableSummaries(runtime.dialect);
    if (![...this.#wanted].some((name) => ownSummaries(runtime, name, built.get(name)))) return this.plain;
    return this.#variants.get(String([...built.values()].sort()), () =>
      this.#variant(availableIn(runtime, built)),
    );
  }

  #variant(available: Available): Statements {
    const totalOf = (node: Rule): ReferrerTotal | null => {
      const total = referrerTotalOf(this.#runtime.model, node);
      return total && isAvailable(newFrame(this.#runtime), total, available) ? total : null;
    };
    return this.#build(
      (frame, node) => {
        const total = totalOf(node);
        return total && referrerTotalTerm(frame, available, total, node);
      },
      (node) => totalOf(node) !== null,
    );
  }
}
