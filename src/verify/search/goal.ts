import type { SpecPromise } from "../../language/model/model.ts";
import { FALSE, type Term } from "../smt/terms.ts";
import { endingOf } from "../symbolic/checks.ts";
import { type Disclosure, disclosuresAtRest } from "../symbolic/disclosures.ts";
import { Influence, type Taint } from "../symbolic/influence.ts";
import { canBeActor } from "../symbolic/policy.ts";
import { holdSameLink } from "../symbolic/private-links.ts";
import { isActorHidden, isCopy, sourceOf, versionsRaised, withCopies } from "../symbolic/secrets.ts";
import { isByPerson } from "../symbolic/triggers.ts";
import { meets, violation, violationBy } from "../symbolic/violations.ts";
import type { Flow } from "../symbolic/write.ts";
import { disclosuresByEffects, disclosuresByWrite } from "../symbolic/write-disclosures.ts";
import type { Unrolling } from "./unrolling.ts";

/** That the steps which are taken break the promise: each way in which they might, the plainest first. */
export function goalsOf(unrolling: Unrolling, promise: SpecPromise): Term[] {
  const { steps, writes, end } = unrolling;
  const { terms } = end.context;
  const slots = end.context.slotsOf(promise.entity);
  switch (promise.never.kind) {
    case "exist":
      return [terms.or(...slots.map((slot) => violation(end, promise, slot)))];
    case "read": {
      const ways = slots.map((slot) => disclosuresOf(unrolling, promise, slot));
      return (["values", "verdicts"] as const).map((kind) => terms.or(...ways.map((each) => each[kind])));
    }
    case "action":
      return [
        terms.or(
          ...writes.flatMap(({ isTaken, write }) =>
            write.actionsTaken.map((each) => terms.and(isTaken, violationBy(each, promise))),
          ),
        ),
      ];
    case "create":
    case "update":
    case "delete":
      return [
        terms.or(
          ...steps.flatMap(({ isTaken, view }) =>
            slots.map((slot) => terms.and(isTaken, violation(view, promise, slot))),
          ),
        ),
      ];
  }
}

/** That the reader is shown a value or a verdict that hangs on the subject's secret: at the end, or in a write of their own. */
function disclosuresOf(
  { writes, end }: Unrolling,
  promise: SpecPromise,
  subject: Term,
): { values: Term; verdicts: Term } {
  const { context } = end;
  const { terms } = context;
  // By column: each write so far that may have put a copy there, and the record.
  const copies = new Map<string, { isCopied: Term; id: Term }[]>();
  const copied: Taint = {
    keys: copies,
    inCell: ({ key }, record) =>
      terms.or(
        ...(copies.get(key) ?? []).map(({ isCopied, id }) => terms.and(isCopied, terms.equal(id, record))),
      ),
  };
  function note({ columns, id }: Pick<Flow, "columns" | "id">, isCopied: Term): void {
    for (const { key } of columns) copies.set(key, [...(copies.get(key) ?? []), { isCopied, id }]);
  }
  const ways: Term[] = [];
  for (const { trigger, request, isTaken, write, view } of writes) {
    const source = sourceOf(promise, subject, view);
    const taint = withCopies(context, source, copied);
    const influence = new Influence(context, {
      ...taint,
      actor: isActorHidden(context, source, write.flows),
    });
    for (const flow of write.flows) {
      // A number counts the earlier ones with its prefix.
      const earlier = flow.source?.field.sequence
        ? flow.columns.flatMap(({ key }) => copies.get(key) ?? [])
        : [];
      const isCounted = terms.and(flow.guard, terms.or(...earlier.map(({ isCopied }) => isCopied)));
      const isCopied = terms.and(isTaken, terms.or(isCopy(context, influence, flow), isCounted));
      if (isCopied === FALSE) continue;
      note(flow, isCopied);
      for (const each of flow.isUnseen ? [] : versionsRaised(view, copied, flow))
        note(each, terms.and(isCopied, each.isRaised));
    }
    const isBarred = terms.and(
      isTaken,
      context.same(view.actor, end.actor),
      holdSameLink(view, end),
      meets(write.origin, promise, subject),
    );
    if (!isByPerson(trigger) || isBarred === FALSE) continue;
    // The write succeeds, and is replayed with other secrets to see whether it is refused then.
    const own = new Influence(context, taint);
    const step = { trigger, id: request.id };
    const ending = endingOf([write], { entity: trigger.entity, id: request.id }, false);
    const refusals = [...disclosuresByEffects(write, own), ...disclosuresByWrite(write, step, own, ending)];
    ways.push(terms.and(isBarred, terms.or(...refusals.flatMap(({ isAtStake }) => isAtStake ?? []))));
  }
  const shown = disclosuresAtRest(
    end,
    new Influence(context, withCopies(context, sourceOf(promise, subject, end), copied)),
  );
  const isBarred = terms.and(meets(end, promise, subject), canBeActor(end));
  const isAnyOf = (some: readonly Disclosure[]): Term =>
    terms.and(isBarred, terms.or(...some.map(({ isAffected }) => isAffected)));
  return {
    values: isAnyOf(shown.filter(({ isAtStake }) => !isAtStake)),
    verdicts: terms.or(isAnyOf(shown.filter(({ isAtStake }) => isAtStake)), ...ways),
  };
}
