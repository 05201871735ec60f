import { isWayBack, placesOf } from "../../common/field-types/index.ts";
import { emptyValue, fitValue, holdsFreeText, normalizationOf } from "../../common/field-types/values.ts";
import { Decimal } from "../../common/values/decimal.ts";
import { isTextCopy } from "../../language/model/copies.ts";
import { entityOf, fieldOf, rootOf } from "../../language/model/lookup.ts";
import type { Entity, Field, Model } from "../../language/model/model.ts";
import {
  allOf,
  apply,
  equal,
  FALSE,
  literal,
  member,
  nothing,
  TRUE,
  thisRecord,
  variable,
} from "../../language/rules/build.ts";
import type { Rule, RuleOf } from "../../language/rules/tree.ts";
import {
  DATE_TIME,
  INTEGER,
  listType,
  recordType,
  scaleOf,
  TEXT,
  type Type,
} from "../../language/rules/types.ts";
import { mapChildren } from "../../language/rules/walk.ts";
import { each, fails, ifElse, ME, of, text } from "./logic.ts";
import type { Version } from "./pairing.ts";
import type { SharedData } from "./shared-data.ts";

/** The record that a write is to, for rules in which `this` has become another. */
export const SUBJECT = "subject";

/** A create or an update that both versions are asked to allow. What it gives is left open, in columns. */
export interface Write {
  readonly kind: "create" | "update";
  /** The table of the record. */
  readonly table: string;
  /** The paths that it may give, as the allowing version names them. */
  readonly paths: ReadonlySet<string>;
}

/** Marks the rule that stands for a formula, so that an example can give its value. */
export interface Shown {
  readonly shows: { readonly label: string; readonly version: Version; readonly isAfter: boolean };
}

/**
 * One version's rules as rules about the shared data: formulas are inlined, ways back become filters, and names and
 * choices follow their renames. What the two versions say alike then has the same key.
 */
export class Reading {
  readonly version: Version;
  readonly model: Model;
  readonly data: SharedData;
  protected readonly write: Write | null;
  readonly #rules = new Map<Rule, Rule>();
  readonly #fields = new Map<string, Rule>();

  /** It reads the data as it is before `write`. */
  constructor(data: SharedData, version: Version, write: Write | null) {
    this.data = data;
    this.version = version;
    this.model = data.pairing[version];
    this.write = write;
  }

  rule(rule: Rule): Rule {
    const known = this.#rules.get(rule) ?? this.#translated(rule, new Map(), 0);
    this.#rules.set(rule, known);
    return known;
  }

  /** As a rule about `this`. */
  field(entity: Entity, field: Field): Rule {
    const key = `${entity.name}.${field.name}`;
    const known = this.#fields.get(key) ?? this.#field(entity, field);
    this.#fields.set(key, known);
    return known;
  }

  /** What a formula gives where it is not frozen. */
  live(field: Field, rule: Rule): Rule {
    return fitted(field, this.rule(rule));
  }

  /** What a Default gives: the counterpart of `fittedValue`. */
  defaulted(field: Field, rule: Rule): Rule {
    const { type } = field;
    if (!holdsFreeText(type) || rule.type.kind !== "text" || isTextCopy(this.model, type, rule))
      return this.live(field, rule);
    if (rule.kind === "if")
      return ifElse(
        this.rule(rule.condition),
        this.defaulted(field, rule.yes),
        this.defaulted(field, rule.no),
        TEXT,
      );
    const reading = rule.kind === "literal" ? fitValue(type, rule.value) : null;
    if (reading && "value" in reading) return literal(reading.value, TEXT);
    const operation = normalizationOf(type) === "compose" ? "tidiedText" : "tidiedLine";
    return fitted(field, apply(operation, [this.rule(rule)], TEXT));
  }

  protected stored(entity: Entity, field: Field): Rule {
    return this.data.value(this.version, entity, field, "stored");
  }

  protected records(entity: Entity): Rule {
    return this.without(entity, this.write?.kind === "update" ? this.reshaped(entity, "added") : FALSE);
  }

