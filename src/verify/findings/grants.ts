import { entityOf } from "../../language/model/lookup.ts";
import type { Entity, Grant } from "../../language/model/model.ts";
import { triggersOf } from "../../language/model/triggers.ts";
import { Induction } from "../proof/invariants.ts";
import { type Place, placesIn } from "../proof/places.ts";
import type { Term } from "../smt/terms.ts";
import { writableFields } from "../symbolic/input.ts";
import { hasAnyRole } from "../symbolic/policy.ts";
import { holdsLink } from "../symbolic/private-links.ts";
import { holds } from "../symbolic/translate.ts";
import { isPossibleStep } from "../symbolic/triggers.ts";
import { about, type View } from "../symbolic/view.ts";
import { listed, withArticle } from "../words.ts";
import type { FindingCollector } from "./collector.ts";

/** A create that takes more terms than this is not looked into. */
const MAX_TERMS = 50_000;

/** Warns of each grant that lets nobody do anything. */
export function examineGrants(collector: FindingCollector): void {
  const { terms, model } = collector.any.context;
  function warn(grant: Grant, reason: string, suggestion: string): void {
    const { label } = entityOf(model, grant.entity);
    const message = `${listed(grant.roles)} can never ${grant.can} ${withArticle(label)} by this grant: ${reason}.`;
    collector.report("dead-grant", grant, message, suggestion);
  }

  const empty = collector.impossible(
    model.grants.filter(({ where }) => where),
    (grant) => {
      const { view, given } = collector.sample(entityOf(model, grant.entity));
      return terms.and(given, applies(view, grant));
    },
  );
  // One row can make several grants.
  for (const grant of new Map(empty.toReversed().map((each) => [each.line, each])).values())
    warn(grant, "its Where can never be true", "Mend the Where, or remove the row.");

  for (const grant of model.grants.filter((each) => each.can === "create" && !empty.includes(each))) {
    const entity = entityOf(model, grant.entity);
    if (terms.withinBudget(MAX_TERMS, () => canCreate(collector, entity, grant)) ?? true) continue;
    const labels = writableFields(entity)
      .filter((field) => field.required === true && !field.default && !grant.fields.has(field.name))
      .map(({ label }) => label);
    if (labels.length === 0)
      warn(grant, "every such write is refused", "Check its Where and Fields against the validations.");
    else {
      const reason = `it does not let them fill in ${listed(labels)}, which ${labels.length > 1 ? "are" : "is"} required`;
      warn(
        grant,
        reason,
        `Name what is missing under Fields ("all, ${labels.join(", ")}"), or give it a Default.`,
      );
    }
  }
}

function applies(view: View, { entity, roles, where, can }: Grant): Term {
  const { terms, model } = view.context;
  const isByLink = holdsLink(view, ({ kind }) => can === "read" && kind.entity === entity);
  const isWithin = terms.or(isByLink, holds(view, entityOf(model, entity).within));
  return terms.and(hasAnyRole(view, roles), isWithin, holds(view, where));
}

/** Grants add up, so its holder may also give the fields of any other that they could have. */
function canCreate({ any, solver }: FindingCollector, entity: Entity, grant: Grant): boolean {
  const { model } = any.context;
  const trigger = triggersOf(model).find((each) => each.kind === "create" && each.entity === entity);
  if (!trigger || !isPossibleStep(model, trigger)) return true;
  const block = any.blockOf(trigger);
  const { draft, origin } = block.write;
  const goal = applies(about(draft?.view ?? origin, entity.name, block.id), grant);
  return (
    new Induction(any, solver, { depth: 1 }).ask(goal, placesIn(block)[0] as Place).kind !== "impossible"
  );
}
