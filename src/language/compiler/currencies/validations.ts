import { holdsList } from "../../../common/field-types/index.ts";
import { messagesFor } from "../../../common/i18n/server.ts";
import { fitsCurrency, holdsAmount, keepsAmounts, pathRule } from "../../model/currencies.ts";
import type { Field, Path, Validation } from "../../model/model.ts";
import {
  allOf,
  anyOf,
  FALSE,
  isFalse,
  isFilled,
  isVariable,
  not,
  same,
  TRUE,
  thisRecord,
  variable,
} from "../../rules/build.ts";
import type { Rule } from "../../rules/tree.ts";
import { recordType } from "../../rules/types.ts";
import { nodesOf } from "../../rules/walk.ts";
import type { Draft, EntityDraft } from "../draft.ts";
import { fieldAtNode, withRecord } from "./equivalents.ts";

/**
 * What a `money in` field demands is written as validations, so that every way of writing checks it, a change to
 * another record is followed back to it, and a proof counts its refusals. Formulas must be known to be stored or not.
 */
export function addCurrencyValidations(draft: Draft): void {
  for (const entity of draft.entities.values()) {
    for (const field of entity.fields.values()) {
      if (field.type.kind === "money in" && keepsAmounts(field))
        entity.validations.push(...validationsOf(draft, entity, field, field.type.path));
    }
  }
}

function validationsOf(draft: Draft, entity: EntityDraft, field: Field, path: Path): Validation[] {
  const t = messagesFor(draft.settings.locale);
  const { line, label, name } = field;
  const fits = fitsCurrency(draft, entity, field, path);
  const isTakenAway = isChangedElsewhere(draft, entity, field, path);
  const places: Validation = {
    line,
    // If the other one refuses the write, this one would only tell of an amount that the writer may not see.
    rule: anyOf([fits, isTakenAway]),
    on: [],
    field: name,
    refusal: {
      code: "INVALID",
      status: 422,
      message: [{ kind: "text", text: t.field.sentence(label, t.field.currencyPlaces) }],
    },
    implied: { name: `the limit on the places of ${label}`, ensures: fits },
  };
  const stays: Validation = {
    line,
    rule: not(isTakenAway),
    on: [],
    field: null,
    refusal: { code: "IN_USE", status: 409, message: [{ kind: "text", text: t.record.currencyInUse }] },
    implied: { name: `the use of a currency by ${label}`, ensures: not(isTakenAway) },
  };
  return isFalse(isTakenAway) ? [places] : [places, stays];
}

/** That the record holds an amount whose currency has changed, though nothing has that it reads of the record or its holders. */
function isChangedElsewhere(draft: Draft, entity: EntityDraft, field: Field, path: Path): Rule {
  const currency = pathRule(draft, thisRecord(entity.name), path);
  const { own, readsOthers } = inputsOf(draft, currency, []);
  if (!readsOthers) return FALSE;
  const before = (rule: Rule): Rule => withRecord(rule, variable("old", recordType(entity.name)));
  const held = allOf([holdsAmount(entity, field), before(field.formula?.frozenWhen ?? TRUE)]);
  return allOf([
    // A Frozen when can be null, and a validation that is null would pass.
    field.formula ? same(held, TRUE) : held,
    isFilled(before(currency)),
    not(same(before(currency), currency)),
    ...own.map((input) => same(before(input), input)),
  ]);
}

/** `own` are the stored values of the record, and of those that it is part of, that the rule reads. */
function inputsOf(draft: Draft, rule: Rule, within: readonly Field[]): { own: Rule[]; readsOthers: boolean } {
  const isOwn = (record: Rule): boolean =>
    record.kind === "field"
      ? fieldAtNode(draft, record)?.type.kind === "part of" && isOwn(record.of)
      : isVariable(record, "this");
  const own: Rule[] = [];
  let readsOthers = false;
  for (const node of nodesOf(rule)) {
    readsOthers ||= node.kind === "all" || (node.kind === "field" && !isOwn(node.of));
    const field = node.kind === "field" && isOwn(node.of) ? fieldAtNode(draft, node) : undefined;
    if (node.kind !== "field" || !field || field.type.kind === "part of" || within.includes(field)) continue;
    if (field.formula?.stored === false) {
      for (const each of [field.formula.rule, field.formula.frozenWhen ?? TRUE]) {
        const inner = inputsOf(draft, withRecord(each, node.of), [...within, field]);
        own.push(...inner.own);
        readsOthers ||= inner.readsOthers;
      }
    } else if (!holdsList(field.type)) own.push(node);
  }
  return { own, readsOthers };
}
