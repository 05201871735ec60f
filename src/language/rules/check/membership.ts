import { literal } from "../build.ts";
import type { Bound, Span, Syntax, SyntaxOf } from "../syntax/syntax.ts";
import type { Rule } from "../tree.ts";
import { BOOLEAN, itemType, listType, NULL, TEXT } from "../types.ts";
import type { Checker } from "./checker.ts";
import { checkEquatable, comparable, compare, equal, isStrict } from "./comparison.ts";
import { adapt, checkChoices, commonType } from "./conform.ts";
import { warnOfOwnAncestor } from "./constant-conditions.ts";
import { besideEmail } from "./emails.ts";
import { check } from "./expression.ts";
import { complete, isNullLiteral, junction } from "./nodes.ts";
import { mention, nounFor } from "./wording.ts";

export function checkIn(checker: Checker, syntax: SyntaxOf<"in">): Rule | null {
  const item = check(checker, syntax.item);
  const { test } = syntax;
  if (item?.type.kind === "list") {
    const message = `${mention(checker, item)} is a list, and "in" tests one value.`;
    return checker.report(
      "wrong-type",
      item,
      message,
      `Write "some x in ${checker.excerpt(item)} satisfies x in …".`,
    );
  }
  if (isTest(test) || holdsTests(test)) return checkTest(checker, item, test, syntax);
  const values = check(checker, test.kind === "alternatives" ? { ...test, kind: "list" } : test);
  if (!item || !values) return null;
  if (values.type.kind === "list" || values.type.kind === "json")
    return memberOf(checker, item, values, syntax);
  if (
    values.kind === "literal" ||
    (values.kind === "apply" && values.items.every(({ kind }) => kind === "literal"))
  ) {
    return equal(checker, item, values, syntax);
  }
  // FEEL reads this as "=", but its writer more likely wants to search a text.
  return checker.report(
    "wrong-type",
    values,
    `${mention(checker, values)} is ${nounFor(checker, values.type)}, not a list or a range.`,
    values.type.kind === "text"
      ? `To search it, write contains(${checker.excerpt(values)}, …).`
      : 'Compare with "=".',
  );
}

function isTest({ kind }: Syntax): boolean {
  return kind === "test" || kind === "range";
}

function holdsTests(syntax: Syntax): boolean {
  return (syntax.kind === "list" || syntax.kind === "alternatives") && syntax.items.some(isTest);
}

/** `item` is null if it was a mistake; the test is still searched for others. */
function checkTest(checker: Checker, item: Rule | null, test: Syntax, span: Span): Rule | null {
  const bounded = ({ operator, value }: Bound): Rule | null => {
    const limit = check(checker, value);
    return item && limit && compare(checker, operator, item, limit, span);
  };
  if (test.kind === "test") return bounded(test);
  if (test.kind === "range") {
    const ends = complete([bounded(test.from), bounded(test.to)]);
    return ends && junction("and", ends);
  }
  if (test.kind === "list" || test.kind === "alternatives") {
    const options = complete(test.items.map((option) => checkTest(checker, item, option, span)));
    return options && junction("or", options);
  }
  return bounded({ operator: "=", value: test });
}

/** Whether a list, or JSON, holds the item. */
export function memberOf(checker: Checker, sought: Rule, values: Rule, span: Span): Rule | null {
  const item = comparable(checker, sought, values.type.kind === "json" ? values.type : itemType(values.type));
  const list = idsIfNeeded(checker, adapt(checker, values, listType(item.type)), item);
  const held = itemType(list.type);
  if (!checkEquatable(checker, item, item.type) || !checkEquatable(checker, list, held)) return null;
  if (!commonType(item.type, held)) {
    return checker.report(
      "wrong-type",
      span,
      `${mention(checker, item)} is ${nounFor(checker, item.type)}, and cannot be in ${nounFor(checker, list.type)}.`,
      `Look for ${nounFor(checker, held)}, or in a list of ${nounFor(checker, item.type, true)}.`,
    );
  }
  if (!checkChoices(checker, item, held) || !checkChoices(checker, list, item.type)) return null;
  warnOfOwnAncestor(checker, item, list, span);
  const strict = isStrict(checker, item, list);
  // Where the items are written out, whether null equals null is settled for each by itself.
  if (strict && list.kind === "list" && (checker.isThroughMe(list) || list.items.some(isNullLiteral))) {
    const options = complete(list.items.map((option) => equal(checker, item, option, span)));
    return options && junction("or", options);
  }
  const member: Rule = {
    kind: "member",
    item: besideEmail(checker, item, held),
    list: besideEmail(checker, list, item.type),
    strict,
    type: BOOLEAN,
  };
  if (!strict || list.kind !== "literal" || !Array.isArray(list.value) || !list.value.includes(null))
    return member;
  return junction("or", [
    member,
    { kind: "equal", left: item, right: literal(null, NULL), strict: false, type: BOOLEAN },
  ]);
}

function idsIfNeeded(checker: Checker, list: Rule, item: Rule): Rule {
  if (itemType(list.type).kind !== "record" || item.type.kind !== "text") return list;
  const record = checker.variable("item", itemType(list.type), list);
  return {
    kind: "map",
    list,
    variable: record.name,
    body: comparable(checker, record, TEXT),
    type: listType(TEXT),
  };
}
