import { entityOf, fieldOf } from "../../../../language/model/lookup.ts";
import type { Entity, Field, Model } from "../../../../language/model/model.ts";
import type { Rule } from "../../../../language/rules/tree.ts";
import { childrenOf } from "../../../../language/rules/walk.ts";
import { type Flow, flowOf, joined, type Label, PROBE, type Records, type Variables } from "./labels.ts";

/** The labels of the data that rules read. */
export interface Sources {
  readonly model: Model;
  fieldInAll(entity: Entity, field: Field, records: Records): Flow;
  table(entity: Entity): Label;
}

/** Joins the labels of all that the rule could read, in both branches of an `if` too. */
export function flowOfRule(sources: Sources, rule: Rule, variables: Variables): Flow {
  const found = flowOfNode(sources, rule, variables);
  const { kind } = rule.type.kind === "list" ? rule.type.item : rule.type;
  return kind === "record" ? found : { label: found.label, records: [] };
}

function flowOfNode(sources: Sources, rule: Rule, variables: Variables): Flow {
  const flow = (child: Rule, bound = variables): Flow => flowOfRule(sources, child, bound);
  switch (rule.kind) {
    case "variable":
      return variables.get(rule.name) ?? flowOf(PROBE, "any");
    case "field": {
      const entity = entityOf(sources.model, rule.entity);
      const field = fieldOf(entity, rule.field);
      const { label, records } = flow(rule.of);
      return joined([{ label, records: [] }, sources.fieldInAll(entity, field, records)]);
    }
    case "all":
      return flowOf(sources.table(entityOf(sources.model, rule.entity)), "any");
    case "filter":
    case "map":
    case "sort":
    case "some":
    case "every": {
      const items = flow(rule.list);
      const body = flow(rule.body, new Map(variables).set(rule.variable, items));
      const keepsItems = rule.kind === "filter" || rule.kind === "sort";
      return flowOf(items.label | body.label, keepsItems ? items.records : body.records);
    }
    case "ancestors": {
      const start = flow(rule.record);
      const linkOf = (holder: Flow): Flow => flow(rule.body, new Map(variables).set(rule.variable, holder));
      return joined([linkOf(start), linkOf(flowOf(start.label, "any"))]);
    }
    case "about": {
      const record = flow(rule.record);
      const body = flow(rule.body, new Map(variables).set("this", record));
      return flowOf(record.label | body.label, body.records);
    }
    // No write that a person begins evaluates these.
    case "env":
    case "readable":
    case "json-get":
    case "json-as":
      return flowOf(PROBE, "any");
    case "literal":
    case "list":
    case "context":
    case "index":
    case "item-at":
    case "reverse":
    case "distinct":
    case "concatenate":
    case "range":
    case "aggregate":
    case "equal":
    case "member":
    case "compare":
    case "and":
    case "or":
    case "not":
    case "if":
    case "apply":
    case "document":
      return joined(childrenOf(rule).map((child) => flow(child)));
  }
}
