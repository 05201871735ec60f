import { actionRowsOf } from "../../language/model/inventory.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Entity, Field, Model } from "../../language/model/model.ts";
import { isFalse, isTrue, isVariable } from "../../language/rules/build.ts";
import type { RuleOf } from "../../language/rules/tree.ts";
import { freeVariables, nodesOf } from "../../language/rules/walk.ts";
import { Access } from "../../runtime/policy/access.ts";
import { effectiveRolesOf } from "../../runtime/policy/permits.ts";
import type { Term } from "../smt/terms.ts";
import { alwaysEnforced } from "../symbolic/checks.ts";
import { hasOnlyRole, mayRead } from "../symbolic/policy.ts";
import { holds, symOf } from "../symbolic/translate.ts";
import { isOffered } from "../symbolic/triggers.ts";
import { listed } from "../words.ts";
import type { FindingCollector, Sample } from "./collector.ts";

function accessOf(model: Model, role: string): Access {
  return new Access(model, effectiveRolesOf(model, role === "Anyone" ? null : [role]));
}

/** A formula sees all data, so it can show a role what the role may not read. */
export function examineFormulas(collector: FindingCollector): void {
  const { model } = collector.any.context;
  const accesses = ["Anyone", "Member", ...model.roles.map(({ label }) => label)].map((role) => ({
    role,
    access: accessOf(model, role),
  }));
  for (const entity of model.entities.values()) {
    for (const field of entity.fields.values()) {
      const sources = (field.formula ? nodesOf(field.formula.rule) : []).filter(
        (node) => node.kind === "field",
      ) as RuleOf<"field">[];
      const exposed = new Map<string, string[]>();
      for (const { role, access } of sources.length > 0 ? accesses : []) {
        if (isFalse(access.readsField(entity, field))) continue;
        const hidden = sources.find((source) => isHidden(collector, access, role, entity, field, source));
        if (!hidden) continue;
        const holder = entityOf(model, hidden.entity);
        const label = `${fieldOf(holder, hidden.field).label} of ${holder.label}`;
        exposed.set(label, [...(exposed.get(label) ?? []), role]);
      }
      for (const [label, roles] of exposed) {
        const who = roles.includes("Anyone") || roles.includes("Member") ? roles.slice(0, 1) : roles;
        const message = `${field.label} is made from ${label}, and so can show ${listed(who)} something of data that they may not read.`;
        collector.report(
          "exposed-by-formula",
          field,
          message,
          `If that is not meant, leave ${field.label} out of their read grant.`,
        );
      }
    }
  }
}

function isHidden(
  collector: FindingCollector,
  access: Access,
  role: string,
  entity: Entity,
  formula: Field,
  source: RuleOf<"field">,
): boolean {
  const { terms, model } = collector.any.context;
  const holder = entityOf(model, source.entity);
  const read = fieldOf(holder, source.field);
  const readable = access.readsField(holder, read);
  if (isFalse(readable) || isTrue(readable)) return isFalse(readable);
  if (isVariable(source.of, "this") && isTrue(access.readsFieldOfReadable(holder, read))) return false;
  // Of the items of a list, only what is hidden in every one of them is reported.
  if (![...freeVariables(source.of)].every((name) => name === "this")) return false;
  const { id, view, given } = collector.sample(entity);
  const record = symOf(view, source.of);
  const shows = terms.and(
    given,
    hasOnlyRole(view, role),
    alwaysEnforced(view, entity, id),
    mayRead(view, entity, id, formula),
  );
  return collector.isPossible(
    terms.and(shows, terms.not(record.none), terms.not(mayRead(view, holder, record.value, read))),
  );
}

/** Says what needs no sign-in. It may well be meant, so it is a note. */
export function examinePublicReach(collector: FindingCollector): void {
  const { model } = collector.any.context;
  const isOpen = (goal: (sample: Sample) => Term, entity: Entity): boolean => {
    const sample = collector.sample(entity);
    return !collector.isImpossible(
      sample.view.context.terms.and(sample.given, hasOnlyRole(sample.view, "Anyone"), goal(sample)),
    );
  };
  for (const grant of model.grants.filter(({ roles }) => roles.includes("Anyone"))) {
    const entity = entityOf(model, grant.entity);
    if (
      !isOpen(
        ({ view }) => view.context.terms.and(holds(view, entity.within), holds(view, grant.where)),
        entity,
      )
    )
      continue;
    const fields = [...grant.fields]
      .filter((path) => !path.includes("."))
      .map((name) => fieldOf(entity, name).label);
    const which = `${grant.where || entity.within ? "some" : "any"} ${entity.plural}${fields.length > 0 ? `: ${listed(fields)}` : ""}`;
    collector.report(
      "public",
      grant,
      `Anyone, without signing in, can ${grant.can} ${which}.`,
      "If only users should, grant it to Member.",
    );
  }
  for (const entity of model.entities.values()) {
    for (const { action, row } of actionRowsOf(entity)) {
      if (
        row.by.kind !== "roles" ||
        !row.by.roles.includes("Anyone") ||
        !isOpen(({ view }) => isOffered(view, entity, action, row), entity)
      )
        continue;
      collector.report(
        "public",
        row,
        `Anyone, without signing in, can take ${action.label} on ${entity.plural}.`,
        "If only users should, write Member under By.",
      );
    }
  }
}
