/** A fault of the kind that someone could write by mistake. `find` must occur exactly once in the file. */
export interface PlantedFault {
  readonly name: string;
  /** Under `src/`. */
  readonly file: string;
  readonly find: string;
  /** In it, `FAULT` is true while the fault is switched on. */
  readonly replace: string;
  /** True for a rule of the taint analysis, for which only `read` promises need be judged. */
  readonly isInTaint?: true;
}

// The kinds of fault were chosen before the generator was written, and none has been dropped for being hard to find.
// The generator has been tuned with them in view.

export const PLANTED_FAULTS: readonly PlantedFault[] = [
  {
    name: "A way back forgets where a moved record was",
    file: "runtime/engine/write/watchers.ts",
    find: "of [now, then])",
    replace: "of FAULT ? [now] : [now, then])",
  },
  {
    name: "There is no way back through many",
    file: "language/model/dependencies.ts",
    find: 'return "entity" in type ? through(',
    replace: 'return "entity" in type && !(FAULT && type.kind === "many") ? through(',
  },
  {
    name: "some is narrowed by conditions that can be null",
    file: "language/model/narrowing.ts",
    find: "return conjunctsOf(body).filter(isNeverNull);",
    replace: "return conjunctsOf(body).filter((each) => FAULT || isNeverNull(each));",
  },
  {
    name: "A position does not depend on the order of parts",
    file: "language/model/dependencies.ts",
    find: "indexes > 0",
    replace: "indexes > 0 && !FAULT",
  },
  {
    name: "A part's validation is skipped at its holder's action",
    file: "runtime/engine/write/validation.ts",
    find: ".fields.values()].filter(isChecked)",
    replace: ".fields.values()].filter((each) => !FAULT && isChecked(each))",
  },
  {
    name: "Unique is not checked when a formula changes",
    file: "runtime/engine/write/integrity.ts",
    find: "field.formula ? transaction.isStale(record, field)",
    replace: "field.formula ? (FAULT ? changed === null : transaction.isStale(record, field))",
  },
  {
    name: "A nested part does not touch the record at the top",
    file: "runtime/engine/write/transaction.ts",
    find: "yield* this.#touchParents(holder, cause);",
    replace: "if (!FAULT) yield* this.#touchParents(holder, cause);",
  },
  {
    name: "Entering a state anew does not restart a timer",
    file: "runtime/engine/background/timer-scheduling.ts",
    find: "entered.has(record)",
    replace: "!FAULT && entered.has(record)",
  },
  {
    name: "A timer does not watch its When",
    file: "runtime/engine/background/timers.ts",
    find: "row.when ?? state",
    replace: "FAULT ? state : (row.when ?? state)",
  },
  {
    name: "An auto that stays is taken though its When was true already",
    file: "runtime/engine/write/reactions.ts",
    find: "pastVerdict(transaction, applies, record.past) !== true",
    replace: "FAULT || pastVerdict(transaction, applies, record.past) !== true",
  },
  {
    name: "A reference in old leads to the present record",
    file: "runtime/engine/unit-of-work/old-values.ts",
    find: "if (value instanceof LiveRecord) return new PastRecord(value);",
    replace: "if (value instanceof LiveRecord) return FAULT ? value : new PastRecord(value);",
  },
  {
    name: "In SQL, a position from the end counts from the start",
    file: "runtime/storage/sql/values.ts",
    find: 'rule.position < 0 ? "DESC" : "ASC"',
    replace: 'rule.position < 0 && !FAULT ? "DESC" : "ASC"',
  },
  {
    name: "An update grant is not asked again after the edit",
    file: "runtime/engine/write/draft.ts",
    find: "transaction.holds(where, record)",
    replace: "(FAULT && !record.isNew) || transaction.holds(where, record)",
  },
  {
    name: "An error's message is not masked",
    file: "runtime/engine/messages.ts",
    find: "visibleValue(unitOfWork.access)(record.definition)(rule)",
    replace: "FAULT ? rule : visibleValue(unitOfWork.access)(record.definition)(rule)",
  },
  {
    name: "A proof takes a validation with On to hold always",
    file: "verify/symbolic/checks.ts",
    find: "on.length > 0 ? { ...check, when: on } : check",
    replace: "on.length > 0 && !FAULT ? { ...check, when: on } : check",
  },
  {
    name: "A proof leaves timers out",
    file: "verify/proof/blocks.ts",
    find: "isPossibleStep(model, trigger)",
    replace: '!(FAULT && trigger.kind === "timer") && isPossibleStep(model, trigger)',
  },
  {
    name: "A proof leaves On update out",
    file: "verify/symbolic/reactions.ts",
    find: "runEffects(write, entity.onUpdate,",
    replace: "runEffects(write, FAULT ? [] : entity.onUpdate,",
  },
  {
    name: "In a proof, a loop does nothing",
    file: "verify/symbolic/loops.ts",
    find: "else loop(outer,",
    replace: "else if (!FAULT) loop(outer,",
  },
  {
    name: "A proof takes a rule about the clock or the actor to hold for ever",
    file: "verify/symbolic/checks.ts",
    find: 'isTimeless(model, fails) ? "always" : "on change"',
    replace: 'FAULT || isTimeless(model, fails) ? "always" : "on change"',
  },
  {
    name: "A proof leaves out what follows a call",
    file: "verify/proof/blocks.ts",
    find: "isPossibleStep(model, trigger)",
    replace: '!(FAULT && trigger.kind === "call end") && isPossibleStep(model, trigger)',
  },
  {
    name: "A secret is not followed through the condition of an if",
    file: "verify/symbolic/effects.ts",
    find: "decidedBy(inner, view, effect.condition)",
    replace: "FAULT ? inner : decidedBy(inner, view, effect.condition)",
    isInTaint: true,
  },
  {
    name: "A secret is not followed through the value that an effect or a Default stores",
    file: "verify/symbolic/secrets.ts",
    find: "...inValue));",
    replace: "...(FAULT ? [] : inValue)));",
    isInTaint: true,
  },
  {
    name: "A secret is not followed through the version that a hidden copy raises",
    file: "verify/proof/copies.ts",
    find: "isCopied === FALSE || flow.isUnseen",
    replace: "FAULT || isCopied === FALSE || flow.isUnseen",
    isInTaint: true,
  },
  {
    name: "A secret is not followed through the Where of a grant",
    file: "verify/symbolic/disclosures.ts",
    find: "...values, ...grants,",
    replace: "...values, ...(FAULT ? [] : grants),",
    isInTaint: true,
  },
  {
    name: "A secret is not followed through the When of a button",
    file: "verify/symbolic/disclosures.ts",
    find: 'by.kind !== "roles" || !influence',
    replace: 'FAULT || by.kind !== "roles" || !influence',
    isInTaint: true,
  },
  {
    name: "A secret is not followed through the When of an auto",
    file: "verify/symbolic/reactions.ts",
    find: "...rulesChoosing(entity, action, row, false)",
    replace: "...(FAULT ? [] : rulesChoosing(entity, action, row, false))",
    isInTaint: true,
  },
  {
    name: "A secret is not followed through a timer, a Then or a webhook that is refused",
    file: "verify/proof/copies.ts",
    find: "if (before === this.#changes) this.#followRefusals();",
    replace: "if (before === this.#changes && !FAULT) this.#followRefusals();",
    isInTaint: true,
  },
  {
    name: "A secret is not followed through a refusal by a validation",
    file: "verify/symbolic/write-disclosures.ts",
    find: "checks.filter(({ name }) => name !== null)",
    replace: "checks.filter(({ name }) => name !== null && !FAULT)",
    isInTaint: true,
  },
  {
    name: "A secret is not followed through a take that is refused",
    file: "verify/symbolic/write-disclosures.ts",
    find: "[...gates, ...values]",
    replace: "[...(FAULT ? [] : gates), ...values]",
    isInTaint: true,
  },
  {
    name: "A secret is not followed through the rule of a formula",
    file: "verify/symbolic/influence.ts",
    find: "const rules = field.formula ?",
    replace: "const rules = field.formula && !FAULT ?",
    isInTaint: true,
  },
  {
    name: "A secret is not followed through the list of a for",
    file: "verify/symbolic/effects.ts",
    find: "controls: [...cause.controls, control]",
    replace: "controls: [...cause.controls, ...(FAULT ? [] : [control])]",
    isInTaint: true,
  },
  {
    name: "A secret is not followed through an On update that a copy sets off",
    file: "verify/symbolic/reactions.ts",
    find: "controls: [controlByUpdate(view, entity, id)]",
    replace: "controls: FAULT ? [] : [controlByUpdate(view, entity, id)]",
    isInTaint: true,
  },
  {
    name: "A secret is not followed through an edit that changes nothing",
    file: "verify/symbolic/write-disclosures.ts",
    find: 'if (trigger.kind === "update")\n',
    replace: 'if (trigger.kind === "update" && !FAULT)\n',
    isInTaint: true,
  },
  {
    name: "A secret is not followed through which row of an action is taken",
    file: "verify/symbolic/transition-rows.ts",
    find: "isAskedFor && action.rows.length === 1",
    replace: "isAskedFor && (FAULT || action.rows.length === 1)",
    isInTaint: true,
  },
  {
    name: "A summary does not follow a change to a linked record",
    file: "runtime/storage/summaries/changes.ts",
    find: "...onUpdate(table, copied,",
    replace: "...onUpdate(table, FAULT ? [] : copied,",
  },
  {
    name: "A summary does not follow a deletion",
    file: "runtime/storage/summaries/changes.ts",
    find: 'body: [append(-1, "old")] }',
    replace: 'body: [FAULT ? "SELECT 1" : append(-1, "old")] }',
  },
  {
    name: "A summary adds up values that are hidden from its reader",
    file: "runtime/storage/summaries/source.ts",
    find: "isTrue(answer.shown)",
    replace: "FAULT || isTrue(answer.shown)",
  },
  {
    name: "A summary counts a record once for each grant that shows it",
    file: "runtime/storage/summaries/source.ts",
    find: "noneOf(grants.slice(0, at))",
    replace: "noneOf(FAULT ? [] : grants.slice(0, at))",
  },
  {
    name: "A formula's total from a summary leaves out its filter",
    file: "runtime/storage/summaries/referrer-totals.ts",
    find: "[where, equal(",
    replace: "[...(FAULT ? [] : [where]), equal(",
  },
  {
    name: "An order's index does not follow an update",
    file: "runtime/storage/sqlite/order-indexes.ts",
    find: "remove + queue]",
    replace: 'FAULT ? "SELECT 1;" : remove + queue]',
  },
  {
    name: "The search index does not follow an update or a deletion",
    file: "runtime/storage/sqlite/search-index.ts",
    find: "const note = ",
    replace: 'const note = FAULT ? "SELECT 1" : ',
  },
  {
    name: "A kept aggregate does not follow a change to an item",
    file: "runtime/engine/unit-of-work/fold-index.ts",
    find: "if (this.#isInUse) this.#stale.add(record);",
    replace: "if (this.#isInUse && !FAULT) this.#stale.add(record);",
  },
];
