import { actionRowsOf } from "../../../../language/model/inventory.ts";
import { entityOf, fieldOf } from "../../../../language/model/lookup.ts";
import type { Action, Entity, Field, Model, Transition } from "../../../../language/model/model.ts";
import { fieldRule, thisRecord } from "../../../../language/rules/build.ts";
import type { Effect, Rule } from "../../../../language/rules/tree.ts";
import { CLEAN, type Flow, HIDDEN, type Label, type Records, type Variables } from "./labels.ts";

/** What the analysis of effects asks of the analysis of rules, and tells it. */
export interface Ledger {
  readonly model: Model;
  flow(rule: Rule, variables: Variables): Flow;
  /** With `this` and `old` bound to these records, and `me` to the actor. */
  about(records: Records): Variables;
  written(entity: Entity, field: Field, records: Records, label: Label): void;
  created(entity: Entity, label: Label): void;
}

/**
 * Labels all that effects could write, whether or not they did: that a condition on hidden data was false must
 * show no more than that it was true. `control` is the label of what decides whether they run (an implicit flow).
 */
export class EffectFlows {
  readonly #ledger: Ledger;
  /** For whom each list has been followed, since effects may set one another off in a cycle. */
  readonly #followed = new Map<readonly Effect[], Set<string>>();

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  run(effects: readonly Effect[], records: Records, control: Label): void {
    const followed = this.#followed.get(effects) ?? new Set();
    this.#followed.set(effects, followed);
    const key = `${control} ${typeof records === "string" ? records : records.map(({ id }) => id)}`;
    if (followed.has(key)) return;
    followed.add(key);
    this.#body(effects, this.#ledger.about(records), control);
  }

  /** Any of these rows may be taken on the records. Which one is, and whether, depends on all their Whens. */
  take(
    entity: Entity,
    rows: readonly { action: Action; row: Transition }[],
    records: Records,
    outer: Label,
  ): void {
    const ledger = this.#ledger;
    const variables = ledger.about(records);
    const state = fieldOf(entity, "state");
    const conditions = [
      fieldRule(thisRecord(entity.name), state),
      ...rows.flatMap(({ row }) => row.when ?? []),
    ];
    const control = conditions.reduce((label, rule) => label | ledger.flow(rule, variables).label, outer);
    for (const { action, row } of rows) {
      if (row.to !== null) ledger.written(entity, state, records, control);
      for (const field of entity.fields.values())
        if (field.sequence?.at === action.name) ledger.written(entity, field, records, control | HIDDEN);
      this.run(row.does, records, control);
    }
  }

  /** Like the making of a record, it changes which records there are. */
  #delete(entity: Entity, label: Label): void {
    const ledger = this.#ledger;
    ledger.created(entity, label);
    if (entity.parent) {
      const holder = entityOf(ledger.model, entity.parent.entity);
      ledger.written(holder, fieldOf(holder, entity.parent.list), "any", label);
    }
    for (const { type } of entity.fields.values())
      if (type.kind === "parts") this.#delete(entityOf(ledger.model, type.entity), label);
  }

  #body(effects: readonly Effect[], start: Variables, control: Label): void {
    const ledger = this.#ledger;
    let variables = start;
    const flow = (rule: Rule): Flow => ledger.flow(rule, variables);
    for (const effect of effects) {
      switch (effect.kind) {
        case "assign": {
          const entity = entityOf(ledger.model, effect.entity);
          const { label, records } = flow(effect.record);
          ledger.written(
            entity,
            fieldOf(entity, effect.field),
            records,
            control | label | flow(effect.value).label,
          );
          break;
        }
        case "create": {
          const entity = entityOf(ledger.model, effect.entity);
          ledger.created(entity, control);
          for (const { field, value } of effect.values) {
            const { label, records } = flow(value);
            ledger.written(entity, fieldOf(entity, field), "others", control | label);
            if (field !== entity.parent?.field) continue;
            const holder = entityOf(ledger.model, entity.parent.entity);
            ledger.written(holder, fieldOf(holder, entity.parent.list), records, control | label);
          }
          this.run(entity.onCreate, "others", control);
          if (effect.as) variables = new Map(variables).set(effect.as, { label: CLEAN, records: "others" });
          break;
        }
        case "delete":
          this.#delete(entityOf(ledger.model, effect.entity), control | flow(effect.record).label);
          break;
        case "take": {
          const entity = entityOf(ledger.model, effect.entity);
          const { label, records } = flow(effect.record);
          const rows = actionRowsOf(entity).filter(({ action }) => action.name === effect.action);
          this.take(entity, rows, records, control | label);
          break;
        }
        case "for": {
          const items = flow(effect.list);
          this.#body(effect.body, new Map(variables).set(effect.variable, items), control | items.label);
          break;
        }
        case "if":
          this.#body(effect.body, variables, control | flow(effect.condition).label);
          break;
        case "let":
          variables = new Map(variables).set(effect.variable, flow(effect.value));
          break;
        case "do": {
          const record = flow(effect.record);
          const past = { ...(ledger.about(record.records).get("old") as Flow), label: record.label };
          const inner = new Map(variables).set(effect.variable, record).set(effect.past, past);
          this.#body(effect.body, inner, control | record.label);
          break;
        }
        case "call":
          break;
        default:
          effect satisfies never;
      }
    }
  }
}
