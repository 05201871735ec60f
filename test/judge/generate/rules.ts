import type { FieldKind } from "../../../src/common/protocol/field-type.ts";
import type { Dice } from "../dice.ts";
import type { Plan, PlannedEntity, PlannedField } from "./plan.ts";
import { LISTS, PRODUCTIONS, type Production, type Sort } from "./productions.ts";

/** Text that gives a record, or a list of records. */
export interface Records {
  readonly text: string;
  readonly entity: PlannedEntity;
}

/** What a rule may see, as in the table "What a rule can see" of docs/language.md. */
export interface Place {
  readonly entity: PlannedEntity | null;
  readonly me?: boolean;
  readonly old?: boolean;
  readonly clock?: boolean;
  readonly json?: "request" | "response";
  /** The innermost last. */
  readonly variables?: readonly Records[];
}

/** A production cannot be used here. Another is tried. */
export class Unfit {}

const TRIES = 12;

/** Writes well-typed rules for one place. Whatever is not a name or a call is in brackets, which the shrinker relies on. */
export class RuleWriter {
  readonly plan: Plan;
  readonly dice: Dice;
  readonly place: Place;
  /** How many more levels the rule may have. */
  readonly depth: number;

  constructor(plan: Plan, place: Place, depth = 2) {
    this.plan = plan;
    this.dice = plan.dice;
    this.place = place;
    this.depth = depth;
  }

  get deeper(): RuleWriter {
    return new RuleWriter(this.plan, this.place, this.depth - 1);
  }

  /** With a variable bound. An inner `item` hides an outer one. */
  with(variable: Records): RuleWriter {
    const variables = [
      ...(this.place.variables ?? []).filter(({ text }) => text !== variable.text),
      variable,
    ];
    return new RuleWriter(this.plan, { ...this.place, variables }, this.depth);
  }

  /** Sees nothing but this record. */
  about(variable: Records, depth = 0): RuleWriter {
    return new RuleWriter(this.plan, { entity: null, clock: this.place.clock, variables: [variable] }, depth);
  }

  /** As things are within a filter, but without its item. */
  get besideItem(): RuleWriter {
    const variables = (this.place.variables ?? []).filter(({ text }) => text !== "item");
    return new RuleWriter(this.plan, { ...this.place, variables }, 0);
  }

  one<Item>(items: readonly Item[]): Item {
    if (items.length === 0) throw new Unfit();
    return this.dice.pick(items);
  }

  retry<Result>(make: () => Result): Result {
    for (let tries = 1; ; tries++) {
      try {
        return make();
      } catch (error) {
        if (!(error instanceof Unfit) || tries === TRIES) throw error;
      }
    }
  }

  produce<Result>(productions: readonly Production<Result>[]): Result {
    const usable = productions.filter(
      ({ levels = 1, feature }) =>
        levels <= Math.max(this.depth, 0) && (!feature || this.plan.features.has(feature)),
    );
    return this.retry(() => this.dice.weighted(usable, ({ weight }) => weight).make(this.deeper));
  }

  value(sort: Sort): string {
    return this.produce(PRODUCTIONS[sort]);
  }

  condition(): string {
    return this.value("boolean");
  }

  /** One of the entity's themes, if there are any, or else a new condition. */
  fact(): string {
    const themes = this.place.variables?.length ? [] : (this.place.entity?.themes ?? []);
    if (themes.length === 0 || this.dice.chance(0.45)) return this.condition();
    const theme = this.dice.pick(themes);
    return this.dice.chance(0.4) ? `not(${theme})` : theme;
  }

  /** Fills each `$number`, `$text` and so on with a rule of that sort. */
  fill(template: string): string {
    return template.replace(/\$([a-z]+)/g, (_, sort) => this.value(sort));
  }

  root(): Records {
    const { entity, me, old, variables = [] } = this.place;
    const weights = new Map<Records, number>(
      variables.map((each, index) => [each, index === variables.length - 1 ? 25 : 5]),
    );
    if (entity) weights.set({ text: "this", entity }, 10);
    if (entity && old) weights.set({ text: "old", entity }, 3);
    if (me) weights.set({ text: "me", entity: this.plan.user }, 1.5);
    if (weights.size === 0) throw new Unfit();
    return this.dice.weighted([...weights], ([, weight]) => weight)[0];
  }

  record(entity?: PlannedEntity): Records {
    return this.retry(() => {
      const record = this.#anyRecord();
      if (entity && record.entity !== entity) throw new Unfit();
      return record;
    });
  }

  #anyRecord(): Records {
    const { dice } = this;
    if (this.depth > 0 && dice.chance(0.12)) {
      const { text, entity } = this.list();
      return { text: `${text}[${dice.pick([1, 1, -1, -1, 2])}]`, entity };
    }
    if (this.depth > 0 && dice.chance(0.03)) {
      const { text, entity } = this.deeper.record();
      return {
        text: `(if ${this.deeper.condition()} then ${text} else ${this.deeper.record(entity).text})`,
        entity,
      };
    }
    let record = this.root();
    while (dice.chance(0.3)) {
      const { text, field } = this.fieldOf(record, ["reference", "part of"]);
      record = { text, entity: field.target as PlannedEntity };
    }
    return record;
  }

  list(entity?: PlannedEntity): Records {
    return this.retry(() => {
      const list = this.produce(LISTS);
      if (entity && list.entity !== entity) throw new Unfit();
      return list;
    });
  }

  /** A field of some record. */
  field(kinds: readonly FieldKind[], target?: PlannedEntity): { text: string; field: PlannedField } {
    return this.retry(() => this.fieldOf(this.record(), kinds, target));
  }

  fieldOf(
    of: Records,
    kinds: readonly FieldKind[],
    target?: PlannedEntity,
  ): { text: string; field: PlannedField } {
    const fields = of.entity.fields.filter(
      (field) =>
        kinds.includes(field.kind) &&
        (this.place.clock || !field.readsClock) &&
        (!target || field.target === target),
    );
    if (fields.length === 0) throw new Unfit();
    // Formulas lead further than other fields do, and the built-in ones seldom change.
    const field = this.dice.weighted(fields, (each) =>
      each.cells?.Formula ? 2 : each.cells || each.name === "state" || each.kind.endsWith("s") ? 1 : 0.15,
    );
    const isBare = of.text === "this" && !this.place.variables?.length && !this.#isShared;
    return { text: isBare ? field.name : `${of.text}.${field.name}`, field };
  }

  /** Whether the text may end up within a filter, whose item could take a bare name for its own. */
  get #isShared(): boolean {
    return this.place.variables !== undefined;
  }
}

/** Blank if nothing fits, as an empty cell is. */
export function attempt(make: () => string): string {
  try {
    return make();
  } catch (error) {
    if (error instanceof Unfit) return "";
    throw error;
  }
}
