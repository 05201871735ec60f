import { choicesOfType } from "../../common/field-types/index.ts";
import { entityOf, fieldOf, rootOf } from "../../language/model/lookup.ts";
import type { Entity, Field } from "../../language/model/model.ts";
import {
  allOf,
  allRecords,
  anyOf,
  equal,
  FALSE,
  fieldRule,
  isFilled,
  member,
  same,
  TRUE,
  thisRecord,
  variable,
} from "../../language/rules/build.ts";
import type { Operation, Rule } from "../../language/rules/tree.ts";
import { recordType, TEXT } from "../../language/rules/types.ts";
import { permitsFor } from "../symbolic/policy.ts";
import type { Capability, Subject } from "./changes.ts";
import { distinctNodesOf, each, fails, ifElse, implies, ME, of, RuleKeys, text } from "./logic.ts";
import { otherThan, type Pairing, type Version } from "./pairing.ts";
import { isAbility, Permissions, type Way } from "./permissions.ts";
import { type ReadingAfter, SUBJECT, type Write } from "./reading.ts";
import { type Column, SharedData } from "./shared-data.ts";

/** Asks for a user and data of which `goal` is true. Any such is something that only the allowing version allows. */
export interface Question {
  readonly goal: Rule;
  /** The table of each variable but `me`. */
  readonly variables: ReadonlyMap<string, string>;
  /** Only those who hold it are asked about. Where no person acts, it is `auto`, `timer` or `effect`. */
  readonly role: string;
  readonly capability: Capability;
  /** As a grant names them; null stands for the record. */
  readonly paths: readonly (string | null)[];
  /** Of the allowing version. */
  readonly line: number | null;
  /** Why data that meets the goal may show no difference after all; null if it must. */
  readonly doubt: string | null;
  /** The first whose rule is true of an example is said with it. */
  readonly remarks?: readonly { readonly rule: Rule; readonly text: string }[];
}

interface FieldValue {
  readonly field: Field;
  readonly value: Rule;
}

const IN_TIME_ZONE: ReadonlySet<Operation> = new Set([
  "today",
  "parseInstant",
  "dateOfInstant",
  "instantOfDate",
  "instantPlusMonths",
]);

/** One ability or action on one entity, in one direction: what `allowing` allows, and the other version does not. */
export class Comparison {
  readonly data: SharedData;
  readonly can: string;
  readonly entity: Entity;
  /** The entity in the other version. */
  readonly counterpart: Entity | null;
  /** The ability or action in the other version. */
  readonly otherCan: string | null;
  readonly own: Permissions;
  readonly other: Permissions;
  readonly ownWays: readonly Way[];
  readonly otherWays: readonly Way[];
  readonly #write: Write | null;
  readonly #keys = new RuleKeys();

