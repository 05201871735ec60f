import { effectListsOf, rulesOfSequence } from "../../language/model/inventory.ts";
import { entityOf, fieldOf, fieldsAlong } from "../../language/model/lookup.ts";
import type { Entity, Field, Model } from "../../language/model/model.ts";
import {
  allOf,
  anyOf,
  FALSE,
  isFalse,
  isFilled,
  isTrue,
  isVariable,
  TRUE,
  thisRecord,
  walk,
  withStart,
} from "../../language/rules/build.ts";
import { isSmall, substituted, substitutedIn } from "../../language/rules/substitute.ts";
import type { Effect, Rule } from "../../language/rules/tree.ts";
import { childrenOf, effectsIn, freeVariables } from "../../language/rules/walk.ts";
import type { Access } from "../../runtime/policy/access.ts";
import type { Comparison, Question } from "./comparison.ts";
import { fails, of } from "./logic.ts";
import type { Permissions } from "./permissions.ts";

/** Something that a rule reads, and when its reader may not. */
interface Source {
  readonly label: string;
  readonly isHidden: Rule;
}

/**
 * A formula, a sequence, a Default and an effect see all data. For each field that both versions show: can it give another value than before,
 * from data that its reader may not read?
 */
export function exposureQuestions(comparison: Comparison): Question[] {
  const { own, other, data, allowing } = comparison;
  if (comparison.can !== "read") return [];
  const paths = new Set(comparison.ownWays.flatMap((way) => [...way.paths]));
  return [...paths].flatMap((path) => {
    const [field, parts] = fieldsAlong(own.model, comparison.entity, path.split(".")).toReversed() as [
      Field,
      Field?,
    ];
    const entity =
      parts && "entity" in parts.type ? entityOf(own.model, parts.type.entity) : comparison.entity;
    const [holder, former] = [
      data.pairing.entity(allowing, entity.name),
      data.pairing.field(allowing, entity, field),
    ];
    if (!holder || !former) return [];
    const { rules, differs } = changeOf(comparison, entity, field, holder, former);
    if (isFalse(differs)) return [];
    const known = new Set(
      rulesOf(former)
        .flatMap((rule) => sourcesOf(other.access, rule))
        .map(({ label }) => label),
    );
    const remarks = rules
      .flatMap((rule) => sourcesOf(own.access, rule))
      .toSorted((a, b) => Number(known.has(a.label)) - Number(known.has(b.label)))
      .map(({ label, isHidden }) => ({
        rule: own.before.rule(isHidden),
        text: `${field.label} is made from ${label}, which they may not read.`,
      }));
    const goal = allOf([
      shows(own, entity, field),
      shows(other, holder, former),
      differs,
      anyOf(remarks.map(({ rule }) => rule)),
    ]);
    if (isFalse(goal)) return [];
    const variables = comparison.variables(entity);
    return {
      goal,
      variables,
      role: "Anyone",
      capability: { kind: "learn" },
      paths: [path],
      line: field.line,
      doubt: null,
      remarks,
    };
  });
}

function rulesOf(field: Field): Rule[] {
  return field.formula ? [field.formula.rule] : rulesOfSequence(field);
}

/** The assignments at any depth, with each `let` written out, and a procedure's record as `this`. */
function withoutNames(effects: readonly Effect[]): Effect[] {
  const names = new Map<string, (variable: Rule) => Rule>();
  return effectsIn(effects).flatMap((effect) => {
    if (effect.kind === "do") names.set(effect.variable, () => thisRecord(effect.entity));
    if (effect.kind === "let") {
      const value = substituted(effect.value, names);
      if (isSmall(value)) names.set(effect.variable, () => value);
    }
    return effect.kind === "assign" ? substitutedIn([effect], names) : [];
  });
}

