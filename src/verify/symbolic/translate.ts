import { fitValue, holdsFreeText, normalizationOf } from "../../common/field-types/values.ts";
import type { FieldType } from "../../common/protocol/field-type.ts";
import { memoized } from "../../common/values/cache.ts";
import { tidied } from "../../common/values/text.ts";
import type { Value } from "../../common/values/value.ts";
import { isTextCopy } from "../../language/model/copies.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Field, Formula } from "../../language/model/model.ts";
import { compileRule } from "../../language/rules/evaluate.ts";
import { type EvaluationContext, rootScope } from "../../language/rules/scope.ts";
import type { Rule, RuleOf } from "../../language/rules/tree.ts";
import { itemType, TEXT, type Type } from "../../language/rules/types.ts";
import { nodesOf, readsClock } from "../../language/rules/walk.ts";
import { FALSE, type Term, TRUE } from "../smt/terms.ts";
import { consumed, fingerprintOf, itemAtPosition, orderedFingerprint } from "./aggregates.ts";
import { known, NONE, type Sym, type SymbolicContext, tokenFor } from "./context.ts";
import { asReached } from "./deleted-records.ts";
import { valueColumn } from "./heap.ts";
import { itemsOf } from "./lists.ts";
import { commonType, converted } from "./numbers.ts";
import { mayRead } from "./policy.ts";
import { applied } from "./scalar-functions.ts";
import { anyValue, binding, heapOf, type View } from "./view.ts";

// The third back end of the rule tree. What it cannot say exactly it leaves unknown, so that every
// value that the evaluator could give is among those that the solver considers.

export const isConstant: (rule: Rule) => boolean = memoized(
  (rule: Rule) =>
    !readsClock(rule) && nodesOf(rule).every(({ kind }) => kind === "literal" || kind === "apply"),
);

function constantValue({ model }: SymbolicContext, rule: Rule): Value {
  const noData = { now: "", timeZone: model.timeZone } as EvaluationContext;
  return compileRule(rule)(rootScope(noData, null));
}

export function holds(view: View, rule: Rule | null): Term {
  return rule ? view.context.isTrue(symOf(view, rule)) : TRUE;
}

/** For a rule that gives one value. */
export function symOf(view: View, rule: Rule): Sym {
  const { context } = view;
  const { terms, model } = context;
  if (isConstant(rule)) return context.literal(constantValue(context, rule), rule.type);
  switch (rule.kind) {
    case "variable":
      return view.variables.get(rule.name) ?? NONE;
    case "env":
      return anyValue(view, TEXT);
    case "field":
      return fieldSym(
        view,
        asReached(view, rule, symOf(view, rule.of)),
        rule.entity,
        fieldOf(entityOf(model, rule.entity), rule.field),
      );
    case "about": {
      const record = symOf(view, rule.record);
      return context.choose(record.none, NONE, symOf(binding(view, "this", record), rule.body));
    }
    case "readable": {
      const { type } = rule.record;
      const record = symOf(view, rule.record);
      const readable =
        type.kind === "record" ? mayRead(view, entityOf(model, type.entity), record.value) : FALSE;
      return context.truth(terms.and(terms.not(record.none), readable));
    }
    case "equal":
      return context.truth(context.same(...alignedSyms(view, rule), rule.strict));
    case "compare": {
      const [left, right] = alignedSyms(view, rule);
      const ranks = [left, right].map(({ value }) => rankOf(context, rule.left.type, value));
      return {
        none: terms.or(left.none, right.none),
        value: terms.bit(terms.compare(rule.order, ...(ranks as [Term, Term]))),
      };
    }
    case "and":
    case "or":
      return connected(
        view,
        rule.kind,
        rule.items.map((item) => symOf(view, item)),
      );
    case "not": {
      const sym = symOf(view, rule.of);
      return { none: sym.none, value: terms.bit(terms.equal(sym.value, "0")) };
    }
    case "if":
      return context.choose(
        holds(view, rule.condition),
        symAs(view, rule.yes, rule.type),
        symAs(view, rule.no, rule.type),
      );
    case "apply": {
      const listSym = (list: Rule): Sym =>
        rule.operation === "join"
          ? known(orderedFingerprint(context, itemsOf(view, list)))
          : fingerprintOf(view, list);
      return applied(
        view,
        rule,
        rule.items.map((item) => (item.type.kind === "list" ? listSym(item) : symOf(view, item))),
      );
    }
    case "item-at":
      return itemAtPosition(view, rule);
    case "document":
      return { none: symOf(view, rule.record).none, value: anyValue(view, rule.type).value };
    case "json-get":
      return jsonAt(view, symOf(view, rule.of), rule.key);
    case "json-as": {
      const sym = jsonAs(view, symOf(view, rule.of), rule.type);
      if (!rule.isTrimmed || view.context.slots) return sym;
      return { none: sym.none, value: view.context.terms.unknown("trimmed", "Int", [sym.value]) };
    }
    case "some":
    case "every":
    case "index":
    case "aggregate":
    case "member":
      return consumed(view, rule as RuleOf<"some" | "every" | "index" | "aggregate" | "member">);
    case "literal":
    case "all":
    case "list":
    case "context":
    case "filter":
    case "map":
    case "sort":
    case "reverse":
    case "distinct":
    case "concatenate":
    case "range":
    case "ancestors":
      return anyValue(view, itemType(rule.type));
  }
}

