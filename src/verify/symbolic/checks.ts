import { holdsList, isToOne, maxDigits, placesOf } from "../../common/field-types/index.ts";
import { memoized } from "../../common/values/cache.ts";
import { Decimal, powerOfTen } from "../../common/values/decimal.ts";
import { actionRowsOf } from "../../language/model/inventory.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Entity, Field, Model } from "../../language/model/model.ts";
import { readsOf } from "../../language/model/reads.ts";
import { clashRule } from "../../language/model/unique.ts";
import {
  TRUE as ALWAYS,
  allOf,
  allRecords,
  apply,
  equal,
  fieldRule,
  isVariable,
  literal,
  member,
  not,
  nothing,
  thisRecord,
  variable,
  walk,
} from "../../language/rules/build.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { BOOLEAN, itemType, listType, recordType } from "../../language/rules/types.ts";
import { nodesOf } from "../../language/rules/walk.ts";
import { exists } from "../smt/binders.ts";
import { FALSE, type Term, TRUE } from "../smt/terms.ts";
import { isStoredChange } from "./changes.ts";
import { NONE, type Sym } from "./context.ts";
import { everyRecord } from "./lists.ts";
import { ruleOfRow } from "./transition-rows.ts";
import { holds } from "./translate.ts";
import { about, binding, type View } from "./view.ts";
import { linkOf, storedFields, type Write } from "./write.ts";
import { isTimeless } from "./write-set.ts";

/** Something that the engine sees to at the end of a write. A proof takes it as a fact, and a search must obey it. */
export interface Check {
  readonly entity: Entity;
  /** True of a record that does not pass. */
  readonly fails: Rule;
  /**
   * `always`: no stored record ever fails. `each write`: none does at a write's end, although that depends on `me` or `old`.
   * `on change`: it is asked of a new record, and when what it reads changes. Otherwise the occasions under On.
   */
  readonly when: "always" | "each write" | "on change" | readonly string[];
  /** What a message calls it. Null for one that refuses nothing, or says nothing of any record. */
  readonly name: string | null;
  /** Whether it only keeps a number within what a column can store, which seldom bears on a promise. */
  readonly isSize?: boolean;
  /** Whether no proof may take it as a fact, since an upgraded database can hold records that fail it and are still edited. */
  readonly onlyRefuses?: boolean;
}

const knownChecks = memoized((model: Model) => memoized((entity: Entity) => findChecks(model, entity)));

export function checksOf(model: Model, entity: Entity): readonly Check[] {
  return knownChecks(model)(entity);
}

export function uniqueName({ label }: Entity): string {
  return `the Unique of ${label}`;
}

