import { memoized } from "../../common/values/cache.ts";
import type { Entity } from "../../language/model/model.ts";
import { grounded } from "../smt/instances.ts";
import type { Answer, Solver } from "../smt/solver.ts";
import { FALSE, type Term, type Terms, TRUE } from "../smt/terms.ts";
import { alwaysEnforced, checksOf, endingOf, factsAtRest, isPassed } from "../symbolic/checks.ts";
import type { Heap } from "../symbolic/heap.ts";
import { anyRecord, someItem } from "../symbolic/lists.ts";
import type { View } from "../symbolic/view.ts";
import type { Loop, Write } from "../symbolic/write.ts";
import type { AnyWrite, Block } from "./blocks.ts";
import type { Candidate } from "./candidates.ts";
import { backTo, type Place, placesIn, type Step, writeAt } from "./places.ts";

/** In Z3's steps, for one question of a proof. */
export const PROOF_EFFORT = 2_000_000;

/** Where candidates have to hold. */
interface Checkpoint {
  readonly place: Place;
  readonly guard: Term;
  readonly view: View;
  /** Where they are known to hold already. */
  readonly since: View;
  /** The loop whose invariants they are; null at the end of a block. */
  readonly loop: Loop | null;
}

/** Why there is no proof. */
export interface Failure {
  readonly gaveUp: boolean;
  /** The write that could not be shown to keep the promise, or what may show the thing that it hides. */
  readonly where: string | null;
}

/** Those whose records the candidates read. */
export function entitiesOf(candidates: readonly Candidate[]): Set<string> {
  return new Set(candidates.flatMap(({ entity, reads }) => [entity.name, ...reads]));
}

/** One attempt asks much of what the one before it did. */
const knownAnswers = memoized((_terms: Terms) => new Map<string, Answer>());

// Every question needs these facts, and they cost more to translate than most goals.
const knownFacts = memoized((view: View) =>
  memoized((entity: Entity) => ({
    plain: once(() => factsAtRest(view, entity)),
    withSizes: once(() => factsAtRest(view, entity, true)),
  })),
);
/** By the write, or the round of a loop, that a question is about; then by entity. */
const knownPasses = memoized((_round: Write) => new Map<string, Term[]>());

function once<Result>(work: () => Result): () => Result {
  let result: Result | undefined;
  return () => (result ??= work());
}

