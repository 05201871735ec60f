import { entityOf, fieldOf, rootOf } from "../../language/model/lookup.ts";
import type { Entity, Field, Validation } from "../../language/model/model.ts";
import { readsOf } from "../../language/model/reads.ts";
import { allOf, anyOf, equal, FALSE, TRUE } from "../../language/rules/build.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { freeVariables } from "../../language/rules/walk.ts";
import type { Comparison, Question } from "./comparison.ts";
import { familyOf, RequestFootprint } from "./footprint.ts";
import { each, fails, of } from "./logic.ts";
import { otherThan } from "./pairing.ts";
import type { Permissions, Way } from "./permissions.ts";
import { uniqueQuestions } from "./unique-questions.ts";

// A validation or a Choose from limits what a grant allows. For each that the other version has: can it refuse a write
// that the allowing version's own let through?

const AFTER_EFFECTS =
  "That rule is asked after the write's effects, or of other records, where it is not followed.";

export function checkQuestions(comparison: Comparison): Question[] {
  const { counterpart, own, other, otherCan, ownWays, otherWays, data, allowing, entity } = comparison;
  if (!counterpart || otherCan === null || otherCan === "read" || otherWays.length === 0) return [];
  const validated = [...other.model.entities.values()].filter(({ validations }) => validations.length > 0);
  return [
    ...ownWays.flatMap((way) => {
      const paths = [...way.paths].flatMap((path) => data.pairing.path(allowing, entity, path) ?? []);
      const write = new RequestFootprint(other.model, counterpart, otherCan, paths);
      return [
        ...validated.flatMap((theirs) => validationQuestions(comparison, way, write, theirs)),
        ...uniqueQuestions(comparison, way, write),
      ];
    }),
    ...familyOf(own.model, entity).flatMap((holder) => choiceQuestions(comparison, holder)),
  ];
}

/** Why the write may ask a validation: by `create`, `update` or an action's name, or null for what it reads. */
function occasionsOf(
  comparison: Comparison,
  write: RequestFootprint,
  entity: Entity,
  { rule, on }: Validation,
): (string | null)[] {
  const [isMade, isChanged] = [write.has("made", entity), write.has("changed", entity)];
  if (on.length === 0) return [...(isMade ? ["create"] : []), ...(write.touches(rule) ? [null] : [])];
  const actions = rootOf(comparison.other.model, entity).root.workflow?.actions;
  return on.filter((name) => {
    if (name === "create" || name === "update") return name === "create" ? isMade : isChanged;
    return actions?.get(name)?.rows.some((row) => write.effects.rows.has(row));
  });
}

/** The allowing version's validations that are true after a write which asks the other's on that occasion. */
function keptOn(
  comparison: Comparison,
  write: RequestFootprint,
  theirs: Entity,
  occasion: string | null,
): Validation[] {
  const { other, data, allowing } = comparison;
  const { validations = [] } = data.pairing.entity(otherThan(allowing), theirs.name) ?? {};
  const { root } = rootOf(other.model, theirs);
  const name = (occasion && data.pairing.action(otherThan(allowing), root, occasion)) ?? occasion;
  const isUpdate = occasion === null ? write.has("changed", theirs) : occasion !== "create" && !theirs.parent;
  return validations.filter(({ on }) =>
    on.length === 0
      ? occasion === null || occasion === "create"
      : (name !== null && on.includes(name)) || (isUpdate && on.includes("update")),
  );
}

