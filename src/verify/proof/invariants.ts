import type { Entity } from "../../spec/model.ts";
import { memoized } from "../../values/cache.ts";
import type { Solver } from "../smt/solver.ts";
import { type Term, TRUE } from "../smt/terms.ts";
import { Heap, unknownCell } from "../symbolic/heap.ts";
import { standingFacts } from "../symbolic/standing.ts";
import type { View } from "../symbolic/view.ts";
import type { AnyWrite, Block } from "./blocks.ts";
import type { Candidate } from "./candidates.ts";

/** In Z3's steps, for one question of a proof. */
export const PROOF_EFFORT = 3_000_000;

/** Reasons about one record of an entity, which stands for them all. */
export class Induction {
  readonly id: Term;
  readonly #any: AnyWrite;
  readonly #entity: Entity;
  readonly #terms = memoized((_heap: Heap) => memoized((_candidate: Candidate) => new Map<Term, Term>()));
  /** The names of the blocks that each dropped candidate did not survive. */
  readonly spoilers: Map<Candidate, string> = new Map();

  constructor(any: AnyWrite, entity: Entity) {
    this.#any = any;
    this.#entity = entity;
    this.id = any.universe.terms.unknown("subject", "Int");
  }

  /** The most of the candidates that every block keeps true together; null if the solver gave up. */
  inductive(solver: Solver, candidates: readonly Candidate[]): Candidate[] | null {
    const { terms } = this.#any.universe;
    const threats = new Map(candidates.map((candidate) => [candidate, this.#threatsTo(candidate)]));
    for (let kept = [...candidates]; ; ) {
      const premises = memoized((block: Block) => this.#premises(block, kept));
      const failures = kept.flatMap((candidate) =>
        (threats.get(candidate) ?? []).map((block) => ({
          candidate,
          block,
          fails: terms.bit(this.#fails(block, candidate, premises(block))),
        })),
      );
      const probes = failures.map(({ fails }) => fails);
      const answer = solver.ask(
        terms,
        terms.or(...probes.map((probe) => terms.equal(probe, "1"))),
        PROOF_EFFORT,
        probes,
      );
      if (answer.kind !== "possible") return answer.kind === "impossible" ? kept : null;
      for (const { candidate, block, fails } of failures)
        if (answer.value(fails) === 1n) this.spoilers.set(candidate, block.name);
      const dropped = new Set(
        failures.filter(({ fails }) => answer.value(fails) === 1n).map(({ candidate }) => candidate),
      );
      kept = kept.filter((candidate) => !dropped.has(candidate));
    }
  }

  /** What is known of a record between writes. */
  atRest(invariants: readonly Candidate[], id: Term = this.id): Term {
    const { origin, universe } = this.#any;
    const lasting = invariants.filter((each) => each.lasting);
    return universe.terms.and(standingFacts(origin, this.#entity, id), this.#all(lasting, origin.heap, id));
  }

  /** What is known of it at any later point between two blocks. */
  midway(invariants: readonly Candidate[], id: Term = this.id): Term {
    return this.#any.universe.terms.and(
      this.atRest(invariants, id),
      this.#all(invariants, this.#any.midway.heap, id),
    );
  }

  /** What may be assumed once the block has passed this many of its cuts. */
  premisesAt(block: Block, invariants: readonly Candidate[], cuts: number): Term {
    return this.#premises(block, invariants)[cuts] as Term;
  }

  #premises({ write, entity, id, end }: Block, invariants: readonly Candidate[]): Term[] {
    const { terms } = this.#any.universe;
    const ids = entity === this.#entity ? [this.id, id] : [this.id];
    const premises = [
      terms.and(
        ...write.conditions,
        ...ids.map((each) => (end ? this.atRest(invariants, each) : this.midway(invariants, each))),
        end ? standingFacts(end, this.#entity, this.id) : TRUE,
        ...(entity
          ? [this.#any.origin, ...(end ? [end] : [])].map((view) => standingFacts(view, entity, id))
          : []),
      ),
    ];
    for (const { guard, before, after } of write.cuts) {
      const affected = invariants.filter((each) => this.#at(each, before) !== this.#at(each, after));
      premises.push(
        terms.and(premises.at(-1) as Term, terms.implies(guard, this.#all(affected, after, this.id))),
      );
    }
    return premises;
  }

  /** A cut's check may lean on the cuts before it, and never on its own or later ones. */
  #fails({ write }: Block, candidate: Candidate, premises: readonly Term[]): Term {
    const { terms } = this.#any.universe;
    const atCuts = write.cuts.flatMap(({ guard, before, after }, index) =>
      this.#at(candidate, before) === this.#at(candidate, after)
        ? []
        : terms.and(premises[index] as Term, guard, terms.not(this.#at(candidate, before))),
    );
    return terms.or(
      ...atCuts,
      terms.and(premises.at(-1) as Term, terms.not(this.#at(candidate, write.heap))),
    );
  }

  /** The blocks that change something which the candidate reads. */
  #threatsTo(candidate: Candidate): Block[] {
    const { universe, origin, blocks } = this.#any;
    const read = new Set<string>();
    const heap = Heap.of(universe, (column) => {
      read.add(column.key);
      return unknownCell(universe, column, `traced ${column.key}`);
    });
    candidate.of({ ...origin, heap }, this.id);
    return blocks.filter(({ changes }) => [...read].some((key) => changes.has(key)));
  }

  #all(candidates: readonly Candidate[], heap: Heap, id: Term): Term {
    return this.#any.universe.terms.and(...candidates.map((candidate) => this.#at(candidate, heap, id)));
  }

  #at(candidate: Candidate, heap: Heap, id: Term = this.id): Term {
    const known = this.#terms(heap)(candidate);
    const view: View = { ...this.#any.origin, heap };
    if (!known.has(id)) known.set(id, candidate.of(view, id));
    return known.get(id) as Term;
  }
}
