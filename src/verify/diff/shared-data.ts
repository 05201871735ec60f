import { choicesOfType } from "../../common/field-types/index.ts";
import type { FieldType } from "../../common/protocol/field-type.ts";
import { newField } from "../../language/compiler/read/built-in-fields.ts";
import { fieldOf } from "../../language/model/lookup.ts";
import type { Entity, Field, Model } from "../../language/model/model.ts";
import {
  allOf,
  allRecords,
  anyOf,
  equal,
  fieldRule,
  literal,
  member,
  thisRecord,
} from "../../language/rules/build.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { listType, TEXT } from "../../language/rules/types.ts";
import { distinctNodesOf, each, ifElse, text } from "./logic.ts";
import { otherThan, type Pairing, type Version } from "./pairing.ts";

/**
 * `stored` is a field's value, and `frozen` that of a frozen formula. The others describe a write: whether it gives the
 * field, with what value, and whether it adds or removes the part.
 */
export type Purpose = "stored" | "frozen" | "given" | "input" | "added" | "removed";

/** One value that each record of a table has, whichever version reads it. */
export interface Column {
  readonly table: string;
  readonly field: Field;
  readonly purpose: Purpose;
  /** What it stands for in the allowing version; null if only the other has it. */
  readonly source: { readonly entity: Entity; readonly field: Field } | null;
  readonly isLinkToParent: boolean;
  /** Its type changes so much that each version has a column of its own, and nothing relates the two. */
  readonly isConverted: boolean;
  /** The label of each choice that it can hold, as the allowing version has it if it does. */
  readonly labels: ReadonlyMap<string, string>;
}

/** One field in both versions, if they can share its values. */
interface Sharing {
  readonly old: Field | null;
  readonly new: Field | null;
  readonly isConverted: boolean;
}

/**
 * The data that both versions are asked about: plain tables, with a column for every stored field of either.
 * Where they differ in what a field may hold, it holds what the `allowing` version lets it.
 */
export class SharedData {
  readonly pairing: Pairing;
  readonly allowing: Version;
  readonly #tables = new Map<string, { entity: Entity; columns: Map<string, Column> }>();

  constructor(pairing: Pairing, allowing: Version) {
    this.pairing = pairing;
    this.allowing = allowing;
    for (const version of [otherThan(allowing), allowing]) {
      for (const entity of pairing[version].entities.values())
        this.#tables.set(this.table(version, entity.name), { entity, columns: new Map() });
    }
  }

  table(version: Version, entity: string): string {
    return version === "new" ? entity : (this.pairing.entity("old", entity)?.name ?? `${entity}@old`);
  }

  labelOf(table: string): string {
    return this.#tableNamed(table).entity.label;
  }

  records(version: Version, entity: string): Rule {
    return allRecords(this.table(version, entity));
  }

  /** The field of `this`, in the words of that version: the column holds a renamed choice by its old label. */
  value(version: Version, entity: Entity, field: Field, purpose: "stored" | "frozen" | "input"): Rule {
    const column = this.column(version, entity, field, purpose);
    const value = fieldRule(thisRecord(column.table), column.field);
    const own = choicesOfType(field.type);
    const sources = own.flatMap((label) =>
      this.choicesFor(version, entity, field, label).map((choice) => ({ choice, label })),
    );
    const renames = sources.filter(({ choice, label }) => choice !== label);
    if (field.type.kind !== "any of") {
      return renames.reduce(
        (rest, { choice, label }) => ifElse(equal(value, text(choice)), text(label), rest, TEXT),
        value,
      );
    }
    if (renames.length === 0 && own.join() === choicesOfType(column.field.type).join()) return value;
    return each("filter", literal(own, listType(TEXT)), (item) =>
      anyOf(
        sources.map(({ choice, label }) => allOf([equal(item, text(label)), member(text(choice), value)])),
      ),
    );
  }

  /** Whether an `any of` of `this` holds a choice of that version. It is the same rule in both, as `value` may not be. */
  holds(version: Version, entity: Entity, field: Field, label: string): Rule {
    const column = this.column(version, entity, field, "stored");
    const value = fieldRule(thisRecord(column.table), column.field);
    return anyOf(this.choicesFor(version, entity, field, label).map((choice) => member(text(choice), value)));
  }