export function symAs(view: View, rule: Rule, type: Type): Sym {
  return converted(view.context, symOf(view, rule), rule.type, type);
}

/** A number that orders as the value does. The codes of texts are in no order. */
export function rankOf({ terms }: SymbolicContext, type: Type, value: Term): Term {
  return type.kind === "text" ? terms.unknown("rank", "Int", [value]) : value;
}

function alignedSyms(view: View, { left, right }: RuleOf<"equal" | "compare">): [Sym, Sym] {
  const type = commonType(left.type, right.type);
  return [symAs(view, left, type), symAs(view, right, type)];
}

/** Three-valued: one decisive item settles it, and otherwise a null one leaves it null. */
function connected({ context }: View, kind: "and" | "or", items: readonly Sym[]): Sym {
  const { terms } = context;
  const settled = terms.or(
    ...items.map((item) => (kind === "and" ? context.isFalse(item) : context.isTrue(item))),
  );
  const none = terms.and(terms.not(settled), terms.or(...items.map((item) => item.none)));
  return { none, value: terms.bit(kind === "and" ? terms.not(settled) : settled) };
}

export function fieldSym(view: View, record: Sym, entity: string, field: Field): Sym {
  const { context } = view;
  const heap = heapOf(view, record);
  let sym: Sym;
  if (record.none === TRUE) return NONE;
  if (field.formula) sym = formulaSym(insideFormula(view, record), entity, field, field.formula);
  else if (field.system && field.name === "id")
    sym = known(textOfRecord(context, entity, "id", record.value));
  else if (isStamp(field)) {
    const key = `${heap.identity} ${entity} ${field.name}`;
    sym = known(context.unknown(key, field.ruleType, [...view.scope, record.value]).value);
  } else sym = heap.read(valueColumn(entity, field), record.value);
  const none = context.terms.or(record.none, sym.none);
  return { none, value: sym.value, heap: record.heap, isPast: record.isPast };
}

/** Where one of the record's formulas is read. */
export function insideFormula(view: View, record: Sym): View {
  return { ...view, heap: heapOf(view, record), variables: new Map([["this", known(record.value)]]) };
}

function formulaSym(view: View, entity: string, field: Field, { rule, frozenWhen }: Formula): Sym {
  const { context, start } = view;
  const live = fitted(context, field, symOf(view, rule), rule.type);
  if (!frozenWhen) return live;
  const { value: id } = view.variables.get("this") as Sym;
  return context.choose(isFrozen(view, entity, frozenWhen), start.read(valueColumn(entity, field), id), live);
}

/** A value thaws as soon as its rule is false, but freezes only at the end of a write. `view` is inside the formula. */
export function isFrozen(view: View, entity: string, frozenWhen: Rule): Term {
  const { context, heap, start } = view;
  if (heap === start) return holds(view, frozenWhen);
  const { value: id } = view.variables.get("this") as Sym;
  return context.terms.and(
    start.exists(entity, id),
    holds({ ...view, heap: start }, frozenWhen),
    holds(view, frozenWhen),
  );
}

