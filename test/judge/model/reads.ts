import { entityOf, fieldOf } from "../../../src/language/model/lookup.ts";
import type { ListWalk, Rule, RuleOf } from "../../../src/language/rules/tree.ts";
import { childrenOf, nodesOf } from "../../../src/language/rules/walk.ts";
import { type Cell, type Data, type Handle, recordsIn, type Variables } from "./data.ts";
import { Undetermined } from "./outcome.ts";
import { printed } from "./values.ts";
import { storedText } from "./write.ts";

// Most rules are simply asked of every record. A few can be false with nobody at fault, as `due >= today()`
// can, and for those it matters whether the write changed what they read.

/** `surely` is what the docs promise to count, and `perhaps` what they allow to. */
type Bound = "surely" | "perhaps";

/** Whether stored data that the rule reads for this record differs between two moments. It may have been otherwise `between` them. */
export function readsChanged(
  rule: Rule,
  id: string,
  from: Data,
  to: Data,
  between: readonly Data[] = [],
): boolean {
  if (readings(rule, id, from, "surely") !== readings(rule, id, to, "surely")) return true;
  const then = readings(rule, id, from, "perhaps");
  if ([to, ...between].every((data) => readings(rule, id, data, "perhaps") === then)) return false;
  throw new Undetermined("a rule may or may not be asked again");
}

/** The fields that the rule may read for this record, other than formulas. The walk aims its edits at them. */
export function cellsRead(rule: Rule, id: string, data: Data): Cell[] {
  const cells: Cell[] = [];
  readings(rule, id, data, "perhaps", cells);
  return cells;
}

function readings(rule: Rule, id: string, data: Data, bound: Bound, cells?: Cell[]): string {
  const seen = new Set<string>();

  /** Notes what the node reads, and gives the records that its value can be. */
  function visit(node: Rule, variables: Variables): Handle[] {
    switch (node.kind) {
      case "variable":
        return node.name === "me" ? [] : recordsIn(variables[node.name] ?? null);
      case "field": {
        const holders = visit(node.of, variables);
        const field = fieldOf(entityOf(data.spec, node.entity), node.field);
        // A rule that reads a whole entity through a formula is not narrowed by an empty reference on the way.
        if (field.formula && bound === "perhaps" && holders.length === 0) visit(field.formula.rule, {});
        return holders.flatMap((holder) => visitField(holder, node.field));
      }
      case "all":
        return noted(node.entity, data.all(node.entity));
      case "filter":
      case "map":
      case "sort":
      case "some":
      case "every": {
        const items = itemsOf(node, variables);
        const bodies = items.flatMap((item) => visit(node.body, { ...variables, [node.variable]: item }));
        if (items.length === 0) bodies.push(...visit(node.body, variables));
        return node.kind === "filter" || node.kind === "sort" ? items : bodies;
      }
      case "index":
        return visitInOrder(node.list, variables);
      case "item-at":
        visit(node.position, variables);
        return visitInOrder(node.list, variables);
      case "ancestors": {
        const starts = visit(node.record, variables);
        if (starts.length === 0) visit(node.body, variables);
        const met = new Map(starts.map((each) => [each.id, each]));
        const above: Handle[] = [];
        for (const record of met.values()) {
          for (const next of visit(node.body, { ...variables, [node.variable]: record })) {
            above.push(next);
            if (!met.has(next.id)) met.set(next.id, next);
          }
        }
        return above;
      }
      case "about":
      case "readable":
        throw new Error(`Only grants hold "${node.kind}"`);
      case "literal":
      case "env":
      case "list":
      case "context":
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
      case "json-get":
      case "reverse":
      case "distinct":
      case "concatenate":
      case "range":
      case "json-as": {
        // The order of what is joined is that of the records that it comes from.
        if (node.kind === "apply" && node.operation === "join")
          for (const inner of nodesOf(node)) if (inner.kind === "map") visitInOrder(inner.list, variables);
        const records = childrenOf(node).flatMap((child) => visit(child, variables));
        const { kind } = node.type.kind === "list" ? node.type.item : node.type;
        return kind === "record" ? records : [];
      }
    }
  }

  function visitInOrder(list: Rule, variables: Variables): Handle[] {
    const items = visit(list, variables);
    seen.add(printed(items));
    // Any change to a part counts as one to the order of its list.
    if (bound === "perhaps")
      for (const item of items) if (data.rows.has(item.id)) seen.add(storedText(data, item.id));
    return items;
  }

  function itemsOf(node: RuleOf<ListWalk>, variables: Variables): Handle[] {
    if (node.list.kind !== "all" || node.kind === "map" || node.kind === "sort" || bound === "perhaps")
      return visit(node.list, variables);
    const decisive = node.kind !== "every";
    const kept = data
      .all(node.list.entity)
      .filter((item) => data.evaluate(node.body, { ...variables, [node.variable]: item }) === decisive);
    return noted(node.list.entity, kept);
  }

  function visitField(holder: Handle, name: string): Handle[] {
    if (!data.rows.has(holder.id)) return [];
    const field = fieldOf(data.row(holder.id).entity, name);
    const { formula, type } = field;
    if (formula?.frozenWhen) {
      // Freezing changes no value, so it need not count.
      visit(formula.frozenWhen, { this: holder });
      if (bound === "perhaps") visit(formula.rule, { this: holder });
    } else if (formula) return visit(formula.rule, { this: holder });
    const value = data.get(holder.id, name);
    cells?.push({ id: holder.id, field });
    if (type.kind === "parts" || type.kind === "referrers")
      return noted(`${holder.id}.${name}`, recordsIn(value));
    seen.add(`${holder.id}.${name} = ${printed(value)}`);
    return recordsIn(value);
  }

  function noted(list: string, items: Handle[]): Handle[] {
    for (const { id: item } of items) seen.add(`${list} has ${item}`);
    return items;
  }

  const self = data.handle(id);
  visit(rule, { this: self, old: self });
  return [...seen].sort().join("\n");
}