function findChecks(model: Model, entity: Entity): Check[] {
  const self = thisRecord(entity.name);
  const invariant = (fails: Rule, name: string | null): Check => ({
    entity,
    fails,
    name,
    when: isTimeless(model, fails) ? "always" : "on change",
  });
  const fields = [...entity.fields.values()];
  const unique = [
    ...entity.unique.flatMap((key): Check[] => {
      const exact = invariant(clashRule(entity, { ...key, caseless: [] }), uniqueName(entity));
      if (key.caseless.length === 0) return [exact];
      return [exact, { ...exact, fails: clashRule(entity, key), when: "on change", onlyRefuses: true }];
    }),
    // A sequence passes over a number that is taken.
    ...fields.flatMap(({ name, sequence }) =>
      sequence ? invariant(clashRule(entity, { fields: [name], caseless: [] }), null) : [],
    ),
  ];
  const validations = entity.validations.flatMap(({ rule, on, line, implied }): Check | Check[] => {
    const check = invariant(not(rule), implied?.name ?? `the validation on line ${line}`);
    if (implied && check.when !== "always") {
      // Unless it reads the clock, only a change for which it is checked can make it false.
      const fact = invariant(not(implied.ensures), null);
      const isCertain = readsOf(model, rule).clock === null;
      return isCertain ? [check, fact.when === "always" ? fact : { ...fact, when: "each write" }] : check;
    }
    return on.length > 0 ? { ...check, when: on } : check;
  });
  // An `auto` that moves on is taken before the write ends.
  const settled = actionRowsOf(entity)
    .filter(({ row }) => row.by.kind === "auto" && row.to !== null && !row.from.includes(row.to))
    .map(({ row }) => invariant(ruleOfRow(entity, row), null))
    .filter(({ when }) => when === "always");
  const ofFields = fields.flatMap((field) => {
    const { required, formula, type, label } = field;
    const value = fieldRule(self, field);
    const checks: Check[] = [];
    if (required !== false && (required !== true || (formula?.stored ?? true)))
      checks.push(
        invariant(allOf([required === true ? ALWAYS : required, isEmpty(value)]), `the need for ${label}`),
      );
    if (field.sequence?.at === null) checks.push(invariant(isEmpty(value), null));
    if ((!formula || formula.frozenWhen) && (isToOne(type) || type.kind === "many")) {
      const isGone = someOf(value, (item) => not(member(item, allRecords(type.entity))));
      // Unless a grant says otherwise only Admin deletes a User, and nobody deletes one who has made a record.
      const isTold =
        type.entity !== "user" ||
        (!field.system && model.grants.some(({ can, entity: name }) => can === "delete" && name === "user"));
      checks.push(
        invariant(isGone, isTold ? `the use of ${entityOf(model, type.entity).label} as ${label}` : null),
      );
    }
    const digits = maxDigits(type);
    if ((formula?.stored ?? !field.system) && digits !== null) {
      const largest = literal(new Decimal(powerOfTen(digits) - 1n, placesOf(type)), value.type);
      const fails: Rule = {
        kind: "compare",
        order: ">",
        left: apply("abs", [value], value.type),
        right: largest,
        type: BOOLEAN,
      };
      checks.push({
        ...invariant(fails, formula ? `the limit on the size of ${label}` : null),
        isSize: true,
      });
    }
    if (field.chooseFrom)
      checks.push({
        entity,
        fails: isUnchoosable(entity, field, field.chooseFrom),
        when: "each write",
        name: `the Choose from of ${label}`,
      });
    return checks;
  });
  return [...ofFields, ...unique, ...validations, ...settled];
}

function isEmpty(value: Rule): Rule {
  if (value.type.kind === "list") return not(walk("some", value, () => ALWAYS));
  return { kind: "equal", left: value, right: nothing(value.type), strict: false, type: BOOLEAN };
}

/** Whether the test is true of a reference, or of any in a list of them, as the variable `item`. */
function someOf(value: Rule, test: (item: Rule) => Rule): Rule {
  const list: Rule =
    value.type.kind === "list" ? value : { kind: "list", items: [value], type: listType(value.type) };
  const item = variable("item", itemType(list.type));
  return {
    kind: "some",
    list,
    variable: "item",
    body: allOf([not(isEmpty(item)), test(item)]),
    type: BOOLEAN,
  };
}

function isUnchoosable(entity: Entity, field: Field, chooseFrom: Rule): Rule {
  const before = fieldRule(variable("old", recordType(entity.name)), field);
  return someOf(fieldRule(thisRecord(entity.name), field), (item) =>
    allOf([
      not(holdsList(field.type) ? member(item, before) : equal(item, before)),
      not(equal(chooseFrom, ALWAYS)),
    ]),
  );
}

/** What is so of the entity's records between any two writes. */
export function factsAtRest(view: View, entity: Entity, withSizes = false): Term[] {
  return checksOf(view.context.model, entity)
    .filter(({ when, isSize }) => when === "always" && (withSizes || !isSize))
    .map((check) => isKept(view, check));
}

/** What is so of one record. */
export function alwaysEnforced(view: View, entity: Entity, id: Term): Term {
  const { terms, model } = view.context;
  const checks = checksOf(model, entity).filter(({ when, isSize }) => when === "always" && !isSize);
  const passes = checks.map(({ fails }) => terms.not(holds(about(view, entity.name, id), fails)));
  return terms.implies(view.heap.exists(entity.name, id), terms.and(...passes));
}

function isKept(view: View, { entity, fails }: Check): Term {
  const { terms } = view.context;
  return everyRecord(view, entity.name, (inner, id) =>
    terms.not(holds(about(inner, entity.name, id), fails)),
  );
}