  protected isFrozen(_entity: Entity, when: Rule): Rule {
    return this.rule(when);
  }

  protected without(entity: Entity, condition: Rule): Rule {
    const all = this.data.records(this.version, entity.name);
    return condition === FALSE ? all : each("filter", all, (item) => of(item, fails(condition)));
  }

  /** Whether `this` is the record that is written, or one of its parts. */
  isWritten(entity: Entity): Rule {
    const table = this.data.table(this.version, rootOf(this.model, entity).root.name);
    if (table !== this.write?.table) return FALSE;
    if (!entity.parent) return equal(thisRecord(table), variable(SUBJECT, recordType(table)));
    const parent = this.data.value(this.version, entity, fieldOf(entity, entity.parent.field), "stored");
    return of(parent, this.isWritten(entityOf(this.model, entity.parent.entity)));
  }

  /** Whether the write adds, or removes, the part `this`. */
  reshaped(entity: Entity, how: "added" | "removed"): Rule {
    if (!entity.parent || !this.mayGive(entity, "id")) return FALSE;
    const flag = this.data.flag(this.version, entity, fieldOf(entity, entity.parent.field), how);
    return allOf([this.isWritten(entity), flag]);
  }

  protected mayGive(entity: Entity, name: string): boolean {
    const { root, prefix } = rootOf(this.model, entity);
    if (this.data.table(this.version, root.name) !== this.write?.table) return false;
    const isOwn = this.version === this.data.allowing;
    const path = isOwn ? prefix + name : this.data.pairing.path(this.version, root, prefix + name);
    return path !== null && this.write.paths.has(path);
  }

  #field(entity: Entity, field: Field): Rule {
    const { formula, type } = field;
    const self = thisRecord(this.data.table(this.version, entity.name));
    if (field.system && field.name === "id")
      return {
        kind: "field",
        of: self,
        entity: this.data.table(this.version, entity.name),
        field: "id",
        type: TEXT,
      };
    if (isWayBack(type)) {
      const source = entityOf(this.model, type.entity);
      const via = this.field(source, fieldOf(source, type.via));
      return each("filter", this.records(source), (item) =>
        via.type.kind === "list" ? member(self, of(item, via)) : equal(of(item, via), self),
      );
    }
    if (!formula) return this.stored(entity, field);
    const live = this.live(field, formula.rule);
    const value = formula.frozenWhen
      ? ifElse(
          this.isFrozen(entity, formula.frozenWhen),
          this.data.value(this.version, entity, field, "frozen"),
          live,
          this.#type(field.ruleType),
        )
      : live;
    const shown: Rule & Shown = {
      kind: "about",
      record: self,
      body: value,
      type: value.type,
      shows: { label: field.label, version: this.version, isAfter: this instanceof ReadingAfter },
    };
    return shown;
  }

  /** Bound variables are named by their depth, as the checker's own numbers depend on the rest of the rule. */
  #translated(rule: Rule, names: ReadonlyMap<string, string>, depth: number): Rule {
    const inner = (child: Rule): Rule => this.#translated(child, names, depth);
    const type = this.#type(rule.type);
    if (rule.kind === "variable") return variable(names.get(rule.name) ?? rule.name, type);
    if (rule.kind === "all") return this.records(entityOf(this.model, rule.entity));
    if (rule.kind === "readable") throw new Error("can read() must be replaced by the grants");
    if (rule.kind === "field") {
      const entity = entityOf(this.model, rule.entity);
      return of(inner(rule.of), this.field(entity, fieldOf(entity, rule.field)));
    }
    if (rule.kind === "about") return of(inner(rule.record), inner(rule.body));
    const holding = rule.kind === "member" ? this.#holding(rule, inner) : null;
    if (holding) return holding;
    if (!("variable" in rule)) return { ...mapChildren(rule, inner), type };
    const name = `item${depth}`;
    const body = this.#translated(rule.body, new Map(names).set(rule.variable, name), depth + 1);
    if (rule.kind === "ancestors") return { ...rule, record: inner(rule.record), variable: name, body, type };
    return { ...rule, list: inner(rule.list), variable: name, body, type };
  }

  /** `"Manager" in me.roles`, in a form that a new role does not change. */
  #holding({ item, list }: RuleOf<"member">, inner: (child: Rule) => Rule): Rule | null {
    if (item.kind !== "literal" || typeof item.value !== "string" || list.kind !== "field") return null;
    const entity = entityOf(this.model, list.entity);
    const field = fieldOf(entity, list.field);
    const isWritten = this instanceof ReadingAfter && this.isWritten(entity) !== FALSE;
    if (field.type.kind !== "any of" || field.formula || isWritten) return null;
    return equal(of(inner(list.of), this.data.holds(this.version, entity, field, item.value)), TRUE);
  }

  #type(type: Type): Type {
    if (type.kind === "list") return listType(this.#type(type.item));
    return type.kind === "record" ? recordType(this.data.table(this.version, type.entity)) : type;
  }
}

