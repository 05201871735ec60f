import { isToOne } from "../../common/field-types/index.ts";
import { memoized } from "../../common/values/cache.ts";
import { attributionsOf } from "../../language/model/attribution.ts";
import { rulesOfAddress } from "../../language/model/flows.ts";
import { actionRowsOf, type RulePlace, rulesOf, rulesOfSequence } from "../../language/model/inventory.ts";
import { entityOf, fieldOf, rootOf } from "../../language/model/lookup.ts";
import type { Entity, Field, Model, SpecPromise } from "../../language/model/model.ts";
import { readsOf } from "../../language/model/reads.ts";
import { anyOf, not, same, thisRecord, variable } from "../../language/rules/build.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { recordType } from "../../language/rules/types.ts";
import type { Answer } from "../smt/solver.ts";
import { FALSE, type Term } from "../smt/terms.ts";
import { known } from "../symbolic/context.ts";
import {
  type Column,
  existsColumn,
  Heap,
  queuedColumn,
  statusColumn,
  valueColumn,
} from "../symbolic/heap.ts";
import { Influence, type Taint } from "../symbolic/influence.ts";
import { statesAfter } from "../symbolic/loops.ts";
import { columnsUpdating, queueOf } from "../symbolic/occasions.ts";
import { permitsFor } from "../symbolic/policy.ts";
import { isCopy, secretsOf, sourceOf, storesLink, versionsRaised, withCopies } from "../symbolic/secrets.ts";
import { ruleOfRow } from "../symbolic/transition-rows.ts";
import { holds } from "../symbolic/translate.ts";
import { isByPerson } from "../symbolic/triggers.ts";
import { about, binding, type View, viewOf } from "../symbolic/view.ts";
import { columnsOf, type Flow } from "../symbolic/write.ts";
import type { Block } from "./blocks.ts";
import { stateIs } from "./candidates.ts";
import { creatorsStored, isActorSecret } from "./hidden-actors.ts";
import type { Induction } from "./invariants.ts";
import { areAlike, pathsFrom } from "./linked-candidates.ts";
import { backTo, isReached, type Place, placesIn, writeAt } from "./places.ts";
import { blocksAtRisk, disclosuresIn, isReadersOwn } from "./refusals.ts";

// Where a secret can have been copied to: by an effect, a Default, a sequence's prefix, a value that is frozen or kept
// in history, or by deciding what is stored. For each column, the records are described by their ties to the subject,
// such as `this.company = subject.company`. Ties go by references that never change, so they hold for ever.

const SUBJECT = "subject";

/** The places of the rules that can decide what is stored. */
const STORING: readonly RulePlace[] = ["effect", "Default", "sequence", "When", "After", "receiver", "call"];

/** Whether nothing can change the reference once its record has been made. */
export function isFixed(model: Model, entity: Entity, field: Field): boolean {
  const { root, prefix } = rootOf(model, entity);
  return (
    !field.managed &&
    !field.forgotten &&
    !permitsFor(model, root, "update").some(({ fields }) => fields.has(prefix + field.name))
  );
}

/** One place where something is stored, and whether it hangs on a secret there. */
interface Copy extends Pick<Flow, "entity" | "id" | "columns"> {
  readonly final: View;
  readonly isCopied: Term;
}

/** The least fixed point of the copying, found as Houdini finds invariants: each tie is kept until a copy breaks it. */
export class Copies {
  readonly #induction: Induction;
  readonly #promise: SpecPromise;
  readonly #subject: Term;
  /** By column. A record can hold a copy only if it has all of the ties. */
  readonly #regions = new Map<string, { readonly entity: Entity; readonly ties: readonly Rule[] }>();
  #changes = 0;

  constructor(induction: Induction, promise: SpecPromise, subject: Term) {
    this.#induction = induction;
    this.#promise = promise;
    this.#subject = subject;
  }

