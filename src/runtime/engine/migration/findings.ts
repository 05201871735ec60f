import { definitionOf } from "../../../common/field-types/index.ts";
import type { FieldType } from "../../../common/protocol/field-type.ts";
import type { Entity, Field } from "../../../language/model/model.ts";
import { nameOf } from "../../../language/rules/names.ts";
import { operator } from "../api.ts";
import { createRuntime, type Runtime } from "../runtime.ts";
import { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import { type Fingerprint, fingerprintsFor } from "./fingerprints.ts";
import type { Former, Pairing } from "./pairing.ts";

export const SAMPLES = 3;

/** Some records of one entity: how many, and the first few. */
export interface Records {
  readonly count: number;
  readonly samples: readonly { readonly id: string; readonly value?: string }[];
}

/** Counts records as they are met, and keeps the first few. */
export class Tally implements Records {
  count = 0;
  readonly samples: { readonly id: string; readonly value?: string }[] = [];

  add(id: string, value?: string): void {
    if (this.count++ < SAMPLES) this.samples.push({ id, value });
  }
}

/** Something that stored records stand in the way of, or merely break. */
export interface Finding extends Records {
  readonly text: string;
  /** For the samples' titles; null if it is gone. */
  readonly entity: Entity | null;
  readonly waysOut: readonly string[];
}

/** The losses that the operator has agreed to. */
export interface Consent {
  /** What may go with its data: `entity`, `entity.field`, `entity.action`, `call.name` or `schedule.name`. */
  readonly drop?: readonly string[];
  /** Whether formulas may change in records past their starting state, and frozen values thaw. */
  readonly recompute?: boolean;
  /** Whether stored amounts may be read in another Currency. */
  readonly relabelCurrency?: boolean;
  /** Whether a timer or call may be replaced by one that looks like it, with no `(was …)`. */
  readonly lookAlikes?: boolean;
}

/** What the steps of one migration share. */
export class Migration {
  readonly runtime: Runtime;
  readonly former: Former;
  readonly pairing: Pairing;
  /** In plain words. */
  readonly changes: string[] = [];
  /** What the app will do differently, apart from what is stored. */
  readonly behaviour: string[] = [];
  readonly refusals: Finding[] = [];
  readonly breaches: Finding[] = [];
  /** The fields whose stored values have been written. */
  readonly rewritten: Set<Field> = new Set();
  /** The fields whose key column, for a Unique that ignores case, has been made. */
  readonly newlyKeyed: Set<Field> = new Set();
  /** Each `--drop` as it was given, until it is used. */
  readonly unusedDrops: Set<string>;
  readonly consent: Consent;
  readonly fingerprint: Fingerprint;
  /** For reading the tables while they still fit the former model. */
  readonly formerRuntime: Runtime | null;
  readonly #drops: ReadonlyMap<string, string>;

  constructor(runtime: Runtime, former: Former, pairing: Pairing, consent: Consent) {
    const { model, dialect, env } = runtime;
    const drops = consent.drop ?? [];
    // The clock stands still, so that only the edit makes a formula give another value.
    const now = runtime.now();
    this.runtime = { ...runtime, now: () => now };
    this.formerRuntime = former.model && createRuntime(former.model, dialect, () => Date.parse(now), env);
    this.consent = consent;
    this.fingerprint = fingerprintsFor(former.model, model);
    this.former = former;
    this.pairing = pairing;
    this.unusedDrops = new Set(drops);
    this.#drops = new Map(drops.map((text) => [text, text.split(".").map(nameOf).join(".")]));
  }

  unitOfWork(runtime: Runtime = this.runtime): UnitOfWork {
    return new UnitOfWork(runtime, operator("migration"));
  }

  /** Whether a `--drop` names one of these. */
  mayDrop(...names: readonly string[]): boolean {
    const given = [...this.#drops].filter(([, name]) => names.includes(name));
    for (const [text] of given) this.unusedDrops.delete(text);
    return given.length > 0;
  }

  formerLabel(entity: string, field?: string): string {
    const found = this.former.model?.entities.get(entity);
    return (field === undefined ? found : found?.fields.get(field))?.label ?? field ?? entity;
  }
}

/** `problem` follows the field's label. */
export function refuseUnfitResults(
  migration: Migration,
  entity: Entity,
  field: Field,
  unfit: Records,
  problem: string,
): void {
  if (unfit.count === 0) return;
  migration.refusals.push({
    ...unfit,
    entity,
    text: `${entity.label}: ${field.label} ${problem}, which is not so of what its rule gives for ${recordCount(unfit.count)}`,
    waysOut: ["Change the rule, or change those records under the former specification first."],
  });
}

export function recordCount(count: number): string {
  return `${count === 0 ? "no" : count.toLocaleString("en")} record${count === 1 ? "" : "s"}`;
}

/** `money` has the places of the Currency, which its own text does not show. */
export function typeChange(from: FieldType, to: FieldType): string {
  const isAlike = typeText(from) === typeText(to);
  const textOf = (type: FieldType): string =>
    isAlike && "places" in type ? `${typeText(type)} with ${type.places} decimal places` : typeText(type);
  return `changes from ${textOf(from)} to ${textOf(to)}`;
}

export function typeText(type: FieldType): string {
  return definitionOf(type).syntax.print(type);
}
