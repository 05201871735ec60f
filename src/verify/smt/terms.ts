/** An SMT-LIB term: a literal, or the name of a definition. Equal terms have equal names. */
export type Term = string;

export type Sort = "Bool" | "Int";

export const TRUE: Term = "true";
export const FALSE: Term = "false";

const NAME = /\b[tf]\d+\b/g;
const NUMERAL = /^(\d+|\(- \d+\))$/;

interface Definition {
  readonly text: string;
  /** What holds of it whenever it is used, such as that a choice is one of its values. */
  readonly facts: Term[];
}

export function numeral(value: bigint | number): Term {
  return value < 0 ? `(- ${-BigInt(value)})` : String(BigInt(value));
}

export function numeralValue(term: Term): bigint | null {
  if (!NUMERAL.test(term)) return null;
  return term.startsWith("(") ? -BigInt(term.slice(3, -1)) : BigInt(term);
}

/** Builds terms, sharing those that are equal and folding what is already known. */
export class Terms {
  readonly #names = new Map<string, Term>();
  readonly #definitions = new Map<Term, Definition>();
  /** For each 0-or-1 term, the condition under which it is 1. */
  readonly #conditions = new Map<Term, Term>([
    ["0", FALSE],
    ["1", TRUE],
  ]);
  readonly #negations = new Map<Term, Term>([
    [TRUE, FALSE],
    [FALSE, TRUE],
  ]);
  #unique = 0;

  /** A key that no other unknown has. */
  uniqueKey(): string {
    return `#${this.#unique++}`;
  }

  /** An unknown, or an unknown function of integers. The same key gives the same one. */
  unknown(key: string, sort: Sort, items: readonly Term[] = []): Term {
    const name = this.#named(
      "f",
      `${key} ${sort} ${items.length}`,
      (named) => `(declare-fun ${named} (${items.map(() => "Int").join(" ")}) ${sort})`,
    );
    return items.length === 0 ? name : this.apply(sort, name, ...items);
  }

  apply(sort: Sort, operator: string, ...items: Term[]): Term {
    const body = `(${operator} ${items.join(" ")})`;
    return this.#named("t", body, (named) => `(define-fun ${named} () ${sort} ${body})`);
  }

  note(term: Term, fact: Term): void {
    const facts = this.#definitions.get(term)?.facts;
    if (facts && !facts.includes(fact)) facts.push(fact);
  }

  not(term: Term): Term {
    let negation = this.#negations.get(term);
    if (negation === undefined) {
      negation = this.apply("Bool", "not", term);
      this.#negations.set(term, negation).set(negation, term);
    }
    return negation;
  }

  and(...items: Term[]): Term {
    return this.#connect("and", TRUE, FALSE, items);
  }

  or(...items: Term[]): Term {
    return this.#connect("or", FALSE, TRUE, items);
  }

  implies(condition: Term, consequence: Term): Term {
    return this.or(this.not(condition), consequence);
  }

  /** For truths; `ite` is for integers. */
  either(condition: Term, yes: Term, no: Term): Term {
    if (condition === TRUE || yes === no) return yes;
    if (condition === FALSE) return no;
    if (yes === TRUE || yes === FALSE || no === TRUE || no === FALSE) {
      return this.or(this.and(condition, yes), this.and(this.not(condition), no));
    }
    return this.apply("Bool", "ite", condition, yes, no);
  }

  ite(condition: Term, yes: Term, no: Term): Term {
    if (condition === TRUE || yes === no) return yes;
    if (condition === FALSE) return no;
    const [whenYes, whenNo] = [this.#conditions.get(yes), this.#conditions.get(no)];
    if (whenYes !== undefined && whenNo !== undefined)
      return this.bit(this.either(condition, whenYes, whenNo));
    return this.apply("Int", "ite", condition, yes, no);
  }

  /** 1 where the condition holds, and 0 elsewhere. */
  bit(condition: Term): Term {
    if (condition === TRUE || condition === FALSE) return condition === TRUE ? "1" : "0";
    const term = this.apply("Int", "ite", condition, "1", "0");
    this.#conditions.set(term, condition);
    return term;
  }

  equal(left: Term, right: Term): Term {
    if (left === right) return TRUE;
    if (numeralValue(left) !== null && numeralValue(right) !== null) return FALSE;
    const [a, b] = [this.#conditions.get(left), this.#conditions.get(right)];
    if (a !== undefined && b !== undefined) return this.either(b, a, this.not(a));
    return left < right ? this.apply("Bool", "=", left, right) : this.apply("Bool", "=", right, left);
  }

  compare(order: "<" | "<=" | ">" | ">=", left: Term, right: Term): Term {
    return this.apply("Bool", order, left, right);
  }

  between(term: Term, least: bigint | number, most: bigint | number): Term {
    return this.apply("Bool", "<=", numeral(least), term, numeral(most));
  }

  add(...items: Term[]): Term {
    const rest = items.filter((item) => item !== "0");
    return rest.length > 1 ? this.apply("Int", "+", ...rest) : (rest[0] ?? "0");
  }

  negate(term: Term): Term {
    return this.multiply(term, numeral(-1));
  }

  multiply(left: Term, right: Term): Term {
    const [a, b] = [numeralValue(left), numeralValue(right)];
    if (a !== null && b !== null) return numeral(a * b);
    return b === 1n ? left : this.apply("Int", "*", left, right);
  }

  /** The script that asserts `goal`, and names the value of each probe `p0`, `p1` and so on. */
  script(goal: Term, probes: readonly Term[]): string {
    const needed = new Set<Term>();
    const pending = [goal, ...probes];
    const facts: Term[] = [];
    for (const text of pending) {
      for (const name of text.match(NAME) ?? []) {
        const definition = needed.has(name) ? undefined : this.#definitions.get(name);
        if (!definition) continue;
        needed.add(name);
        pending.push(definition.text, ...definition.facts);
        facts.push(...definition.facts);
      }
    }
    const ordered = [...needed].sort((a, b) => Number(a.slice(1)) - Number(b.slice(1)));
    return [
      ...ordered.map((name) => this.#definitions.get(name)?.text),
      ...[...facts, goal].map((fact) => `(assert ${fact})`),
      ...probes.map((probe, index) => `(declare-const p${index} Int)(assert (= p${index} ${probe}))`),
    ].join("\n");
  }

  #named(prefix: "t" | "f", key: string, textOf: (name: Term) => string): Term {
    let name = this.#names.get(key);
    if (name === undefined) {
      name = `${prefix}${this.#names.size}`;
      this.#names.set(key, name);
      this.#definitions.set(name, { text: textOf(name), facts: [] });
    }
    return name;
  }

  #connect(operator: "and" | "or", neutral: Term, decisive: Term, items: readonly Term[]): Term {
    const rest = new Set(items);
    rest.delete(neutral);
    for (const item of rest)
      if (item === decisive || rest.has(this.#negations.get(item) ?? "")) return decisive;
    return rest.size > 1 ? this.apply("Bool", operator, [...rest].join(" ")) : ([...rest][0] ?? neutral);
  }
}