/** The field's Default, and the values that effects give it, where these are rules about its own record. */
function copiedInto(model: Model, entity: Entity, field: Field): Rule[] {
  const assigned = effectListsOf(model)
    .flatMap(({ effects }) => withoutNames(effects))
    .flatMap((effect) =>
      effect.kind === "assign" &&
      effect.entity === entity.name &&
      effect.field === field.name &&
      isVariable(effect.record, "this")
        ? effect.value
        : [],
    );
  return [...(field.default ? [field.default] : []), ...assigned].filter((rule) =>
    [...freeVariables(rule)].every((name) => name === "this"),
  );
}

function shows({ access, before }: Permissions, entity: Entity, field: Field): Rule {
  return before.rule(allOf([access.reads(entity), access.readsField(entity, field)]));
}

/** The rules that make the field's value anew, and when that differs from the other version's. */
function changeOf(
  comparison: Comparison,
  entity: Entity,
  field: Field,
  holder: Entity,
  former: Field,
): { rules: readonly Rule[]; differs: Rule } {
  const { own, other } = comparison;
  const { formula } = field;
  if (!formula) {
    const isKept = (rule: Rule): boolean =>
      rulesOfSequence(former).some((was) =>
        comparison.areAlike(own.before.rule(rule), other.before.rule(was)),
      );
    const pieces = rulesOfSequence(field).filter((rule) => !isKept(rule));
    if (pieces.length > 0) return { rules: pieces, differs: TRUE };
    const isCopiedIn = (rule: Rule): Rule =>
      anyOf(
        copiedInto(other.model, holder, former).map((was) =>
          comparison.holdSame(
            { field, value: own.before.rule(rule) },
            { field: former, value: other.before.rule(was) },
          ),
        ),
      );
    const copies = copiedInto(own.model, entity, field).filter((rule) => !isTrue(isCopiedIn(rule)));
    return { rules: copies, differs: anyOf(copies.map((rule) => fails(isCopiedIn(rule)))) };
  }
  const rules = [formula.rule];
  const value = own.before.live(field, formula.rule);
  // To freeze a value shows nothing new, but to thaw one does.
  const isThawed = former.formula?.frozenWhen && !formula.frozenWhen;
  const was =
    former.formula && !isThawed
      ? other.before.live(former, former.formula.rule)
      : other.before.field(holder, former);
  if (comparison.areAlike(value, was)) return { rules, differs: FALSE };
  return { rules, differs: fails(comparison.holdSame({ field, value }, { field: former, value: was })) };
}

/** Each field and each table that the rule reads. */
function sourcesOf(access: Access, rule: Rule): Source[] {
  const { model } = access;
  const someHidden = (list: Rule, readable: Rule): Rule =>
    walk("some", list, (item) => of(item, fails(readable)));
  if ("variable" in rule) {
    const list = rule.kind === "ancestors" ? withStart(rule) : rule.list;
    const ofItems = sourcesOf(access, rule.body).map(
      ({ label, isHidden }): Source => ({
        label,
        isHidden: { kind: "some", list, variable: rule.variable, body: isHidden, type: TRUE.type },
      }),
    );
    return [...ofItems, ...sourcesOf(access, rule.kind === "ancestors" ? rule.record : list)];
  }
  if (rule.kind === "all") {
    const entity = entityOf(model, rule.entity);
    return [{ label: entity.plural, isHidden: someHidden(rule, access.reads(entity)) }];
  }
  const inner = childrenOf(rule).flatMap((child) => sourcesOf(access, child));
  if (rule.kind !== "field") return inner;
  const entity = entityOf(model, rule.entity);
  const field = fieldOf(entity, rule.field);
  const { type } = field;
  const readable = access.readsField(entity, field);
  const hidden = [readable === TRUE ? FALSE : allOf([isFilled(rule.of), of(rule.of, fails(readable))])];
  if (type.kind === "referrers" || (type.kind === "many" && type.entity !== "user")) {
    const target = entityOf(model, type.entity);
    const isListed =
      "via" in type ? access.readsField(target, fieldOf(target, type.via)) : access.reads(target);
    hidden.push(someHidden(rule, isListed));
  }
  const isHidden = anyOf(hidden);
  return isFalse(isHidden) ? inner : [{ label: `${field.label} of ${entity.label}`, isHidden }, ...inner];
}