  /** What the column may hold for a choice of that version. Several may have been merged into one. */
  choicesFor(version: Version, entity: Entity, field: Field, label: string): string[] {
    const sharing = this.#sharing(version, entity, field);
    const held = choicesOfType(this.column(version, entity, field, "stored").field.type);
    return held.filter((choice) => this.#labelIn(version, sharing, choice) === label);
  }

  /** A truth about `this` and a write. `field` is the part's link to its parent, unless the purpose is `given`. */
  flag(version: Version, entity: Entity, field: Field, purpose: "given" | "added" | "removed"): Rule {
    const column = this.column(version, entity, field, purpose);
    return fieldRule(thisRecord(column.table), column.field);
  }

  column(version: Version, entity: Entity, field: Field, purpose: Purpose): Column {
    const sharing = this.#sharing(version, entity, field);
    const table = this.table(version, entity.name);
    const base = sharing.new?.name ?? `${field.name}@old`;
    const name = purpose === "stored" ? base : `${base}@${purpose}`;
    const { columns } = this.#tableNamed(table);
    let column = columns.get(name);
    if (!column) {
      const own = sharing[this.allowing];
      const leading = own ? this.allowing : version;
      const { label, required, system, managed, line } = sharing[leading] as Field;
      const isFlag = purpose === "given" || purpose === "added" || purpose === "removed";
      const type: FieldType = isFlag ? { kind: "boolean" } : this.#typeOf(sharing, leading);
      const isStamp = system && field.name !== "created_by";
      const isRequired = required === true && (purpose === "stored" || (purpose === "input" && !managed));
      const labels = choicesOfType(type).map(
        (choice) => [choice, this.#labelIn(leading, sharing, choice) ?? choice] as const,
      );
      column = {
        table,
        field: {
          ...newField(label, type, line),
          name,
          required: isRequired || (isStamp && purpose === "stored"),
        },
        purpose,
        source: own ? { entity: this.#tableNamed(table).entity, field: own } : null,
        isLinkToParent: !isFlag && field.type.kind === "part of",
        isConverted: sharing.isConverted,
        labels: new Map(labels),
      };
      columns.set(name, column);
    }
    return column;
  }

  columnNamed(table: string, name: string): Column | undefined {
    return this.#tableNamed(table).columns.get(name);
  }

  columnsIn(rule: Rule): Column[] {
    const columns = distinctNodesOf(rule).flatMap((node) =>
      node.kind === "field" ? (this.columnNamed(node.entity, node.field) ?? []) : [],
    );
    return [...new Set(columns)];
  }

  /** The tables and columns that a rule reads, as a specification with no behaviour but Required. */
  modelFor(rule: Rule, variables: Iterable<string>): Model {
    const columns = this.columnsIn(rule);
    const tables = new Set([
      "user",
      ...variables,
      ...distinctNodesOf(rule).flatMap((node) =>
        node.kind === "all" || node.kind === "field" ? node.entity : [],
      ),
      ...columns.flatMap(({ field: { type } }) => ("entity" in type ? type.entity : [])),
    ]);
    const entities = [...tables].map((name): [string, Entity] => {
      const { entity } = this.#tableNamed(name);
      const own = columns.filter(({ table }) => table === name).map(({ field }) => field);
      const fields = new Map([fieldOf(entity, "id"), ...own].map((field) => [field.name, field]));
      return [name, { ...entity, ...NO_BEHAVIOUR, name, fields }];
    });
    const model = this.pairing[this.allowing];
    return {
      ...model,
      entities: new Map(entities),
      grants: [],
      promises: [],
      screens: [],
      calls: new Map(),
      receivers: [],
      mailReceivers: [],
      schedules: [],
    };
  }

  #tableNamed(table: string): { entity: Entity; columns: Map<string, Column> } {
    const found = this.#tables.get(table);
    if (!found) throw new Error(`There is no table "${table}"`);
    return found;
  }

  #sharing(version: Version, entity: Entity, field: Field): Sharing {
    const other = this.pairing.field(version, entity, field);
    const isAlike = other && this.#holding(version, field) === this.#holding(otherThan(version), other);
    const shared = isAlike && (field.formula === null) === (other.formula === null) ? other : null;
    const isConverted = other !== null && !isAlike;
    return version === "old"
      ? { old: field, new: shared, isConverted }
      : { old: shared, new: field, isConverted };
  }

  /** The same for two fields if a rule can read the values of either as its own. */
  #holding(version: Version, { ruleType }: Field): string {
    const item = ruleType.kind === "list" ? ruleType.item : ruleType;
    return `${ruleType.kind} ${item.kind === "record" ? this.table(version, item.entity) : item.kind}`;
  }

  #typeOf(sharing: Sharing, leading: Version): FieldType {
    const { type } = sharing[leading] as Field;
    if (type.kind === "many") return { kind: "many", entity: this.table(leading, type.entity) };
    if ("entity" in type) return { kind: "reference", entity: this.table(leading, type.entity) };
    if (type.kind === "sequence") return { kind: "text" };
    if (!("choices" in type)) return type;
    const former = sharing.old ? choicesOfType(sharing.old.type) : [];
    const continued = former.map((choice) => this.#labelIn("new", sharing, choice));
    const added = (sharing.new ? choicesOfType(sharing.new.type) : []).filter(
      (choice) => !continued.includes(choice),
    );
    const all = [...former, ...added];
    // Someone may hold a role that only the other version knows, but a record is in one of this version's states.
    const choices =
      type.kind === "any of"
        ? all
        : all.filter((choice) => type.choices.includes(this.#labelIn(leading, sharing, choice) ?? ""));
    return { kind: type.kind, choices };
  }

  /** What a version calls one of a column's choices; null if it has no such choice. */
  #labelIn(version: Version, { old: before, new: after }: Sharing, choice: string): string | null {
    const isFormer = before !== null && choicesOfType(before.type).includes(choice);
    if (version === "old") return isFormer ? choice : null;
    return isFormer && after ? this.pairing.choice(before, after, choice) : choice;
  }
}

const NO_BEHAVIOUR = {
  title: null,
  parent: null,
  unique: [],
  within: null,
  workflow: null,
  onCreate: [],
  onUpdate: [],
  validations: [],
  warnings: [],
  startsWith: [],
} as const satisfies Partial<Entity>;