  constructor(pairing: Pairing, { allowing, entity, can }: Subject) {
    this.data = new SharedData(pairing, allowing);
    this.can = can;
    this.entity = entityOf(pairing[allowing], entity);
    this.counterpart = pairing.entity(allowing, entity);
    this.otherCan = isAbility(can) ? can : pairing.action(allowing, this.entity, can);
    this.#write = can === "create" || can === "update" ? this.#anyWrite(can) : null;
    this.own = new Permissions(this.data, allowing, this.#write);
    this.other = new Permissions(this.data, otherThan(allowing), this.#write);
    this.ownWays = this.own.ways(this.entity, can);
    this.otherWays =
      this.counterpart && this.otherCan ? this.other.ways(this.counterpart, this.otherCan) : [];
  }

  get allowing(): Version {
    return this.data.allowing;
  }

  /** The variables of a question about a record of that entity, or of the one that is compared. */
  variables(entity: Entity = this.entity): Map<string, string> {
    return new Map([["this", this.data.table(this.allowing, entity.name)]]);
  }

  /** The other version's ways that cover a path, or with null the record. */
  covering(path: string | null): Way[] {
    if (path === null) return [...this.otherWays];
    const there = this.data.pairing.path(this.allowing, this.entity, path);
    return this.otherWays.filter(({ paths }) => there !== null && paths.has(there));
  }

  /** Whether two rules, one of each version, are sure to give the same. */
  areAlike(own: Rule, other: Rule): boolean {
    return this.#keys.of(own) === this.#keys.of(other) && !this.dependsOnZone(own);
  }

  /** That two rules, one of each version, give the same. Lists count only if they are written alike. */
  areEqual(own: Rule, other: Rule): Rule {
    if (this.areAlike(own, other)) return TRUE;
    const kinds = new Set([own, other].map(({ type }) => type.kind));
    kinds.delete("null");
    return kinds.size > 1 || kinds.has("list") ? FALSE : same(own, other);
  }

  /** As `areEqual`, for values of one field, whose choices may have been renamed. */
  holdSame(own: FieldValue, other: FieldValue): Rule {
    const [before, after] = this.allowing === "new" ? [other, own] : [own, other];
    if (own.field.ruleType.kind === "list") return this.areEqual(own.value, other.value);
    const renamed = choicesOfType(before.field.type).reduce((rest, choice) => {
      const label = this.data.pairing.choice(before.field, after.field, choice) ?? choice;
      return label === choice ? rest : ifElse(equal(before.value, text(choice)), text(label), rest, TEXT);
    }, before.value);
    return this.areEqual(renamed, after.value);
  }

  /** The solver knows one time zone, so nothing that depends on it can be compared across a change of it. */
  dependsOnZone(rule: Rule): boolean {
    const { pairing } = this.data;
    if (pairing.old.timeZone === pairing.new.timeZone) return false;
    return distinctNodesOf(rule).some((node) => node.kind === "apply" && IN_TIME_ZONE.has(node.operation));
  }

  /** What is true of any real user and write, as far as it bears on the columns that the goal reads. */
  assumptionsFor(goal: Rule): Rule {
    const assumed = new Map<Column, Rule>();
    for (let rule = goal; ; rule = allOf([goal, ...assumed.values()])) {
      const fresh = this.data.columnsIn(rule).filter((column) => !assumed.has(column));
      if (fresh.length === 0) return allOf([...assumed.values()]);
      for (const column of fresh)
        assumed.set(column, allOf([...this.#uniqueness(column), ...this.#assumedOf(column)]));
    }
  }

  #anyWrite(kind: Write["kind"]): Write {
    const permits = permitsFor(this.data.pairing[this.allowing], this.entity, kind);
    const paths = new Set(permits.flatMap(({ fields }) => [...fields]));
    return { kind, paths, table: this.data.table(this.allowing, this.entity.name) };
  }

  /** Each Unique that begins with the column. Without it, two users with one address would make a difference. */
  #uniqueness({ source, purpose }: Column): Rule[] {
    if (!source || purpose !== "stored") return [];
    const { entity, field } = source;
    const all = this.data.records(this.allowing, entity.name);
    return entity.unique
      .map(({ fields }) => fields)
      .filter(([first]) => first === field.name)
      .map((names) => {
        const values = names.map((name) => this.own.before.field(entity, fieldOf(entity, name)));
        const clash = (one: Rule, other: Rule): Rule =>
          allOf([
            fails(equal(one, other)),
            ...values.map((value) => equal(of(one, value), of(other, value))),
          ]);
        return fails(each("some", all, (one) => each("some", all, (other) => clash(one, other), "other")));
      });
  }

  #assumedOf(column: Column): Rule[] {
    const { table, field, purpose } = column;
    const value = fieldRule(thisRecord(table), field);
    if (table === "user" && field.name === "active") return [implies(isFilled(ME), of(ME, value))];
    const write = this.#write;
    if (!write) return [];
    if (purpose === "given" || purpose === "added" || purpose === "removed")
      return this.#assumedOfFlag(column, value);
    if (write.kind !== "create" || !("entity" in field.type) || field.type.entity !== write.table) return [];
    if (column.isLinkToParent) return [];
    // Nothing refers to a record that is being made.
    const subject = variable(SUBJECT, recordType(write.table));
    const refers = field.type.kind === "many" ? member(subject, value) : equal(value, subject);
    return [fails(each("some", allRecords(table), (item) => of(item, refers)))];
  }

  /** A write gives only what the allowing version lets it, and a create gives what is required. */
  #assumedOfFlag(column: Column, flag: Rule): Rule[] {
    const { own, data, allowing } = this;
    const after = own.after as ReadingAfter;
    if (!column.source) return [];
    const { entity, field } = column.source;
    const path = rootOf(own.model, entity).prefix + (column.purpose === "given" ? field.name : "id");
    const isAllowed = anyOf(
      this.ownWays.filter(({ paths }) => paths.has(path)).map(({ condition }) => condition),
    );
    const ofAny = (condition: Rule): Rule =>
      entity.parent
        ? each("some", data.records(allowing, entity.name), (item) =>
            of(item, allOf([after.isWritten(entity), condition])),
          )
        : condition;
    const isNeeded =
      this.can === "create" && field.required === true && !field.managed && field.ruleType.kind !== "list";
    return [
      implies(ofAny(flag), isAllowed),
      fails(ofAny(allOf([flag, column.purpose === "given" ? this.#namesHidden(entity, field) : FALSE]))),
      ...(isNeeded ? [fails(ofAny(fails(isFilled(after.field(entity, field)))))] : []),
    ];
  }

  /** To give a reference, one must be able to read its target, unless it is there already. */
  #namesHidden(entity: Entity, field: Field): Rule {
    if (field.type.kind !== "reference") return FALSE;
    const { access, before, model } = this.own;
    const input = this.data.value(this.allowing, entity, field, "input");
    const isKept = this.can === "update" ? equal(input, before.field(entity, field)) : FALSE;
    const isReadable = of(input, before.rule(access.reads(entityOf(model, field.type.entity))));
    return allOf([isFilled(input), fails(isKept), fails(isReadable)]);
  }
}
