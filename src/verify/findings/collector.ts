import type { Diagnostic, DiagnosticCode } from "../../language/compiler/diagnostics.ts";
import { SEVERITY } from "../../language/compiler/diagnostics.ts";
import type { Entity, Located } from "../../language/model/model.ts";
import { recordType } from "../../language/rules/types.ts";
import type { AnyWrite } from "../proof/blocks.ts";
import { PROOF_EFFORT } from "../proof/invariants.ts";
import type { Solver } from "../smt/solver.ts";
import type { Term } from "../smt/terms.ts";
import { Heap } from "../symbolic/heap.ts";
import { canBeActor } from "../symbolic/policy.ts";
import { withAnyLink } from "../symbolic/private-links.ts";
import { about, type View, viewOf } from "../symbolic/view.ts";

/** Any record of an entity, seen by anyone. */
export interface Sample {
  readonly id: Term;
  readonly view: View;
  /** That the record exists and the actor can act. */
  readonly given: Term;
}

/** Asks what can happen, and gathers what it finds. Only what the solver rules out is reported. */
export class FindingCollector {
  readonly solver: Solver;
  readonly any: AnyWrite;
  readonly diagnostics: Diagnostic[] = [];
  /** It may be from the middle of a write, when even a required field can be empty. */
  readonly #heap: Heap;
  readonly #lines: readonly string[];

  constructor(solver: Solver, any: AnyWrite) {
    this.solver = solver;
    this.any = any;
    this.#heap = Heap.of(any.context);
    this.#lines = any.context.model.source.split("\n");
  }

  /** Each has a record and an actor of its own, so that many questions can be asked as one. */
  sample(entity: Entity): Sample {
    const { context, origin } = this.any;
    const { terms } = context;
    const id = terms.unknown(terms.uniqueKey(), "Int");
    const view = about(
      viewOf(
        this.#heap,
        origin.clock,
        withAnyLink(context, context.unknown(terms.uniqueKey(), recordType("user"))),
      ),
      entity.name,
      id,
    );
    return { id, view, given: terms.and(view.heap.exists(entity.name, id), canBeActor(view)) };
  }

  /** Those whose goal can never be true. Most often there are none, which takes one question. */
  impossible<Item>(items: readonly Item[], goalOf: (item: Item) => Term): Item[] {
    const { terms } = this.any.context;
    const sift = (cases: readonly { item: Item; goal: Term }[]): Item[] => {
      const { kind } = this.solver.ask(terms, terms.and(...cases.map(({ goal }) => goal)), PROOF_EFFORT);
      if (kind === "possible") return [];
      if (cases.length === 1) return kind === "impossible" ? cases.map(({ item }) => item) : [];
      const half = Math.ceil(cases.length / 2);
      return [...sift(cases.slice(0, half)), ...sift(cases.slice(half))];
    };
    return items.length === 0 ? [] : sift(items.map((item) => ({ item, goal: goalOf(item) })));
  }

  isImpossible(goal: Term): boolean {
    return this.impossible([goal], (each) => each).length > 0;
  }

  isPossible(goal: Term): boolean {
    return this.solver.ask(this.any.context.terms, goal, PROOF_EFFORT).kind === "possible";
  }

  /** Points at the line's first cell, or its heading. */
  report(code: DiagnosticCode, { line }: Located, message: string, suggestion: string): void {
    const [, before = "", marked = ""] = /^([\s|#-]*)([^|]*)/.exec(this.#lines[line - 1] ?? "") ?? [];
    const place = { line, column: before.length + 1, length: Math.max(1, marked.trimEnd().length) };
    this.diagnostics.push({ severity: SEVERITY[code], code, message, suggestion, ...place });
  }
}
