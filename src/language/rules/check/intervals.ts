import { Decimal } from "../../../common/values/decimal.ts";
import { DAY_MS } from "../../../common/values/duration.ts";
import { apply, literal } from "../build.ts";
import { MAX_RANGE } from "../limits.ts";
import type { Syntax, SyntaxOf } from "../syntax/syntax.ts";
import type { Rule } from "../tree.ts";
import { DATE, DURATION, INTEGER, listType, scaleOf } from "../types.ts";
import type { Checker } from "./checker.ts";
import { conform } from "./conform.ts";
import { constantOf } from "./constant.ts";
import { checkAll } from "./expression.ts";
import { complete, zero } from "./nodes.ts";

const ONE_DAY = literal(DAY_MS, DURATION);

/** `a..b`, as `a` plus each of the numbers from 0 to the distance between the two. */
export function checkInterval(checker: Checker, syntax: SyntaxOf<"interval">): Rule | null {
  const given = checkAll(checker, [syntax.from, syntax.to]);
  if (!checker.permits("ranges", { ...syntax, text: checker.excerpt(syntax) }) || !given) return null;
  const isDays = given.some(({ type }) => type.kind === "date" || type.kind === "date-time");
  const type = isDays ? DATE : INTEGER;
  const [first, second] =
    complete(given.map((end) => conform(checker, end, type, "an end of this range"))) ?? [];
  if (!first || !second) return null;
  const [from, to] = [whole(first, "ceiling"), whole(second, "floor")];
  const distance = isDays
    ? apply("days", [apply("dateDifference", [to, from], DURATION)], INTEGER)
    : apply("subtract", [to, from], INTEGER);

  const known = constantOf(distance);
  if (known instanceof Decimal && known.unitsAt(0) >= MAX_RANGE)
    return checker.report(
      "too-complex",
      syntax,
      `This range has more than ${MAX_RANGE} items.`,
      "Shorten it.",
    );
  // FEEL would count down.
  if (known instanceof Decimal && known.units < 0n && isWrittenOut(syntax.from) && isWrittenOut(syntax.to)) {
    const suggestion = "Put the lower end first, and use reverse(…) to count down.";
    checker.warn(syntax, "This range is always empty.", suggestion);
  }

  const last = known === undefined ? distance : literal(known, INTEGER);
  const step = checker.variable("step", INTEGER, null);
  const body = isDays
    ? apply("datePlusDuration", [from, apply("spanTimes", [ONE_DAY, step], DURATION)], DATE)
    : apply("add", [from, step], INTEGER);
  const list: Rule = { kind: "range", last, type: listType(INTEGER) };
  return { kind: "map", list, variable: step.name, body, type: listType(type) };
}

function whole(end: Rule, rounding: "floor" | "ceiling"): Rule {
  return scaleOf(end.type) === 0 ? end : apply(rounding, [end, zero()], INTEGER);
}

function isWrittenOut(end: Syntax): boolean {
  return end.kind === "negate" ? isWrittenOut(end.of) : end.kind === "number" || end.kind === "temporal";
}
