import { choicesOfType } from "../../common/field-types/index.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Model } from "../../language/model/model.ts";
import { allOf, anyOf, fieldRule, member } from "../../language/rules/build.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { grounded } from "../smt/instances.ts";
import type { Answer, Solver } from "../smt/solver.ts";
import { type Term, TRUE } from "../smt/terms.ts";
import { rolesOf } from "../symbolic/policy.ts";
import type { Change, Subject } from "./changes.ts";
import { checkQuestions } from "./check-questions.ts";
import { Comparison, type Question } from "./comparison.ts";
import { automaticQuestions, effectQuestions } from "./effect-questions.ts";
import { Encoding } from "./encoding.ts";
import { exampleOf } from "./example.ts";
import { exposureQuestions } from "./exposure-questions.ts";
import { creatorQuestions, grantQuestions, rowQuestions } from "./grant-questions.ts";
import { fails, ME, text } from "./logic.ts";
import { Pairing } from "./pairing.ts";
import { hasRole } from "./permissions.ts";
import { asHolders, versionsFor } from "./private-links.ts";
import type { Sample } from "./sample.ts";
import { EFFORT, findSample } from "./search.ts";

/** Past this many sets of roles, the rest are listed as undecided. */
const MAX_COMBINATIONS = 30;

const LEMMA_DEPTH = 2;

const NO_ANSWER = "The solver could neither rule it out nor find an example.";
const OTHER_ZONE = "It depends on the Time zone, which has changed.";

export interface Asked {
  readonly subject: Subject;
  readonly comparison: Comparison;
  readonly questions: readonly Question[];
}

/** There is no question where the two versions say the same in the same way. */
export function questionsAbout(former: Model, model: Model, subject: Subject): Asked {
  const comparison = new Comparison(new Pairing(...versionsFor(former, model, subject)), subject);
  const askers = [
    grantQuestions,
    creatorQuestions,
    rowQuestions,
    exposureQuestions,
    checkQuestions,
    automaticQuestions,
    effectQuestions,
  ];
  return { subject, comparison, questions: askers.flatMap((ask) => ask(comparison)) };
}

export function changesIn(solver: Solver, { subject, comparison, questions }: Asked): Change[] {
  const changes = questions.flatMap((question) => {
    const { capability, paths, line } = question;
    const findings = rolesOf(comparison.own.model).includes(question.role)
      ? new RoleSearch(solver, comparison, question).run()
      : withoutPerson(solver, comparison, question);
    return findings.map((finding) => ({ ...subject, capability, paths, line, ...finding }));
  });
  return asHolders(subject, changes);
}

type Finding = Pick<Change, "roles" | "doubt" | "example">;

/** Answers a question about an `auto`, a timer or an effect. */
function withoutPerson(solver: Solver, comparison: Comparison, question: Question): Finding[] {
  const { goal, variables, role, doubt } = question;
  const { data } = comparison;
  if (comparison.dependsOnZone(goal)) return [{ roles: [role], doubt: OTHER_ZONE, example: null }];
  const rule = allOf([goal, comparison.assumptionsFor(goal)]);
  const encoding = new Encoding(data, [rule], variables, null);
  const term = grounded(encoding.terms, encoding.goal(rule), { depth: LEMMA_DEPTH });
  if (solver.ask(encoding.terms, term, EFFORT).kind === "impossible") return [];
  const sample = doubt === null ? findSample(solver, { data, variables, rule, wish: allOf([]) }) : null;
  if (!sample) return [{ roles: [role], doubt: doubt ?? NO_ANSWER, example: null }];
  return [
    {
      roles: [role],
      doubt: null,
      example: { ...exampleOf(comparison, question, sample), who: `The ${role} row` },
    },
  ];
}

/** Answers one question for each role alone, and then for the smallest sets of roles that are needed together. */
class RoleSearch {
  readonly #solver: Solver;
  readonly #comparison: Comparison;
  readonly #question: Question;
  /** For each role of the allowing version, that `me` holds it. */
  readonly #holding: ReadonlyMap<string, Rule>;
  readonly #declared: readonly string[];
  /** The goal, with what is true of all real data. */
  readonly #rule: Rule;
  /** What the solver is asked to rule out. */
  readonly #encoding: Encoding;
  readonly #goal: Term;
  readonly #dependsOnZone: boolean;
  readonly #samples: Sample[] = [];

