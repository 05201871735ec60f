import { Access } from "../../policy/access.ts";
import { standingOf } from "../../policy/permits.ts";
import { isFalse, isTrue, isVariable } from "../../rules/build.ts";
import type { RuleOf } from "../../rules/tree.ts";
import { freeVariables, nodesOf } from "../../rules/walk.ts";
import { entityOf, fieldOf } from "../../spec/lookup.ts";
import type { Entity, Field, Model } from "../../spec/model.ts";
import type { Term } from "../smt/terms.ts";
import { hasOnlyRole, mayRead } from "../symbolic/policy.ts";
import { standingFacts } from "../symbolic/standing.ts";
import { holds, symOf } from "../symbolic/translate.ts";
import { isOffered, rowsOf } from "../symbolic/writers.ts";
import { listed } from "../words.ts";
import type { Inquiry, Sample } from "./inquiry.ts";

function accessOf(model: Model, role: string): Access {
  return new Access(model, standingOf(model, role === "Anyone" ? null : [role]));
}

/** A formula sees all data, so it can show a role what the role may not read. */
export function examineFormulas(inquiry: Inquiry): void {
  const { model } = inquiry.any.universe;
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
        const hidden = sources.find((source) => isHidden(inquiry, access, role, entity, field, source));
        if (!hidden) continue;
        const holder = entityOf(model, hidden.entity);
        const label = `${fieldOf(holder, hidden.field).label} of ${holder.label}`;
        exposed.set(label, [...(exposed.get(label) ?? []), role]);
      }
      for (const [label, roles] of exposed) {
        const who = roles.includes("Anyone") || roles.includes("Member") ? roles.slice(0, 1) : roles;
        const message = `${field.label} is made from ${label}, and so can show ${listed(who)} something of data that they may not read.`;
        inquiry.report(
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
  inquiry: Inquiry,
  access: Access,
  role: string,
  entity: Entity,
  formula: Field,
  source: RuleOf<"field">,
): boolean {
  const { terms, model } = inquiry.any.universe;
  const holder = entityOf(model, source.entity);
  const read = fieldOf(holder, source.field);
  const readable = access.readsField(holder, read);
  if (isFalse(readable) || isTrue(readable)) return isFalse(readable);
  if (isVariable(source.of, "this") && isTrue(access.readsFieldOfReadable(holder, read))) return false;
  // Of the items of a list, only what is hidden in every one of them is reported.
  if (![...freeVariables(source.of)].every((name) => name === "this")) return false;
  const { id, view, given } = inquiry.sample(entity);
  const record = symOf(view, source.of);
  const shows = terms.and(
    given,
    hasOnlyRole(view, role),
    standingFacts(view, entity, id),
    mayRead(view, entity, id, formula),
  );
  return inquiry.isPossible(
    terms.and(shows, terms.not(record.none), terms.not(mayRead(view, holder, record.value, read))),
  );
}

/** Says what needs no sign-in. It may well be meant, so it is a note. */
export function examinePublicReach(inquiry: Inquiry): void {
  const { model } = inquiry.any.universe;
  const isOpen = (goal: (sample: Sample) => Term, entity: Entity): boolean => {
    const sample = inquiry.sample(entity);
    return !inquiry.isImpossible(
      sample.view.universe.terms.and(sample.given, sample.view.actor.none, goal(sample)),
    );
  };
  for (const grant of model.grants.filter(({ roles }) => roles.includes("Anyone"))) {
    const entity = entityOf(model, grant.entity);
    if (
      !isOpen(
        ({ view }) => view.universe.terms.and(holds(view, entity.within), holds(view, grant.where)),
        entity,
      )
    )
      continue;
    const fields = [...grant.fields]
      .filter((path) => !path.includes("."))
      .map((name) => fieldOf(entity, name).label);
    const which = `${grant.where || entity.within ? "some" : "any"} ${entity.plural}${fields.length > 0 ? `: ${listed(fields)}` : ""}`;
    inquiry.report(
      "public",
      grant,
      `Anyone, without signing in, can ${grant.can} ${which}.`,
      "If only users should, grant it to Member.",
    );
  }
  for (const entity of model.entities.values()) {
    for (const { action, row } of rowsOf(entity)) {
      if (
        row.by.kind !== "roles" ||
        !row.by.roles.includes("Anyone") ||
        !isOpen(({ view }) => isOffered(view, entity, action, row), entity)
      )
        continue;
      inquiry.report(
        "public",
        row,
        `Anyone, without signing in, can take ${action.label} on ${entity.plural}.`,
        "If only users should, write Member under By.",
      );
    }
  }
}