/** Reads the data with a write's input and defaults in it, and before any effect: when its grant is asked again. */
export class ReadingAfter extends Reading {
  readonly #before: Reading;
  /** The fields whose Default is being worked out. Only another record's can be read then. */
  readonly #filling: readonly Field[];

  constructor(before: Reading, write: Write, filling: readonly Field[] = []) {
    super(before.data, before.version, write);
    this.#before = before;
    this.#filling = filling;
  }

  /** Whether the write gives that field of `this`. */
  gives(entity: Entity, field: Field): Rule {
    if (!this.mayGive(entity, field.name) || field.system) return FALSE;
    return allOf([this.isWritten(entity), this.data.flag(this.version, entity, field, "given")]);
  }

  protected override stored(entity: Entity, field: Field): Rule {
    const before = this.#before.field(entity, field);
    if (field.type.kind === "part of" || this.#filling.includes(field)) return before;
    const isNew = this.#isNew(entity);
    const kept = isNew === FALSE ? before : ifElse(isNew, this.#initial(entity, field), before);
    const gives = this.gives(entity, field);
    return gives === FALSE
      ? kept
      : ifElse(gives, this.data.value(this.version, entity, field, "input"), kept);
  }

  protected override records(entity: Entity): Rule {
    if (this.write?.kind === "update") return this.without(entity, this.reshaped(entity, "removed"));
    // A Default does not yet see the new record in any list.
    return this.without(entity, this.#filling.length > 0 && !entity.parent ? this.isWritten(entity) : FALSE);
  }

  /** A value freezes only at the end of a write. */
  protected override isFrozen(entity: Entity, when: Rule): Rule {
    return allOf([fails(this.#isNew(entity)), this.#before.rule(when), this.rule(when)]);
  }

  #isNew(entity: Entity): Rule {
    return this.write?.kind === "create" ? this.isWritten(entity) : this.reshaped(entity, "added");
  }

  #initial(entity: Entity, field: Field): Rule {
    const empty = literal(emptyValue(field.type), this.#before.field(entity, field).type);
    if (field.default) {
      const filling = new ReadingAfter(this.#before, this.write as Write, [...this.#filling, field]);
      return filling.defaulted(field, field.default);
    }
    if (!field.system) return empty;
    if (field.name === "state") return text(entity.workflow?.starts ?? "");
    if (field.name === "created_by") return ME;
    return field.name === "version" ? literal(Decimal.of(1), INTEGER) : apply("now", [], DATE_TIME);
  }
}

/** The counterpart of `formulaValue`. */
function fitted({ type, ruleType }: Field, value: Rule): Rule {
  if (ruleType.kind === "boolean") return equal(value, TRUE);
  if (ruleType.kind === "number" && scaleOf(value.type) > ruleType.scale)
    return apply("round", [value, literal(Decimal.of(placesOf(type)), INTEGER)], ruleType);
  if (ruleType.kind !== "text") return value;
  const filled = ifElse(equal(value, text("")), nothing(TEXT), value, TEXT);
  return normalizationOf(type) === "trim and lower case" ? apply("lower", [filled], TEXT) : filled;
}
