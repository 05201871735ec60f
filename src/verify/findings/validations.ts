import type { Entity, Validation } from "../../language/model/model.ts";
import type { Term } from "../smt/terms.ts";
import { Heap } from "../symbolic/heap.ts";
import { holds } from "../symbolic/translate.ts";
import { listed } from "../words.ts";
import type { FindingCollector } from "./collector.ts";

/** Null passes any validation, so rules contradict each other when no filled-in record meets them all. */
export function examineValidations(collector: FindingCollector, entity: Entity): void {
  const { terms } = collector.any.context;
  const validations = entity.validations.filter(({ implied }) => !implied);
  const occasions = [...new Set(["", ...validations.flatMap(({ on }) => on)])];
  const sets = occasions.map((occasion) =>
    validations.filter(({ on }) => on.length === 0 || on.includes(occasion)),
  );
  function allHold(set: readonly Validation[]): Term {
    const { view } = collector.sample(entity);
    // Here `old` is another record, since a write may change anything.
    const old = {
      ...collector.any.context.unknown(terms.uniqueKey(), { kind: "record", entity: entity.name }),
      heap: Heap.of(view.context),
    };
    const checked = { ...view, variables: new Map(view.variables).set("old", old) };
    return terms.and(...set.map(({ rule }) => holds(checked, rule)));
  }
  const reported = new Set<Validation>();
  for (const set of collector.impossible(
    sets.filter((each) => each.length > 0),
    allHold,
  )) {
    const core = set.reduce((kept, each) => {
      const rest = kept.filter((other) => other !== each);
      return rest.length > 0 && collector.isImpossible(allHold(rest)) ? rest : kept;
    }, set);
    const last = core.at(-1) as Validation;
    if (reported.has(last)) continue;
    reported.add(last);
    const others = core.slice(0, -1).map(({ line }) => String(line));
    const message =
      others.length === 0
        ? "This validation can never be true."
        : `This validation contradicts the one${others.length > 1 ? "s on lines" : " on line"} ${listed(others)}: they cannot be true together.`;
    collector.report(
      "contradiction",
      last,
      message,
      `No ${entity.label} can be stored with those fields filled in. Loosen or remove a rule.`,
    );
  }
}