function validationQuestions(
  comparison: Comparison,
  way: Way,
  write: RequestFootprint,
  theirs: Entity,
): Question[] {
  const { own, other, data, allowing, can } = comparison;
  const entity = data.pairing.entity(otherThan(allowing), theirs.name);
  if (!entity) return [];
  const isIn = (list: readonly Validation[], version: Permissions, rule: Rule): boolean =>
    list.some((validation) => comparison.areAlike(version.before.rule(validation.rule), rule));
  return theirs.validations.flatMap((validation) =>
    occasionsOf(comparison, write, theirs, validation).flatMap((occasion, _, all): Question | [] => {
      const { rule, line } = validation;
      const kept = keptOn(comparison, write, theirs, occasion);
      // The question about what it reads covers a new part too.
      const isCovered =
        occasion === "create" &&
        all.includes(null) &&
        keptOn(comparison, write, theirs, null).every((check) => kept.includes(check));
      if (isCovered || isIn(kept, own, other.before.rule(rule))) return [];
      const ownWrite = new RequestFootprint(own.model, comparison.entity, can, way.paths);
      const isSettled = ({ effects }: RequestFootprint, check: Rule): boolean =>
        !effects.touches(check) && !freeVariables(check).has("old");
      const settled = kept.filter((check) => isSettled(ownWrite, check.rule));
      const isExact =
        rootOf(own.model, entity).root === comparison.entity &&
        can !== "delete" &&
        isSettled(write, rule) &&
        kept.every(
          (check) => settled.includes(check) || isIn(theirs.validations, other, own.before.rule(check.rule)),
        );
      const isFalseIn = ({ before, after }: Permissions, check: Rule): Rule =>
        equal(((isExact && after) || before).rule(check), FALSE);
      const differs = allOf([
        isFalseIn(other, rule),
        ...(isExact ? settled : kept).map((check) => fails(isFalseIn(own, check.rule))),
      ]);
      const question = {
        role: way.role,
        capability: { kind: "pass", line },
        paths: [null],
        line: null,
      } as const;
      if (!isExact) {
        const variables = comparison.variables(entity);
        return {
          ...question,
          goal: differs,
          variables: variables.set("old", variables.get("this") as string),
          doubt: AFTER_EFFECTS,
        };
      }
      const isAllowed = anyOf(comparison.otherWays.map(({ condition }) => condition));
      const isAsked = occasion === null ? givesWhatIsRead(comparison, rule) : TRUE;
      const isNew = occasion === "create" && can === "update" ? own.before.reshaped(entity, "added") : TRUE;
      const goal = allOf([
        way.condition,
        isAllowed,
        isAsked,
        ofSomeWritten(comparison, entity, allOf([isNew, differs])),
      ]);
      return { ...question, goal, variables: comparison.variables(), doubt: null };
    }),
  );
}

/** That a rule about the entity holds of the record, or of one of its parts. */
function ofSomeWritten(comparison: Comparison, entity: Entity, rule: Rule): Rule {
  if (!entity.parent) return rule;
  const { before, after, model } = comparison.own;
  const holder = entityOf(model, entity.parent.entity);
  const parts = (after ?? before).field(holder, fieldOf(holder, entity.parent.list));
  return ofSomeWritten(
    comparison,
    holder,
    each("some", parts, (item) => of(item, rule)),
  );
}

/** That an update gives a field which the other version's rule reads, or adds or removes a part. */
function givesWhatIsRead(comparison: Comparison, rule: Rule): Rule {
  const { other, own, data, allowing, can } = comparison;
  const { after } = own;
  if (!after || can === "create") return TRUE;
  const { fields } = readsOf(other.model, rule);
  if ([...fields.keys()].some(({ name }) => name === "version" || name === "updated_at")) return TRUE;
  const ways = familyOf(own.model, comparison.entity).flatMap((entity) => {
    const read = [...entity.fields.values()].filter((field) =>
      fields.has(data.pairing.field(allowing, entity, field) as Field),
    );
    const gives = anyOf([
      after.reshaped(entity, "added"),
      ...read.map((field) => after.gives(entity, field)),
    ]);
    const removes = each("some", data.records(allowing, entity.name), (item) =>
      of(item, after.reshaped(entity, "removed")),
    );
    return [ofSomeWritten(comparison, entity, gives), entity.parent ? removes : FALSE];
  });
  return anyOf(ways);
}

function choiceQuestions(comparison: Comparison, entity: Entity): Question[] {
  const { own, other, data, allowing } = comparison;
  if (comparison.can === "delete") return [];
  return [...entity.fields.values()].flatMap((field) => {
    const former = data.pairing.field(allowing, entity, field);
    const rule = former?.chooseFrom;
    if (!former || !rule || !("entity" in field.type)) return [];
    const [kept, was] = [field.chooseFrom && own.before.rule(field.chooseFrom), other.before.rule(rule)];
    if (kept && comparison.areAlike(kept, was)) return [];
    const path = rootOf(own.model, entity).prefix + field.name;
    const variables = comparison.variables(entity).set("item", data.table(allowing, field.type.entity));
    return comparison.ownWays
      .filter(({ paths }) => paths.has(path))
      .map(
        ({ role }): Question => ({
          goal: allOf([fails(was), ...(kept ? [kept] : [])]),
          variables,
          role,
          capability: { kind: "pass", line: former.line },
          paths: [path],
          line: null,
          doubt: AFTER_EFFECTS,
        }),
      );
  });
}
