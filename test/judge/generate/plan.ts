import type { FieldKind } from "../../../src/common/protocol/field-type.ts";
import type { Dice } from "../dice.ts";

// A specification while it is being made: tables of text, and what a writer of rules must know about them.

/** A row of a table, by column. */
export type Cells = Record<string, string>;

export interface PlannedField {
  readonly name: string;
  readonly kind: FieldKind;
  readonly target?: PlannedEntity;
  readonly choices?: readonly string[];
  /** Null for a field that has no row: a way back, or one that is built in. */
  readonly cells: Cells | null;
  /** A formula that reads the clock, which some places may not. */
  readonly readsClock?: boolean;
}

export interface PlannedEntity {
  readonly name: string;
  readonly label: string;
  readonly parent: PlannedEntity | null;
  readonly fields: PlannedField[];
  /** `Key: value` lines of section 3. */
  readonly keys: string[];
  readonly startsWith: Cells[];
  readonly states: string[];
  /** `Key: value` lines of section 4. */
  readonly flowKeys: string[];
  readonly actions: Cells[];
  /** Each a heading and its list, in Markdown. */
  readonly procedures: string[];
  /** A few conditions that recur, so that guards, validations and promises are about the same things. */
  readonly themes: string[];
}

export interface PlannedCall {
  readonly name: string;
  readonly entity: PlannedEntity | null;
  readonly keys: Cells;
}

export class Plan {
  readonly dice: Dice;
  /** The names of the features that this specification has. */
  readonly features: ReadonlySet<string>;
  readonly productKeys: string[] = [];
  readonly entities: PlannedEntity[] = [];
  readonly schedules: Cells[] = [];
  readonly validations: Cells[] = [];
  readonly roles = ["Chief", "Clerk"];
  readonly grants: Cells[] = [];
  readonly promises: Cells[] = [];
  readonly calls: PlannedCall[] = [];
  readonly documents: { readonly row: Cells; readonly template: string }[] = [];
  readonly tiles: Cells[] = [];
  readonly errors: Cells[] = [];
  readonly constants: Cells[] = [];
  readonly user: PlannedEntity;
  #variables = 0;

  constructor(dice: Dice, features: ReadonlySet<string>) {
    this.dice = dice;
    this.features = features;
    this.user = this.addEntity("User", null);
  }

  /** Neither parts nor User. */
  get roots(): PlannedEntity[] {
    return this.entities.filter((entity) => !entity.parent && entity !== this.user);
  }

  get flowing(): PlannedEntity[] {
    return this.entities.filter(({ states }) => states.length > 0);
  }

  /** Mostly one of the specification's own. */
  anyEntity(): PlannedEntity {
    return this.dice.weighted(this.entities, (entity) =>
      entity === this.user ? 0.2 : entity.parent ? 0.6 : 1,
    );
  }

  addEntity(label: string, parent: PlannedEntity | null): PlannedEntity {
    const entity: PlannedEntity = {
      name: label.toLowerCase(),
      label,
      parent,
      fields: [],
      keys: [],
      startsWith: [],
      states: [],
      flowKeys: [],
      actions: [],
      procedures: [],
      themes: [],
    };
    this.entities.push(entity);
    return entity;
  }

  newVariable(): string {
    return `x${++this.#variables}`;
  }
}

/** `name`, or else `name2`, `name3` and so on. */
export function freeName({ fields }: PlannedEntity, name: string): string {
  for (let count = 1; ; count++) {
    const candidate = count === 1 ? name : `${name}${count}`;
    if (!fields.some((field) => field.name === candidate)) return candidate;
  }
}

/** `cells` must give the Type. */
export function addField(
  entity: PlannedEntity,
  wanted: string,
  about: Omit<PlannedField, "name" | "cells">,
  cells: Cells,
): PlannedField {
  const name = freeName(entity, wanted);
  const field = { ...about, name, cells: { Field: name, ...cells } };
  entity.fields.push(field);
  return field;
}

/** What a person or an effect can set. */
export function settableFields({ fields }: PlannedEntity): (PlannedField & { cells: Cells })[] {
  return fields.filter(
    (field): field is PlannedField & { cells: Cells } =>
      field.cells !== null && !field.cells.Formula && field.kind !== "part of" && field.kind !== "sequence",
  );
}

export function rootOf(entity: PlannedEntity): PlannedEntity {
  return entity.parent ? rootOf(entity.parent) : entity;
}

/** As a grant names them, with those of parts. */
export function pathsOf(entity: PlannedEntity, keep: (field: PlannedField) => boolean): string[] {
  return entity.fields.flatMap((field) => {
    if (field.kind !== "parts")
      return field.cells && field.kind !== "part of" && keep(field) ? field.name : [];
    return [
      field.name,
      ...pathsOf(field.target as PlannedEntity, keep).map((path) => `${field.name}.${path}`),
    ];
  });
}