/** Proves candidates by induction, and answers questions with the help of those that it has proved. */
export class Induction {
  readonly any: AnyWrite;
  readonly #solver: Solver;
  readonly #depth: number;
  readonly #inLoops: boolean;
  #candidates: readonly Candidate[] = [];
  /** For each loop, the candidates that are no invariants of it. */
  readonly #broken = memoized((_loop: Loop) => new Set<Candidate>());
  /** The loops whose invariants have been looked for. */
  readonly #checked = new Set<Loop>();
  readonly #viewAt = memoized((block: Block) =>
    memoized((heap: Heap): View => ({ ...block.write.origin, heap })),
  );
  /** That it holds of every record. */
  readonly #claim = memoized((view: View) =>
    memoized(
      ({ entity, fails }: Candidate): Term =>
        view.context.terms.not(
          someItem(view, anyRecord(view.context, entity.name), (inner, { sym }) => fails(inner, sym.value)),
        ),
    ),
  );

  /** `depth` is how far the facts about other records are followed. With `inLoops`, each `for` gets invariants too. */
  constructor(
    any: AnyWrite,
    solver: Solver,
    { depth, inLoops = false }: { depth: number; inLoops?: boolean },
  ) {
    this.#inLoops = inLoops;
    this.any = any;
    this.#solver = solver;
    this.#depth = depth;
  }

  /**
   * The Houdini algorithm: drops each candidate that some block does not keep, until the rest keep one another. It
   * fails if the solver gives up or `needed` is dropped, and none may then be relied on. `blocks` must hold all that
   * can change what a lasting candidate reads.
   */
  establish(candidates: readonly Candidate[], blocks: readonly Block[], needed?: Candidate): Failure | null {
    const { terms } = this.any.context;
    this.#candidates = candidates;
    const points = candidates.length > 0 ? blocks.flatMap((block) => this.#checkpoints(block)) : [];
    // It ends when it has been all the way round without dropping any.
    for (let index = 0, kept = 0; kept < points.length; ) {
      const point = points[index % points.length] as Checkpoint;
      const { place, guard, view, loop } = point;
      const due = this.#dueAt(point);
      const failures = due.map(({ entity, fails }) =>
        fails(view, terms.unknown(`subject ${entity.name}`, "Int")),
      );
      const probes = due.length > 1 ? failures.map((each) => terms.bit(each)) : [];
      const brokenIn = (answer: Answer): Candidate[] =>
        due.filter((_, at) => answer.kind !== "possible" || answer.value(probes[at] ?? "1") === 1n);
      const goal = terms.and(guard, terms.or(...failures));
      const answer: Answer = this.#isPlainlyKept(point, goal)
        ? { kind: "impossible" }
        : this.ask(goal, place, probes, (example) => brokenIn(example).some(({ isPlain }) => isPlain));
      if (answer.kind === "impossible") {
        index++;
        kept++;
        continue;
      }
      const broken = brokenIn(answer);
      // The others may have lacked a deeper lemma, which they get when they are asked about again.
      const dropped = broken.some(({ isPlain }) => isPlain)
        ? broken.filter(({ isPlain }) => isPlain)
        : broken;
      if (dropped.length === 0) throw new Error("The solver's example breaks no candidate");
      if (loop) for (const each of dropped) this.#broken(loop).add(each);
      else if (answer.kind === "unknown" || (needed && dropped.includes(needed))) {
        this.#candidates = [];
        return { gaveUp: answer.kind === "unknown", where: place.block.name };
      } else this.#candidates = this.#candidates.filter((each) => !dropped.includes(each));
      kept = 0;
    }
    return null;
  }

  /**
   * Asks with fewer hypotheses, which is sound: of a reaction on any heap at all, and of anything else without the
   * checks at the write's end. After a write with intricate loops, the lemmas for those would crowd out the few that
   * matter. It is for a lone candidate, since with many most answers are examples, for which the whole question is needed.
   */
  #isPlainlyKept({ place, loop }: Checkpoint, goal: Term): boolean {
    const [candidate, ...others] = this.#candidates;
    if (!candidate || others.length > 0 || goal === FALSE) return false;
    const { terms } = this.any.context;
    const { block, path } = place;
    const at = this.#viewAt(block);
    const round = loop?.anywhere?.rounds[loop.rounds.indexOf(writeAt(place))];
    if (loop?.anywhere && round) {
      const isKept = this.#claim(at(loop.anywhere.heap))(candidate);
      const fails = candidate.fails(at(round.heap), terms.unknown(`subject ${candidate.entity.name}`, "Int"));
      const factsOf = (name: string): Term[] => (name === candidate.entity.name ? [isKept] : []);
      return this.#asked(terms.and(fails, ...round.conditions), factsOf, []).kind === "impossible";
    }
    if (!block.write.loops.some(({ variable }) => variable !== null)) return false;
    const factsOf = (name: string): Term[] => [
      ...this.#atRest(block.write.origin, name),
      ...this.#loopInvariants(place, name),
    ];
    const conditions = path.flatMap((step) => step.write.conditions);
    return this.#asked(terms.and(goal, ...conditions), factsOf, []).kind === "impossible";
  }

  /** What is known of one record between writes. */
  atRest(view: View, entity: Entity, id: Term): Term {
    const { terms } = view.context;
    const invariants = this.#candidates.filter((each) => each.lasting && each.entity === entity);
    return terms.and(
      alwaysEnforced(view, entity, id),
      ...invariants.map(({ fails }) => terms.not(fails(view, id))),
    );
  }

  /** Whether the goal can be true between writes, or at this place in a write that goes on to be committed. */
  ask(
    goal: Term,
    place: Place | null = null,
    probes: readonly Term[] = [],
    isEnough?: (answer: Answer) => boolean,
  ): Answer {
    if (!place || goal === FALSE)
      return this.#asked(goal, (entity) => this.#atRest(this.any.origin, entity), probes);
    const { terms, model } = this.any.context;
    const { block, path } = place;
    // Within or after the reactions, their invariants are nearly always enough, and make a far smaller question.
    const last = path.at(-1) as Step;
    const loop = last.loop ?? last.write.loops[last.loops - 1];
    if (loop?.variable === null && this.#invariantsOf(block, loop).length > 0) {
      const alone = terms.and(goal, ...(last.loop ? last.write.conditions : []));
      const answer = this.#asked(alone, (name) => this.#loopInvariants(place, name), []);
      if (answer.kind === "impossible") return answer;
    }
    const { trigger, id, hasAutos, write } = block;
    const rounds = path.slice(1).map((step) => step.write);
    const ending = endingOf([write, ...rounds], { entity: trigger?.entity ?? null, id }, hasAutos);
    const factsOf = (name: string): Term[] => {
      const entity = model.entities.get(name);
      const checks =
        entity && trigger
          ? checksOf(model, entity).filter(({ isSize, onlyRefuses }) => !isSize && !onlyRefuses)
          : [];
      const atRest = this.#atRest(write.origin, name);
      const passes = knownPasses(last.write);
      if (!passes.has(name))
        passes.set(
          name,
          checks.map((check) => isPassed(ending, check)),
        );
      return [...atRest, ...(passes.get(name) ?? []), ...this.#loopInvariants(place, name)];
    };
    return this.#asked(
      terms.and(goal, ...path.flatMap((step) => step.write.conditions)),
      factsOf,
      probes,
      isEnough,
    );
  }

  /** Whether the goal can be true in a write that may yet be refused, or be no more than a preview. See `isReached`. */
  askUncommitted(goal: Term, { write }: Block, probes: readonly Term[] = []): Answer {
    return this.#asked(goal, (entity) => this.#atRest(write.origin, entity, true), probes);
  }

  /** `isEnough` says of an example that it need not be tested against deeper lemmas. */
  #asked(
    goal: Term,
    factsOf: (entity: string) => readonly Term[],
    probes: readonly Term[],
    isEnough?: (answer: Answer) => boolean,
  ): Answer {
    const { terms } = this.any.context;
    const answers = knownAnswers(terms);
    let answer: Answer = { kind: "unknown" };
    // Few questions need the lemmas that lie furthest from them, and those make it far larger.
    for (let depth = 1; depth <= this.#depth; depth++) {
      const question = grounded(terms, goal, { depth, factsOf });
      const key = `${question} ${probes}`;
      const deeper = answers.get(key) ?? this.#solver.ask(terms, question, PROOF_EFFORT, probes);
      answers.set(key, deeper);
      if (deeper.kind === "unknown") break;
      answer = deeper;
      if (answer.kind === "impossible" || isEnough?.(answer)) break;
    }
    return answer;
  }

  #atRest(view: View, name: string, withSizes = false): Term[] {
    const entity = view.context.model.entities.get(name);
    const invariants = this.#candidates.filter((each) => each.lasting && each.entity === entity);
    const facts = entity && knownFacts(view)(entity)[withSizes ? "withSizes" : "plain"]();
    return [...(facts ?? []), ...invariants.map(this.#claim(view))];
  }

  /** A check may lean on the loops that it is within or after, and never on later ones. */
  #loopInvariants({ block, path }: Place, name: string): Term[] {
    const { terms } = this.any.context;
    const assumed = (loop: Loop, heap: Heap): Term[] =>
      this.#invariantsOf(block, loop)
        .filter(({ entity }) => entity.name === name)
        .map((each) => terms.implies(loop.guard, this.#claim(this.#viewAt(block)(heap))(each)));
    return path.flatMap(({ write, loop, loops }) => [
      ...(loop ? assumed(loop, loop.between) : []),
      ...write.loops.slice(0, loops).flatMap((earlier) => assumed(earlier, earlier.after)),
    ]);
  }

  /** Those that the loop could disturb, and has not been found to. */
  #invariantsOf(block: Block, loop: Loop): Candidate[] {
    if (!this.#checked.has(loop) || (loop.variable !== null && !this.#inLoops)) return [];
    const [before, between] = [loop.before, loop.between].map((heap) =>
      this.#claim(this.#viewAt(block)(heap)),
    );
    // What a `for` does is known without invariants, as a rule.
    const tried = this.#candidates.filter(
      (each) => !(each.isPlain && loop.variable !== null) && !this.#broken(loop).has(each),
    );
    return tried.filter((each) => before?.(each) !== between?.(each));
  }

  #dueAt({ place: { block }, view, since, loop }: Checkpoint): Candidate[] {
    const candidates = loop
      ? this.#invariantsOf(block, loop)
      : this.#candidates.filter(({ lasting }) => lasting);
    return candidates.filter((each) => this.#claim(view)(each) !== this.#claim(since)(each));
  }

  #checkpoints(block: Block): Checkpoint[] {
    const at = this.#viewAt(block);
    const { origin } = block.write;
    const [whole, ...rounds] = placesIn(block) as [Place, ...Place[]];
    const entries = [whole, ...rounds].flatMap((place) =>
      writeAt(place).loops.map((loop) => {
        this.#checked.add(loop);
        return { place: backTo(place, loop), guard: loop.guard, view: at(loop.before), since: origin, loop };
      }),
    );
    const returns = rounds.map((place) => {
      const loop = place.path.at(-1)?.loop as Loop;
      return { place, guard: loop.guard, view: at(writeAt(place).heap), since: at(loop.between), loop };
    });
    return [
      ...entries,
      ...returns,
      { place: whole, guard: TRUE, view: block.end, since: origin, loop: null },
    ];
  }
}