type ActorTest = (me: Sym) => Term;

/** How a write ends. */
export interface Ending {
  readonly view: View;
  /** Who `me` is to the record's checks: whoever first touched it. */
  meFor(entity: Entity, id: Term): Sym;
  /** True only where the action has been taken on the record by someone of whom the test is true. */
  isTaken(entity: Entity, action: string, id: Term, test: ActorTest): Term;
}

/** `path` is a write, and some rounds of its loops. `subject` is the record that its request is about. */
export function endingOf(
  path: readonly [Write, ...Write[]],
  subject: { entity: Entity | null; id: Term },
  hasAutos: boolean,
): Ending {
  const [write] = path;
  const { context, origin } = write;
  const { terms } = context;
  function isTakenIn(each: Write, entity: Entity, action: string, id: Term, test: ActorTest): Term {
    const own = each.actionsTaken.filter((taken) => taken.entity === entity.name && taken.action === action);
    const inLoops = each.loops.flatMap(({ variable: item, rounds }) =>
      item === null
        ? []
        : rounds.map((round) => exists(terms, [item], isTakenIn(round, entity, action, id, test))),
    );
    return terms.or(
      ...own.map((taken) =>
        terms.and(taken.guard, terms.equal(taken.id, id), test(taken.view.variables.get("me") ?? NONE)),
      ),
      ...inLoops,
    );
  }
  return {
    view: write.view(),
    meFor(entity, id) {
      if (!hasAutos) return origin.actor;
      const isSubject = entity === subject.entity ? terms.equal(id, subject.id) : FALSE;
      const isByActor = terms.unknown(`${write.heap.identity} touches ${entity.name}`, "Bool", [id]);
      return context.choose(terms.or(isSubject, isByActor), origin.actor, NONE);
    },
    isTaken: (entity, action, id, test) =>
      terms.or(...path.map((each) => isTakenIn(each, entity, action, id, test))),
  };
}

/** That no record fails the check at the write's end, as far as it is sure to be asked. */
export function isPassed(ending: Ending, check: Check): Term {
  const { terms } = ending.view.context;
  const { entity, fails } = check;
  return everyRecord(ending.view, entity.name, (view, id) =>
    terms.not(
      isSurelyAsked({ ...ending, view }, check, id, (me) =>
        holds(binding(about(view, entity.name, id), "me", me), fails),
      ),
    ),
  );
}

/** That the check is asked of the record, with a `me` of whom the test is true. */
export function isSurelyAsked(
  { view, isTaken, meFor }: Ending,
  { entity, fails, when }: Check,
  id: Term,
  test: ActorTest = () => TRUE,
): Term {
  const { terms, model } = view.context;
  const given = (isAsked: Term): Term =>
    isAsked === FALSE ? FALSE : terms.and(isAsked, test(meFor(entity, id)));
  if (when === "always" || when === "each write") return given(TRUE);
  const isNew = terms.not(view.start.exists(entity.name, id));
  if (when === "on change") {
    const fields = storedFields(entity).filter((field) => isWatched(entity, fails, field));
    return given(terms.or(isNew, ...fields.map((field) => isStoredChange(view, entity, id, field))));
  }
  function isTakenOnHolder(holder: Entity, record: Term, action: string): Term {
    if (!holder.parent) return isTaken(holder, action, record, test);
    return isTakenOnHolder(
      entityOf(model, holder.parent.entity),
      view.heap.read(linkOf(holder), record).value,
      action,
    );
  }
  return terms.or(
    ...when.map((name) => {
      if (name === "create") return given(isNew);
      return name === "update"
        ? given(terms.and(terms.not(isNew), isStoredChange(view, entity, id)))
        : isTakenOnHolder(entity, id, name);
    }),
  );
}

/** Whether the rule reads the record's own field, other than through a formula that may be frozen. */
function isWatched(entity: Entity, rule: Rule, field: Field): boolean {
  return nodesOf(rule).some((node) => {
    if (node.kind !== "field" || !isVariable(node.of, "this")) return false;
    const { formula } = fieldOf(entity, node.field);
    return formula
      ? !formula.frozenWhen && isWatched(entity, formula.rule, field)
      : node.field === field.name;
  });
}
