import { fieldOf } from "../../language/model/lookup.ts";
import type { Entity, Transition } from "../../language/model/model.ts";
import { allOf, anyOf, equal, FALSE, isFalse, isFilled, TRUE } from "../../language/rules/build.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { showsCreator } from "../../runtime/policy/anonymity.ts";
import type { Capability } from "./changes.ts";
import type { Comparison, Question } from "./comparison.ts";
import { fails, text } from "./logic.ts";
import type { Way } from "./permissions.ts";

/** For each grant or row: can it hold where none of the other version's that cover the same field does? */
export function grantQuestions(comparison: Comparison): Question[] {
  return comparison.ownWays.flatMap((way) => {
    // An update that covers no field does nothing.
    const paths = [...(comparison.can === "update" ? [] : [null]), ...way.paths];
    const groups = new Map<string, { rivals: Way[]; paths: (string | null)[] }>();
    for (const path of paths) {
      const rivals = comparison.covering(path);
      if (rivals.some(({ condition }) => comparison.areAlike(way.condition, condition))) continue;
      const key = rivals.map((rival) => comparison.otherWays.indexOf(rival)).join();
      groups.set(key, { rivals, paths: [...(groups.get(key)?.paths ?? []), path] });
    }
    return [...groups.values()].map((group) => {
      const isRefused = fails(anyOf(group.rivals.map(({ condition }) => condition)));
      return asked(comparison, way, isRefused, { kind: "do" }, group.paths);
    });
  });
}

/** No grant names `created_by`, but a reader of the record sees it only if its creator is not anonymous to them. */
export function creatorQuestions(comparison: Comparison): Question[] {
  const { own, other, entity, counterpart } = comparison;
  if (comparison.can !== "read" || !counterpart) return [];
  const shows = own.before.rule(showsCreator(own.access, entity));
  const showed = other.before.rule(showsCreator(other.access, counterpart));
  if (comparison.areAlike(shows, showed)) return [];
  const creator = own.before.field(entity, fieldOf(entity, "created_by"));
  const wasAnonymous = allOf([other.before.rule(other.access.reads(counterpart)), fails(showed)]);
  return comparison.ownWays
    .map((way) =>
      asked(comparison, way, allOf([shows, wasAnonymous, isFilled(creator)]), { kind: "do" }, ["created_by"]),
    )
    .filter(({ goal }) => !isFalse(goal));
}

/** Where both versions let someone take an action, the row that is taken may still differ in its To or its Asks. */
export function rowQuestions(comparison: Comparison): Question[] {
  const { data, allowing, entity, otherWays } = comparison;
  return comparison.ownWays.flatMap((way) => {
    const { row } = way;
    if (!row) return [];
    // If the other version has this very row, it takes no other while this one holds.
    const twins = otherWays.filter(({ condition }) => comparison.areAlike(way.condition, condition));
    const takes = (differs: (other: Transition) => Rule): Rule =>
      anyOf(
        (twins.length > 0 ? twins : otherWays).map((other) =>
          allOf([other.condition, differs(other.row as Transition)]),
        ),
      );

    const elsewhere = takes((other) => leadsElsewhere(comparison, row, other));
    const omissions = row.asks
      .filter(({ optional }) => optional)
      .map(({ field }) => {
        const there = data.pairing.path(allowing, entity, field);
        const isDemanded = takes(({ asks }) =>
          asks.some((ask) => ask.field === there && !ask.optional) ? TRUE : FALSE,
        );
        return asked(comparison, way, isDemanded, { kind: "leave out" }, [field]);
      });
    const questions = [
      asked(comparison, way, elsewhere, { kind: "lead to", state: row.to }, ["state"]),
      ...omissions,
    ];
    return questions.filter(({ goal }) => !isFalse(goal));
  });
}

export function leadsElsewhere(comparison: Comparison, row: Transition, other: Transition): Rule {
  const { data, allowing, entity } = comparison;
  const counterpart = comparison.counterpart as Entity;
  const [own, theirs] = [fieldOf(entity, "state"), fieldOf(counterpart, "state")];
  if (row.to !== null && other.to !== null) {
    const isSame =
      allowing === "new"
        ? data.pairing.choice(theirs, own, other.to) === row.to
        : data.pairing.choice(own, theirs, row.to) === other.to;
    return isSame ? FALSE : TRUE;
  }
  if (row.to !== null) return fails(equal(comparison.own.before.field(entity, own), text(row.to)));
  return other.to === null
    ? FALSE
    : fails(equal(comparison.other.before.field(counterpart, theirs), text(other.to)));
}

function asked(
  comparison: Comparison,
  { condition, role, line }: Way,
  difference: Rule,
  capability: Capability,
  paths: Question["paths"],
): Question {
  const goal = allOf([condition, difference]);
  return { goal, variables: comparison.variables(), role, capability, paths, line, doubt: null };
}