  /** Those that can hold a copy. */
  get entities(): Entity[] {
    return [...this.#regions.values()].map(({ entity }) => entity);
  }

  /** `final` is where the references of the ties have been set, even those of a record that is yet to be made. */
  taintAt(final: View): Taint {
    return withCopies(final.context, sourceOf(this.#promise, this.#subject, final), this.#copiesAt(final));
  }

  #copiesAt(final: View): Taint {
    const { terms } = final.context;
    return {
      keys: this.#regions,
      inCell: (column, id, _view, link) => {
        const isIt = (each: Term): Term => terms.equal(each, id);
        const heap = link ? final.heap.changing(link.column, isIt, () => known(link.target)) : final.heap;
        const ties = this.#regions.get(column.key)?.ties ?? [];
        return terms.and(...this.#tiesAt({ ...final, heap }, column.entity, id, ties));
      },
    };
  }

  /** Those that may store something that hangs on a secret. */
  get blocks(): Block[] {
    const { any } = this.#induction;
    const { model } = any.context;
    const influence = new Influence(any.context, this.taintAt(any.origin));
    const rows = [...model.entities.values()].flatMap((entity) =>
      actionRowsOf(entity).map(({ row }) => ({ entity: entity.name, rule: ruleOfRow(entity, row) })),
    );
    const rules = [...rulesOf(model).filter(({ place }) => STORING.includes(place)), ...rows];
    const names = rules
      .filter(({ rule }) => influence.isRead(rule))
      .flatMap(({ entity }) => entity ?? [...model.entities.keys()]);
    const named = new Set(attributionsOf(model).flatMap(({ fields }) => fields.map(({ field }) => field)));
    const holdsActors = secretsOf(model, this.#promise).filter(
      ({ field }) => field && (field.managed || field.forgotten || field.default || named.has(field)),
    );
    const { keys } = this.taintAt(any.origin);
    const isUpdated = (entity: Entity): boolean =>
      columnsUpdating(any.context, entity).some(({ key }) => keys.has(key));
    for (const entity of model.entities.values())
      if (entity.onUpdate.length > 0 && isUpdated(entity)) names.push(entity.name);
    for (const call of model.calls.values()) {
      const { entity, column } = queueOf(model, call);
      const isOnTainted =
        call.on.length > 0 && (keys.has(existsColumn(entity.name).key) || isUpdated(entity));
      const isMisdirected = rulesOfAddress(model, call).some((rule) => influence.isRead(rule));
      if (keys.has(column.key) || isOnTainted || isMisdirected)
        names.push(...(call.entity === null ? model.entities.keys() : [call.entity]));
    }
    return any.blocksWriting(new Set([...names, ...holdsActors.map(({ entity }) => entity.name)]));
  }

  /** It gives the name of a write whose effects go too deep to follow, if there is one. */
  find(): string | null {
    for (let before = -1; before < this.#changes; ) {
      before = this.#changes;
      this.#followFormulas();
      this.#followCalls();
      this.#followCounters();
      for (const block of this.blocks) {
        if (block.write.isTooDeep) return block.name;
        this.#followBlock(block);
      }
      if (before === this.#changes) this.#followRefusals();
    }
    return null;
  }

  #followBlock(block: Block): void {
    const { context } = block.write;
    const places = placesIn(block);
    const flows = places.flatMap((place) => writeAt(place).flows);
    const actor = isActorSecret(block, sourceOf(this.#promise, this.#subject, block.end), flows);
    const copiesBy = (counted: (flow: Flow) => Flow): Copy[] =>
      places.flatMap((place) => {
        const influence = new Influence(context, { ...this.taintAt(writeAt(place).view()), actor });
        return writeAt(place).flows.flatMap((flow) => {
          const isCopiedBy = (each: Flow): Term =>
            context.terms.and(isCopy(context, influence, each), isReached(backTo(place, flow)));
          const isDecided = flow.source?.field.sequence
            ? isCopiedBy({ ...counted(flow), source: null })
            : FALSE;
          return this.#copiesBy(place, flow, isCopiedBy(counted(flow)), isDecided);
        });
      });
    const uncommitted = (goal: Term, probes: readonly Term[]): Answer =>
      this.#induction.askUncommitted(goal, block, probes);
    const all = copiesBy((flow) => flow);
    // A person can preview a write, or hear why it is refused.
    if (block.trigger && isByPerson(block.trigger)) {
      const creators = creatorsStored(block).map(({ isNew, ...each }) => ({
        ...each,
        final: block.end,
        isCopied: context.terms.and(actor, isNew, isReached(places[0] as Place)),
      }));
      this.#follow([...all, ...creators], uncommitted);
      return;
    }
    // A reference that differs is tainted in the run that commits, and the other run may be refused for it.
    const links = copiesBy((flow) => ({
      ...flow,
      controls: [],
      guard: storesLink(flow) ? flow.guard : FALSE,
    }));
    const isLinkAffected = context.terms.or(...links.map(({ isCopied }) => isCopied));
    this.#follow([...all, ...this.#allStoredBy(block, isLinkAffected)], (goal, probes) =>
      this.#induction.ask(goal, places[0], probes),
    );
    // Anything else that it would have stored may be why it is refused.
    this.#follow(
      copiesBy((flow) => (storesLink(flow) ? { ...flow, source: null } : flow)),
      uncommitted,
    );
  }

  /** `isCopied` says that what the flow stores hangs on a secret, and `isDecided` that its happening at all does. */
  #copiesBy(place: Place, flow: Flow, isCopied: Term, isDecided: Term): Copy[] {
    const { end } = place.block;
    const { terms } = end.context;
    const final = writeAt(place).view();
    const versions =
      isCopied === FALSE || flow.isUnseen ? [] : versionsRaised(end, this.#copiesAt(end), flow);
    // A number that is given for some secrets alone moves the counter for every other record.
    const later = flow.source?.field.sequence ? [terms.unknown("numbered later", "Int")] : [];
    return [
      { ...flow, final, isCopied },
      ...later.map((id) => ({ ...flow, id, final, isCopied: isDecided })),
      ...versions.map((each) => ({ ...each, final, isCopied: terms.and(isCopied, each.isRaised) })),
    ];
  }

  /** A timer, a Then or a webhook that a secret can refuse stores all that it does for some secrets alone. */
  #followRefusals(): void {
    const induction = this.#induction;
    const { context, origin } = induction.any;
    const { terms } = context;
    const isSubject = origin.heap.exists(this.#promise.entity, this.#subject);
    for (const block of blocksAtRisk(induction, new Influence(context, this.taintAt(origin)), this.blocks)) {
      if (isReadersOwn(block) || block.trigger?.kind === "starting rows") continue;
      const ask = (goal: Term, probes: readonly Term[]): Answer =>
        induction.askUncommitted(terms.and(isSubject, goal), block, probes);
      const isNews = (refusal: Term): boolean =>
        ask(terms.or(...this.#allStoredBy(block, refusal).map((copy) => this.#escapes(copy))), []).kind !==
        "impossible";
      // They are halved until one is left, since a question about many gets too few lemmas about each.
      const groups = [disclosuresIn(induction, block, (final) => this.taintAt(final))];
      for (const group of groups) {
        const isAffected = terms.or(...group.map((each) => each.isAffected));
        if (!isNews(isAffected)) continue;
        const half = Math.ceil(group.length / 2);
        if (group.length > 1) groups.push(group.slice(0, half), group.slice(half));
        else if (isNews(group[0]?.isTelling ?? isAffected))
          this.#follow(this.#allStoredBy(block, isAffected), ask);
      }
    }
  }

  /** The write's reactions are left out. They are found in turn, since they read what it stores. */
  #allStoredBy(block: Block, condition: Term): Copy[] {
    const { terms } = block.end.context;
    const own = placesIn(block).filter(({ path }) => path.every(({ loop }) => loop?.variable !== null));
    const stored = own.flatMap((place) =>
      writeAt(place).flows.flatMap((flow) => {
        const isDecided = terms.and(condition, flow.guard);
        return this.#copiesBy(place, flow, isDecided, isDecided);
      }),
    );
    const { trigger, id, end } = block;
    if (trigger?.kind !== "call end" || !trigger.entity) return stored;
    // A call whose Then is refused shows as being tried again.
    const { entity, call } = trigger;
    const columns = [statusColumn(entity.name, call.name)];
    return [...stored, { final: end, entity, id, columns, isCopied: condition }];
  }

  /** A frozen value, and a stored one in history, may have been worked out at any moment. */
  #followFormulas(): void {
    const { context } = this.#induction.any;
    const { terms, model } = context;
    const view = this.#anyMoment(this.#induction.any.origin);
    const influence = new Influence(context, this.taintAt(view));
    const id = terms.unknown("holder", "Int");
    const copies = [...model.entities.values()].flatMap((entity) =>
      [...entity.fields.values()].flatMap((field) => {
        const { formula } = field;
        const rules =
          formula?.stored || formula?.frozenWhen ? [formula.rule, formula.frozenWhen ?? []].flat() : [];
        const isAffected = terms.or(
          ...rules.map((rule) => influence.affects(about(view, entity.name, id), rule)),
        );
        const isCopied =
          isAffected === FALSE ? FALSE : terms.and(view.heap.exists(entity.name, id), isAffected);
        return { final: view, entity, id, columns: columnsOf(context, entity.name, field), isCopied };
      }),
    );
    this.#follow(copies, (goal, probes) => this.#induction.ask(goal, null, probes));
  }

  /** So may a call's When, which sees two moments, and its address, for want of which it is skipped or fails. */
  #followCalls(): void {
    const { context, origin } = this.#induction.any;
    const { terms, model } = context;
    const view = { ...this.#anyMoment(origin), start: this.#anyMoment(this.#anyMoment(origin)).heap };
    const influence = new Influence(context, this.taintAt(view));
    const id = terms.unknown("holder", "Int");
    const copies = [...model.calls.values()].flatMap((call) => {
      const { name, entity, when } = call;
      if (entity === null) return [];
      const copyOf = (column: Column, rules: readonly Rule[]): Copy => ({
        final: view,
        entity: entityOf(model, entity),
        id,
        columns: [column],
        isCopied: terms.or(...rules.map((rule) => influence.couldAffect(about(view, entity, id), rule))),
      });
      return [
        copyOf(queuedColumn(entity, name), when ? [when] : []),
        copyOf(statusColumn(entity, name), rulesOfAddress(model, call)),
      ];
    });
    this.#follow(copies, (goal, probes) => this.#induction.ask(goal, null, probes));
  }

  /**
   * A sequence counts the records of each prefix, so a prefix made from a secret affects the numbers of all others. The
   * references by which When tells readers apart, such as the company, are the same in both runs.
   */
  #followCounters(): void {
    const { context, origin } = this.#induction.any;
    const { model } = context;
    const { when } = this.#promise;
    const targetOf = ([field, entity]: readonly [Field, Entity]): string | null =>
      isToOne(field.type) && isFixed(model, entity, field) ? field.type.entity : null;
    const tenants = new Set(
      when ? [...readsOf(model, when).fields].flatMap((each) => targetOf(each) ?? []) : [],
    );
    const { keys } = this.taintAt(origin);
    for (const entity of model.entities.values()) {
      for (const field of entity.fields.values()) {
        const read = (field.sequence ? rulesOfSequence(field) : []).flatMap((rule) => [
          ...readsOf(model, rule).fields,
        ]);
        const isAffected = read
          .filter((each) => !tenants.has(targetOf(each) ?? ""))
          .some(([each, holder]) => columnsOf(context, holder.name, each).some(({ key }) => keys.has(key)));
        const { key } = valueColumn(entity.name, field);
        if (!isAffected || this.#regions.get(key)?.ties.length === 0) continue;
        this.#regions.set(key, { entity, ties: [] });
        this.#changes++;
      }
    }
  }

  readonly #anyMoment = memoized(({ context, clock, actor }: View) => viewOf(Heap.of(context), clock, actor));

  /** Widens the regions until none of these copies can fall outside them. */
  #follow(all: readonly Copy[], ask: (goal: Term, probes: readonly Term[]) => Answer): void {
    const { terms } = this.#induction.any.context;
    const copies = all.filter(({ isCopied }) => isCopied !== FALSE);
    for (;;) {
      const escapes = copies.map((copy) => terms.bit(this.#escapes(copy)));
      const probes = copies.map(({ final, entity, id }) =>
        this.#tiesAt(final, entity.name, id, this.#possibleTies(entity)).map((each) => terms.bit(each)),
      );
      const answer = ask(terms.or(...escapes.map((each) => terms.equal(each, "1"))), [
        ...escapes,
        ...probes.flat(),
      ]);
      if (answer.kind === "impossible") return;
      const is = (probe?: Term): boolean => answer.kind === "possible" && answer.value(probe ?? "0") === 1n;
      for (const [index, { entity, columns }] of copies.entries()) {
        if (answer.kind === "possible" && !is(escapes[index])) continue;
        const kept = this.#possibleTies(entity).filter((_, place) => is(probes[index]?.[place]));
        for (const { key } of columns)
          this.#regions.set(key, {
            entity,
            ties: this.#regions.get(key)?.ties.filter((tie) => kept.includes(tie)) ?? kept,
          });
      }
      this.#changes++;
    }
  }

  /** That the copy is made, outside the regions. */
  #escapes({ final, id, columns, isCopied }: Copy): Term {
    const { terms } = final.context;
    const taint = this.taintAt(final);
    const isOutside = terms.or(...columns.map((column) => terms.not(taint.inCell(column, id))));
    // An effect may have deleted the subject, and that may itself hang on the secret.
    const isSubject = [final.start, final.heap].map((heap) =>
      heap.exists(this.#promise.entity, this.#subject),
    );
    return terms.and(isCopied, terms.or(...isSubject), isOutside);
  }

  #tiesAt(view: View, entity: string, id: Term, ties: readonly Rule[]): Term[] {
    const inner = binding(about(view, entity, id), SUBJECT, known(this.#subject));
    return ties.map((tie) => holds(inner, tie));
  }

  /** Only what the promise's When reads of the subject can tell a reader who is barred from one who is not. */
  readonly #possibleTies = memoized((entity: Entity): Rule[] => {
    const { model } = this.#induction.any.context;
    const { entity: name, when } = this.#promise;
    const holder = entityOf(model, name);
    const subject = variable(SUBJECT, recordType(name));
    const isInWhen = (field: Field): boolean => when !== null && readsOf(model, when).fields.has(field);
    const theirs = pathsFrom(
      model,
      subject,
      2,
      (each, field) => isInWhen(field) && isFixed(model, each, field),
    );
    const own = pathsFrom(model, thisRecord(entity.name), 2, (each, field) => isFixed(model, each, field));
    // A copy may be made only once the subject has left some states for good.
    const rows = actionRowsOf(holder).map(({ row }) => row);
    const states = holder.workflow && isInWhen(fieldOf(holder, "state")) ? holder.workflow.states : [];
    const left = states.map((state) =>
      not(
        anyOf(
          states
            .filter((each) => statesAfter(each, rows).has(state))
            .map((each) => stateIs(subject, holder, each)),
        ),
      ),
    );
    return [
      ...own.flatMap((path) =>
        theirs.filter((other) => areAlike(path, other)).map((other) => same(path, other)),
      ),
      ...left,
    ];
  });
}