/** A text that is one record's alone: its id, or in a search its number too. */
export function textOfRecord(context: SymbolicContext, entity: string, field: string, id: Term): Term {
  const { terms } = context;
  if (context.slots) {
    const codeOf = (slot: Term): Term => context.text(tokenFor(slot, field));
    return context
      .slotsOf(entity)
      .reduce((rest, slot) => terms.ite(terms.equal(id, slot), codeOf(slot), rest), "0");
  }
  return terms.unknown(`${field} of ${entity}`, "Int", [id], {
    domain: entity,
    range: (text, [record = "0"]) =>
      terms.equal(terms.unknown(`${entity} with ${field}`, "Int", [text]), record),
  });
}

/** These change with every other field, and nothing is assumed of them. */
export function isStamp({ system, name }: Field): boolean {
  return system && (name === "version" || name === "updated_at");
}

/** The counterpart of `formulaValue`. */
function fitted(context: SymbolicContext, { type, ruleType }: Field, given: Sym, from: Type): Sym {
  const { terms } = context;
  if (type.kind === "boolean") return context.truth(context.isTrue(given));
  if (ruleType.kind !== "text") return converted(context, given, from, ruleType);
  const isLowered = normalizationOf(type) === "trim and lower case" && !context.slots;
  return {
    none: terms.or(given.none, terms.equal(given.value, context.text(""))),
    value: isLowered ? terms.unknown("in lower case", "Int", [given.value]) : given.value,
  };
}

/** The counterpart of `fitValue`: what a Default or an effect puts in a field that holds one value. */
export function storedSym(view: View, field: Field, rule: Rule): Sym {
  const { context } = view;
  const { terms, model } = context;
  const { type, ruleType } = field;
  if (rule.type.kind === "json") {
    // It is read as input, which is not how a comparison reads it.
    if (!context.slots) return context.unknownIn(terms.uniqueKey(), type, ruleType, view.scope);
    const { none, value } = jsonAs(view, symOf(view, rule), ruleType, type);
    return fitted(context, field, { none, value: context.fitting(type, value) }, ruleType);
  }
  if (!holdsFreeText(type)) return fitted(context, field, symOf(view, rule), rule.type);
  if (rule.kind === "if" && rule.type.kind === "text")
    return context.choose(
      holds(view, rule.condition),
      storedSym(view, field, rule.yes),
      storedSym(view, field, rule.no),
    );
  const given = symOf(view, rule);
  const reading = isConstant(rule) ? fitValue(type, constantValue(context, rule)) : null;
  if (reading && "value" in reading) return context.literal(reading.value, ruleType);
  if (isTextCopy(model, type, rule)) return given;
  if (context.slots) return fitted(context, field, given, rule.type);
  // It may be composed, trimmed, to nothing even, or put in lower case.
  const stored = context.unknownIn(`tidied ${type.kind}`, type, TEXT, [given.value]);
  return { none: showsSomething(rule) ? given.none : terms.or(given.none, stored.none), value: stored.value };
}

/** Whether the text is never blank, for it joins others to one that is written out. */
function showsSomething(rule: Rule): boolean {
  if (rule.kind === "literal") return typeof rule.value === "string" && tidied(rule.value, true) !== null;
  return rule.kind === "apply" && rule.operation === "concat" && rule.items.some(showsSomething);
}

/** JSON is a code, which is equal only where the JSON is, and each member is a function of it. */
export function jsonAt({ context }: View, json: Sym, key: string | number): Sym {
  const { none, value } = context.unknown(`member ${JSON.stringify(key)}`, { kind: "json" }, [json.value]);
  return { none: context.terms.or(json.none, none), value, path: json.path && [...json.path, key] };
}

export function jsonAs({ context }: View, json: Sym, type: Type, fieldType?: FieldType): Sym {
  const key = `as ${type.kind} ${"scale" in type ? type.scale : ""} ${"entity" in type ? type.entity : ""}`;
  const { none, value } = context.unknown(key, type, [json.value]);
  const sym = { none: context.terms.or(json.none, none), value };
  if (json.path) context.jsonReads.push({ path: json.path, type, fieldType, sym });
  return sym;
}
