import type { Z3_solver } from "z3-solver";
import { BudgetSpent, FALSE, numeralValue, type Term, type Terms } from "./terms.ts";
import { acquireZ3 } from "./z3.ts";

export type Answer =
  | { readonly kind: "impossible" | "unknown" }
  /** `value` gives what a probe is in the example found. */
  | { readonly kind: "possible"; value(probe: Term): bigint };

export interface Solver {
  /**
   * `effort` is in Z3's own steps, not in time, so that every machine gives the same answer. With `fewest`, each
   * probe is 1 or 0, and the example is one in which none of those that are 1 could be 0, as far as the effort goes.
   */
  ask(terms: Terms, goal: Term, effort: number, probes?: readonly Term[], fewest?: boolean): Answer;
  close(): void;
}

/** The same solver, with every question's limit multiplied by `factor`. */
export function withEffort(solver: Solver, factor: number): Solver {
  // Z3 keeps its limit in 32 bits, and takes 0 to mean that there is none.
  const scaled = (effort: number): number => Math.min(2 ** 32 - 1, Math.max(1, Math.round(effort * factor)));
  return {
    ...solver,
    ask: (terms, goal, effort, ...rest) => solver.ask(terms, goal, scaled(effort), ...rest),
  };
}

/** The same solver, which throws `BudgetSpent` once its questions have held more than so many terms between them. */
export function withBudget(solver: Solver, budget: number): Solver {
  let left = budget;
  return {
    ...solver,
    ask(terms, goal, ...rest) {
      left -= terms.sizeOf(goal);
      if (left < 0) throw new BudgetSpent();
      return solver.ask(terms, goal, ...rest);
    },
  };
}

const NONLINEAR = /\((\*|div) [tf]\d+ [tf]\d+\)/;

/** Two solvers that are asked the same questions in the same order give the same answers. */
export async function openSolver(): Promise<Solver> {
  const { Z3, em, release } = await acquireZ3();
  const config = Z3.mk_config();
  const context = Z3.mk_context_rc(config);
  Z3.del_config(config);
  const integers = Z3.mk_int_sort(context);
  Z3.inc_ref(context, Z3.sort_to_ast(context, integers));

  function requireNoError(): void {
    const code = Z3.get_error_code(context);
    if (code !== 0) throw new Error(`Z3: ${Z3.get_error_msg(context, code)}`);
  }

  /** One at a time: printing the model would spell out every shared term in full. */
  function valuesIn(solver: Z3_solver, probes: readonly Term[]): Map<Term, bigint> {
    const values = new Map<Term, bigint>();
    if (probes.length === 0) return values;
    const model = Z3.solver_get_model(context, solver);
    Z3.model_inc_ref(context, model);
    for (const [index, probe] of probes.entries()) {
      const named = Z3.mk_const(context, Z3.mk_string_symbol(context, `p${index}`), integers);
      Z3.inc_ref(context, named);
      const value = Z3.model_eval(context, model, named, true);
      if (value) values.set(probe, BigInt(Z3.get_numeral_string(context, value)));
      Z3.dec_ref(context, named);
    }
    Z3.model_dec_ref(context, model);
    return values;
  }

  /** The wrapper's own `solver_from_string` copies the text to Z3's stack, and past its 20 MB overwrites Z3's data. */
  function assertScript(solver: Z3_solver, script: string): void {
    const bytes = Buffer.from(`${script}\0`);
    const address: number = em._malloc(bytes.length);
    em.HEAPU8.set(bytes, address);
    em._Z3_solver_from_string(context, solver, address);
    em._free(address);
    requireNoError();
  }

  function check(solver: Z3_solver, script: string, effort: number, probes: readonly Term[]): Answer {
    const parameters = Z3.mk_params(context);
    Z3.params_inc_ref(context, parameters);
    // The older arithmetic is the quicker, but weak at products of two unknowns.
    const settings = { rlimit: effort, relevancy: 2, "arith.solver": NONLINEAR.test(script) ? 6 : 2 };
    for (const [name, value] of Object.entries(settings)) {
      Z3.params_set_uint(context, parameters, Z3.mk_string_symbol(context, name), value);
    }
    Z3.solver_set_params(context, solver, parameters);
    Z3.params_dec_ref(context, parameters);
    return checkWith(solver, script, probes);
  }

  function checkWith(solver: Z3_solver, script: string, probes: readonly Term[]): Answer {
    assertScript(solver, script);
    // The wrapper's own check starts a thread each time, which costs more than most checks.
    const verdict: number = em._Z3_solver_check(context, solver);
    if (verdict !== 1) return { kind: verdict === -1 ? "impossible" : "unknown" };
    const values = valuesIn(solver, probes);
    return { kind: "possible", value: (probe) => numeralValue(probe) ?? values.get(probe) ?? missing(probe) };
  }

  /** Each question only adds to the one before, so the solver keeps what it has parsed and learnt. */
  function withFewest(solver: Z3_solver, first: Answer, probes: readonly Term[]): Answer {
    for (let best = first; ; ) {
      if (best.kind !== "possible") return best;
      const { value } = best;
      const areOff = (now: bigint): string =>
        probes.flatMap((probe, index) => (value(probe) === now ? `(= p${index} 0)` : [])).join(" ");
      const next = checkWith(solver, `(assert (and ${areOff(0n)} (or false ${areOff(1n)})))`, probes);
      if (next.kind !== "possible") return best;
      best = next;
    }
  }

  let isUsable = true;

  function ask(
    terms: Terms,
    goal: Term,
    effort: number,
    asked: readonly Term[] = [],
    fewest = false,
  ): Answer {
    if (!isUsable) throw new Error("The solver is closed, or has failed");
    if (goal === FALSE) return { kind: "impossible" };
    const probes = [...new Set(asked)].filter((probe) => numeralValue(probe) === null);
    const script = terms.script(goal, probes);
    // After a throw Z3's memory may be damaged. Nothing is freed then, and no later answer is trusted.
    isUsable = false;
    const solver = Z3.mk_simple_solver(context);
    Z3.solver_inc_ref(context, solver);
    const first = check(solver, script, effort, probes);
    const answer = fewest ? withFewest(solver, first, probes) : first;
    Z3.solver_dec_ref(context, solver);
    isUsable = true;
    return answer;
  }

  function close(): void {
    if (isUsable) release();
    isUsable = false;
  }

  return { ask, close };
}

function missing(probe: Term): never {
  throw new Error(`Z3 gave no value for ${probe}`);
}
