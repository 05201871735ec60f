import type { Message } from "../../../common/i18n/server.ts";
import { DEFAULT_MAX_WORK } from "../../../language/model/limits.ts";
import type { Model } from "../../../language/model/model.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { type Request, TooSlow, withTimeLimit } from "../../storage/database.ts";
import { Problem } from "../problem.ts";
import { placeFinder, placesOfAll } from "./rule-places.ts";

/** What each kind of work counts as. An item of a list that a rule goes through is one step. */
export const STEPS = { rule: 10, listed: 2, row: 10, query: 100 };

/** About a tenth of a millisecond. */
const STEPS_BETWEEN_CHECKPOINTS = 200;

/** For the work that no count sees, with the default `MAX_WORK`: one statement of a rule, and all of them together. */
const SECONDS = { statement: 10, total: 60 };

const QUERIES_TO_A_SAMPLE = 32;

interface Sample {
  queries: number;
  /** How many the last sampled query went through. */
  items: number;
}

/**
 * Counts the work of one request in steps, and not by the clock, so that a busy machine matters little. The count says when to give way to
 * other requests and, if it has been limited, when to refuse.
 */
export class Budget {
  readonly #model: Model;
  #limit = Number.POSITIVE_INFINITY;
  #hasDeadlines = false;
  #spent = 0;
  #nextCheckpoint = STEPS_BETWEEN_CHECKPOINTS;
  #databaseMs = 0;
  #samples: Map<Rule, Sample> | null = null;
  /** The steps of each place, which has those from when its rule began until the next did. */
  #byPlace: Map<string, number> | null = null;
  #place: string | null = null;
  #placeSince = 0;

  constructor(model: Model) {
    this.#model = model;
  }

  /** Without deadlines for a write that shares its transaction with others, since a missed one ends the transaction. */
  limit({ hasDeadlines = true } = {}): void {
    this.#hasDeadlines = hasDeadlines;
    this.#limit = this.#model.limits.maxWork;
  }

  get #isLimited(): boolean {
    return this.#limit !== Number.POSITIVE_INFINITY;
  }

  /** `lists` are those that the statement goes through, if it works out several rules. Any of them may be the slow one. */
  withDeadline(request: Request, lists?: ReadonlySet<Rule>): Request {
    if (!this.#hasDeadlines) return request;
    if (lists) this.#moveTo(placesOfAll(this.#model)(lists));
    return withTimeLimit(request, this.#scaled(SECONDS.statement) * 1000);
  }

  /** True if it is time for a `checkpoint`. */
  spend(steps: number): boolean {
    this.count(steps);
    if (this.#spent < this.#nextCheckpoint) return false;
    this.#nextCheckpoint = this.#spent + STEPS_BETWEEN_CHECKPOINTS;
    return true;
  }

  /** As `spend`, for where there can be no checkpoint. */
  count(steps: number): void {
    this.#spent += steps;
    if (this.#spent <= this.#limit) return;
    this.#moveTo(null);
    const [costliest] = [...(this.#byPlace ?? [])].sort(([, a], [, b]) => b - a);
    throw refusal((t) => t.record.tooMuchWork(this.#limit, costliest?.[0] ?? null));
  }

  /** The rule, or this node of one, is about to be worked out. */
  enter(rule: Rule): void {
    const place = this.#isLimited ? placeFinder(this.#model)(rule) : null;
    if (place !== null && place !== this.#place) this.#moveTo(place);
  }

  /** Counts a query of the node. True if its items are to be counted too, for `sampled`. */
  isSampleDue(node: Rule): boolean {
    if (!this.#isLimited) return false;
    this.#samples ??= new Map();
    const sample = this.#samples.get(node) ?? { queries: 0, items: 0 };
    this.#samples.set(node, sample);
    return ++sample.queries % QUERIES_TO_A_SAMPLE === 0;
  }

  /** The lesser of two samples stands for the queries between them, so that one long list among short ones counts for little. */
  sampled(node: Rule, items: number): void {
    const sample = this.#samples?.get(node) as Sample;
    this.count(QUERIES_TO_A_SAMPLE * Math.min(items, sample.items));
    sample.items = items;
  }

  waited(milliseconds: number): void {
    this.#databaseMs += milliseconds;
    if (this.#hasDeadlines && this.#databaseMs > this.#scaled(SECONDS.total) * 1000)
      throw this.#late(SECONDS.total);
  }

  /** The refusal for a statement that has missed its deadline. Any other error stays as it is. */
  explained(error: unknown): unknown {
    return error instanceof TooSlow && this.#hasDeadlines ? this.#late(SECONDS.statement) : error;
  }

  #late(seconds: number): Problem {
    return refusal((t) => t.record.tooMuchTime(this.#scaled(seconds), this.#place));
  }

  #scaled(seconds: number): number {
    return Math.ceil(seconds * Math.max(1, this.#limit / DEFAULT_MAX_WORK));
  }

  #moveTo(next: string | null): void {
    const place = this.#place;
    if (place !== null) {
      this.#byPlace ??= new Map();
      this.#byPlace.set(place, (this.#byPlace.get(place) ?? 0) + this.#spent - this.#placeSince);
    }
    this.#place = next;
    this.#placeSince = this.#spent;
  }
}

function refusal(message: Message): Problem {
  return Problem.of("TOO_LARGE", message);
}

/** Runs a request that has a budget. It hands each unit of work that it begins to `limited`. */
export function withinBudget<Result>(
  run: (limited: <Unit extends { readonly budget: Budget }>(unit: Unit) => Unit) => Promise<Result>,
): Promise<Result> {
  let last: Budget | undefined;
  return run((unit) => {
    last = unit.budget;
    last.limit();
    return unit;
  }).catch((error: unknown) => {
    throw last?.explained(error) ?? error;
  });
}