  constructor(solver: Solver, comparison: Comparison, question: Question) {
    const { own, data } = comparison;
    this.#solver = solver;
    this.#comparison = comparison;
    this.#question = question;
    this.#holding = new Map(
      rolesOf(own.model).map((role) => [role, own.before.rule(hasRole(own.model, role))]),
    );
    this.#declared = own.model.roles.map(({ label }) => label);
    this.#dependsOnZone = comparison.dependsOnZone(question.goal);
    const holder = this.#holding.get(question.role) as Rule;
    this.#rule = this.#dependsOnZone
      ? holder
      : allOf([holder, question.goal, comparison.assumptionsFor(question.goal)]);
    this.#encoding = new Encoding(data, [this.#rule, ...this.#holding.values()], question.variables, null);
    this.#goal = grounded(this.#encoding.terms, this.#encoding.goal(this.#rule), { depth: LEMMA_DEPTH });
  }

  run(): Finding[] {
    if (this.#ask().kind === "impossible") return [];
    const singles = [...this.#holding.keys()]
      .filter((role) => this.#ask(this.#encoding.holds(this.#holdsOnly([role]))).kind !== "impossible")
      .map((role) => [role]);
    const { sets, isWhole } = this.#combinations(singles);
    const findings = [...singles, ...sets].map((roles) => this.#findingFor(roles));
    const rest = isWhole ? [] : this.#declared.filter((role) => !singles.flat().includes(role));
    const doubt = "The solver could not rule it out for those who hold other roles too.";
    return [...findings, ...rest.map((role) => ({ roles: [role], doubt, example: null }))];
  }

  #ask(condition: Term = TRUE, probes: readonly Term[] = []): Answer {
    const { terms } = this.#encoding;
    return this.#solver.ask(terms, terms.and(this.#goal, condition), EFFORT, probes);
  }

  /** `Anyone` is someone who is not signed in, and `Member` a user with no role. */
  #holdsOnly(roles: readonly string[]): Rule {
    const isMember = this.#holding.get("Member") as Rule;
    if (roles.includes("Anyone")) return fails(isMember);
    const each = this.#declared.map((role) => {
      const holds = this.#holding.get(role) as Rule;
      return roles.includes(role) ? holds : fails(holds);
    });
    return allOf([isMember, ...each]);
  }

  /** The minimal sets of two roles or more that hold none of the sets that are already listed. */
  #combinations(singles: readonly string[][]): { sets: string[][]; isWhole: boolean } {
    const { terms } = this.#encoding;
    const holds = (role: string): Term => this.#encoding.holds(this.#holding.get(role) as Rule);
    const bits = this.#declared.map((role) => terms.bit(holds(role)));
    const isSeveral = terms.compare(">=", terms.add(...bits), "2");
    const listed = singles.filter(([role]) => this.#declared.includes(role as string));
    const sets: string[][] = [];
    while (sets.length < MAX_COMBINATIONS) {
      const isNew = [...listed, ...sets].map((roles) => terms.not(terms.and(...roles.map(holds))));
      const answer = this.#ask(terms.and(isSeveral, ...isNew), bits);
      if (answer.kind !== "possible") return { sets, isWhole: answer.kind === "impossible" };
      const held = this.#declared.filter((_, index) => answer.value(bits[index] as Term) === 1n);
      sets.push(
        held.reduce((kept, role) => {
          const rest = kept.filter((other) => other !== role);
          const isEnough =
            rest.length > 1 && this.#ask(this.#encoding.holds(this.#holdsOnly(rest))).kind === "possible";
          return isEnough ? rest : kept;
        }, held),
      );
    }
    return { sets, isWhole: false };
  }

  #findingFor(roles: readonly string[]): Finding {
    const doubt = this.#dependsOnZone ? OTHER_ZONE : this.#question.doubt;
    const sample = doubt === null ? this.#sampleFor(roles) : null;
    if (!sample) return { roles, doubt: doubt ?? NO_ANSWER, example: null };
    const { data } = this.#comparison;
    const converted = sample
      .ask(this.#question.goal)
      .reads.flatMap(
        (read) => (read.kind === "column" && data.columnNamed(read.record.entity, read.column)) || [],
      )
      .find(({ isConverted }) => isConverted);
    if (!converted)
      return { roles, doubt: null, example: exampleOf(this.#comparison, this.#question, sample) };
    return { roles, doubt: `It depends on ${converted.field.label}, whose type has changed.`, example: null };
  }

  /** Another role's data is tried first, so that roles which gain the same can share one example. */
  #sampleFor(roles: readonly string[]): Sample | null {
    const { data, own, allowing } = this.#comparison;
    const user = entityOf(own.model, "user");
    const field = fieldOf(user, "roles");
    const column = data.column(allowing, user, field, "stored").field;
    const held = roles.flatMap((role) => data.choicesFor(allowing, user, field, role).slice(0, 1));
    const rule = allOf([this.#holdsOnly(roles), this.#rule]);
    for (const earlier of this.#samples) {
      const me = earlier.variables.get("me");
      const sample = me && earlier.with(me, column.name, held);
      if (sample?.ask(rule).holds) return sample;
    }
    const others = choicesOfType(column.type).filter((choice) => !held.includes(choice));
    const wish = fails(anyOf(others.map((choice) => member(text(choice), fieldRule(ME, column)))));
    const sample = findSample(this.#solver, { data, variables: this.#question.variables, rule, wish });
    if (sample) this.#samples.push(sample);
    return sample;
  }
}
