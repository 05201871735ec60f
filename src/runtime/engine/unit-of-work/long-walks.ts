import type { Value } from "../../../common/values/value.ts";
import type { Evaluator } from "../../../language/rules/evaluate.ts";
import { bind, lookUp, type Scope } from "../../../language/rules/scope.ts";
import type { ListWalk, RuleOf } from "../../../language/rules/tree.ts";
import { freeVariables } from "../../../language/rules/walk.ts";
import type { Work } from "../../storage/database.ts";
import { Pending } from "./pending.ts";
import { PastRecord } from "./records.ts";
import type { UnitOfWork } from "./unit-of-work.ts";

const LONG_LIST = 64;

/** Each starts its rule again, and is kept until that has ended. */
const MOST_WALKS = 8;

interface Walked {
  /** Not the node, which gives one thing for the data as it is and another for the data as it was. */
  readonly body: Evaluator;
  /** The values of the walk's free variables. */
  readonly given: readonly Value[];
  readonly bodies: Value[];
}

/**
 * The walks over long lists that one call of `resolve` has met. Each item gets a `resolve` of its own, so that the walk can
 * give way to other requests, and a record that has to be fetched does not send it back to its first item.
 */
export class LongWalks {
  #walked: Walked[] | null = null;

  /** As `EvaluationContext.bodies`. */
  bodies(
    unitOfWork: UnitOfWork,
    node: RuleOf<ListWalk>,
    items: readonly Value[],
    body: Evaluator,
    scope: Scope,
  ): readonly Value[] | null {
    if (items.length <= LONG_LIST) return null;
    this.#walked ??= [];
    const given = [...freeVariables(node)].map((name) => lookUp(scope, name));
    const known = this.#walked.find(
      (each) => each.body === body && each.given.every((value, index) => isSame(value, given[index] ?? null)),
    );
    if (known || this.#walked.length >= MOST_WALKS) return known?.bodies ?? null;
    const bodies: Value[] = [];
    this.#walked.push({ body, given, bodies });
    throw new Pending(walk(unitOfWork, node, items, body, scope, bodies));
  }
}

/** A value that is made anew at each start, such as a number, is never found again, which only costs time. */
function isSame(left: Value, right: Value): boolean {
  return left instanceof PastRecord && right instanceof PastRecord
    ? left.present === right.present
    : left === right;
}

/** How many items one `resolve` takes. */
const STRIDE = 8;

function* walk(
  unitOfWork: UnitOfWork,
  { kind, variable }: RuleOf<ListWalk>,
  items: readonly Value[],
  body: Evaluator,
  scope: Scope,
  bodies: Value[],
): Work<void> {
  yield* unitOfWork.preload(items);
  const isDecided = (): boolean =>
    (kind === "some" || kind === "every") && bodies.at(-1) === (kind === "some");
  while (bodies.length < items.length && !isDecided()) {
    const end = Math.min(bodies.length + STRIDE, items.length);
    yield* unitOfWork.resolve(() => {
      while (bodies.length < end && !isDecided())
        bodies.push(body(bind(scope, variable, items[bodies.length] ?? null)));
    });
  }
}
