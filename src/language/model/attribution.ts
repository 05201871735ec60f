import { isToOne } from "../../common/field-types/index.ts";
import { IMPLIED_ROLES } from "../../common/syntax/keywords.ts";
import { memoized } from "../../common/values/cache.ts";
import type { Effect, Iteration, Rule } from "../rules/tree.ts";
import { childrenOf, freeVariables } from "../rules/walk.ts";
import { entityOf, fieldOf, rootOf } from "./lookup.ts";
import type { Entity, Field, Grant, Model } from "./model.ts";
import { holderConditions } from "./private-links.ts";
import { Site } from "./sites.ts";
import { type Trigger, triggersOf } from "./triggers.ts";
import { isUniqueAlone } from "./unique.ts";

/** Where one kind of write by a person could name them. It is read off the specification, never the data. */
export interface Attribution {
  /** The fields in which it stores its actor, or (`isNeeded`) which must hold them for the write to be allowed. */
  readonly fields: { readonly site: Site; readonly field: Field; readonly isNeeded?: true }[];
  /** The history entries that it can add. `byEffect` is false for that of the request itself. */
  readonly entries: { readonly site: Site; readonly operation: string; readonly byEffect: boolean }[];
  /** The records that it can make, whose `created_by` is the actor. */
  readonly made: Site[];
}

export function attributionOf(model: Model, trigger: Trigger): Attribution {
  return new Tracer(model).trace(trigger);
}

/** Those that put the actor in some field. */
export const attributionsOf: (model: Model) => readonly Attribution[] = memoized((model: Model) =>
  triggersOf(model)
    .map((trigger) => attributionOf(model, trigger))
    .filter(({ fields }) => fields.length > 0),
);

/** Where a variable's records are, and whether it tells who the actor is. */
interface Bound {
  readonly site: Site | null;
  readonly isActor: boolean;
  /** For an item: the fields that its list takes it from. */
  readonly heldIn?: Held[];
}

interface Held {
  readonly site: Site;
  readonly field: Field;
}

/** The list, if the rule gives only items of it: one, some or all, in any order. */
function pickedFrom(rule: Rule): Rule | null {
  const picks = ["filter", "index", "item-at", "sort", "reverse", "distinct"].includes(rule.kind);
  return picks && "list" in rule ? rule.list : null;
}

type Variables = ReadonlyMap<string, Bound>;

class Tracer {
  readonly #model: Model;
  readonly #found: Attribution = { fields: [], entries: [], made: [] };
  readonly #followed = new Map<readonly Effect[], Set<Site>>();
  /** For each entity, the site of its records that nothing joins to the request's. */
  readonly #unrelated = new Map<string, Site>();

  constructor(model: Model) {
    this.#model = model;
  }

  trace(trigger: Trigger): Attribution {
    switch (trigger.kind) {
      case "create":
      case "update": {
        const { kind, entity } = trigger;
        const site = this.#begin(entity, kind);
        if (kind === "create") this.#make(site);
        this.#writeParts(site, kind);
        for (const { can, entity: name, where, roles } of this.#model.grants)
          if (can === kind && name === entity.name)
            this.#require(site, where, kind === "update" ? roles : []);
        break;
      }
      case "action": {
        const { action, row, entity } = trigger;
        const site = this.#begin(entity, action.name);
        this.#require(site, row.when, row.by.kind === "roles" ? row.by.roles : []);
        if (row.by.kind === "roles")
          for (const rule of holderConditions(this.#model, entity.name, row.by.roles))
            this.#tie(rule, site, this.#about(site));
        this.#follow(row.does, site);
        this.#follow(entity.onUpdate, site);
        break;
      }
      // A delete sets off no effect, and the others have no actor.
      case "delete":
      case "timer":
      case "call end":
      case "receive":
      case "mail":
      case "schedule":
      case "account":
      case "starting rows":
      case "import as is":
        break;
      default:
        trigger satisfies never;
    }
    return this.#found;
  }

  #begin(entity: Entity, operation: string): Site {
    const site = new Site(entity);
    this.#found.entries.push({ site, operation, byEffect: false });
    return site;
  }

  /** The input may add parts at any depth and, in an update, change them. */
  #writeParts(site: Site, kind: "create" | "update"): void {
    if (kind === "update") this.#follow(site.entity.onUpdate, site);
    for (const field of site.entity.fields.values()) {
      if (field.type.kind !== "parts") continue;
      const parts = site.along(this.#model, field) ?? this.#anyOf(field.type.entity);
      const { root, prefix } = rootOf(this.#model, parts.entity);
      const mayAdd = ({ can, entity, fields }: Grant): boolean =>
        can === kind && entity === root.name && fields.has(`${prefix}id`);
      // Admin writes every User without a grant.
      if (root.name === "user" || this.#model.grants.some(mayAdd)) this.#make(parts);
      this.#writeParts(parts, kind);
    }
  }

  #make(site: Site, given: readonly string[] = []): void {
    this.#found.made.push(site);
    for (const field of site.entity.fields.values()) {
      if (field.default && !given.includes(field.name) && this.#tellsActor(field.default, this.#about(site)))
        this.#found.fields.push({ site, field });
    }
    this.#follow(site.entity.onCreate, site);
  }

  /** Whoever passes `referee = me` is the referee, and so is one whose role can read the record only so. */
  #require(site: Site, condition: Rule | null, roles: readonly string[]): void {
    const reading = (names: readonly string[]): (Rule | null)[] =>
      this.#model.grants
        .filter(
          ({ can, entity, roles: given }) =>
            can === "read" && entity === site.entity.name && given.some((role) => names.includes(role)),
        )
        .map(({ where }) => where);
    if (condition && this.#tie(condition, site, this.#about(site))) return;
    for (const role of roles) {
      if (reading([role, ...IMPLIED_ROLES]).includes(null)) continue;
      const own = reading([role]);
      for (const where of own.length > 0 ? own : reading(IMPLIED_ROLES))
        if (where) this.#tie(where, site, this.#about(site));
    }
  }

  /** Notes the fields of the record and its parts that the rule finds `me` in, and says if there are any. */
  #tie(rule: Rule, subject: Site, variables: Variables): boolean {
    if (rule.kind === "and" || rule.kind === "or")
      return rule.items.map((item) => this.#tie(item, subject, variables)).includes(true);
    if (rule.kind === "some") return this.#tie(rule.body, subject, this.#withItem(rule, variables));
    const sides = rule.kind === "equal" || rule.kind === "member" ? childrenOf(rule) : [];
    const other =
      sides.some((side) => this.#tellsActor(side, variables)) &&
      sides.find((side) => !freeVariables(side).has("me"));
    const held = (other ? this.#fieldsGiving(other, variables) : []).filter(
      ({ site }) => rootOf(this.#model, site.entity).root === subject.entity,
    );
    for (const { site, field } of held)
      if (!field.system) this.#found.fields.push({ site, field, isNeeded: true });
    return held.length > 0;
  }

  /** The fields whose value, or one of whose items, the rule can give as it is. */
  #fieldsGiving(rule: Rule, variables: Variables): Held[] {
    const of = (each: Rule): Held[] => this.#fieldsGiving(each, variables);
    if (rule.kind === "variable") return variables.get(rule.name)?.heldIn ?? [];
    if (rule.kind === "list" || rule.kind === "concatenate") return rule.items.flatMap(of);
    if (rule.kind === "if") return [rule.yes, rule.no].flatMap(of);
    const list = pickedFrom(rule);
    if (list) return of(list);
    if (rule.kind === "map") return this.#fieldsGiving(rule.body, this.#withItem(rule, variables));
    const site = rule.kind === "field" && this.#siteOf(rule.of, variables);
    if (!site || rule.kind !== "field") return [];
    const field = fieldOf(site.entity, rule.field);
    return [
      { site, field },
      ...(field.formula ? this.#fieldsGiving(field.formula.rule, this.#about(site)) : []),
    ];
  }

  #withItem({ list, variable }: Iteration, variables: Variables): Variables {
    const site = this.#siteOf(list, variables);
    return new Map(variables).set(variable, {
      site,
      isActor: false,
      heldIn: this.#fieldsGiving(list, variables),
    });
  }

  #follow(effects: readonly Effect[], site: Site): void {
    const sites = this.#followed.get(effects) ?? new Set();
    this.#followed.set(effects, sites);
    if (sites.has(site)) return;
    sites.add(site);
    this.#run(effects, this.#about(site));
  }

  #run(effects: readonly Effect[], start: Variables): void {
    let variables = start;
    for (const effect of effects) {
      switch (effect.kind) {
        case "assign": {
          const site = this.#siteOf(effect.record, variables) ?? this.#anyOf(effect.entity);
          if (this.#tellsActor(effect.value, variables))
            this.#found.fields.push({ site, field: fieldOf(site.entity, effect.field) });
          this.#change(site, "update");
          break;
        }
        case "create": {
          const site = this.#create(effect, variables);
          if (effect.as) variables = new Map(variables).set(effect.as, { site, isActor: false });
          break;
        }
        case "delete": {
          const site = this.#siteOf(effect.record, variables) ?? this.#anyOf(effect.entity);
          const holder = this.#holderOf(site);
          if (holder) this.#change(holder, "update");
          else this.#found.entries.push({ site, operation: "delete", byEffect: true });
          break;
        }
        case "take": {
          const site = this.#siteOf(effect.record, variables) ?? this.#anyOf(effect.entity);
          for (const { does } of site.entity.workflow?.actions.get(effect.action)?.rows ?? [])
            this.#follow(does, site);
          this.#change(site, effect.action);
          break;
        }
        case "for": {
          const item = {
            site: this.#siteOf(effect.list, variables),
            isActor: this.#tellsActor(effect.list, variables),
          };
          this.#run(effect.body, new Map(variables).set(effect.variable, item));
          break;
        }
        case "let": {
          const site = this.#siteOf(effect.value, variables);
          const isActor = this.#tellsActor(effect.value, variables);
          variables = new Map(variables).set(effect.variable, { site, isActor });
          break;
        }
        case "do": {
          const record = {
            site: this.#siteOf(effect.record, variables) ?? this.#anyOf(effect.entity),
            isActor: this.#tellsActor(effect.record, variables),
          };
          this.#run(effect.body, new Map(variables).set(effect.variable, record).set(effect.past, record));
          break;
        }
        case "if":
          this.#run(effect.body, variables);
          break;
        case "call":
          break;
        default:
          effect satisfies never;
      }
    }
  }

  #create({ entity: name, values }: Effect & { readonly kind: "create" }, variables: Variables): Site {
    const entity = entityOf(this.#model, name);
    const [linked] = values.flatMap(({ field, value }): Site | [] => {
      const link = fieldOf(entity, field);
      const target = isToOne(link.type) ? this.#siteOf(value, variables) : null;
      return target?.holders(entity, link) ?? [];
    });
    const site = linked ?? this.#anyOf(name);
    for (const { field, value } of values)
      if (this.#tellsActor(value, variables))
        this.#found.fields.push({ site, field: fieldOf(entity, field) });
    this.#make(
      site,
      values.map(({ field }) => field),
    );
    const holder = this.#holderOf(site);
    if (holder) this.#change(holder, "update");
    else this.#found.entries.push({ site, operation: "create", byEffect: true });
    return site;
  }

  /** A part's changes are in the history of the record that holds it. */
  #change(site: Site, operation: string): void {
    this.#follow(site.entity.onUpdate, site);
    const holder = this.#holderOf(site);
    if (holder) this.#change(holder, operation);
    else this.#found.entries.push({ site, operation, byEffect: true });
  }

  #holderOf(site: Site): Site | null {
    const { parent } = site.entity;
    return (
      parent && (site.along(this.#model, fieldOf(site.entity, parent.field)) ?? this.#anyOf(parent.entity))
    );
  }

  #anyOf(entity: string): Site {
    const site = this.#unrelated.get(entity) ?? new Site(entityOf(this.#model, entity));
    this.#unrelated.set(entity, site);
    return site;
  }

  #about(site: Site): Variables {
    const itself: Bound = { site, isActor: false };
    return new Map([
      ["this", itself],
      ["old", itself],
      ["me", { site: null, isActor: true }],
    ]);
  }

  /** Null unless the rule is a path, perhaps filtered, from a record whose site is known. */
  #siteOf(rule: Rule, variables: Variables): Site | null {
    if (rule.kind === "variable") return variables.get(rule.name)?.site ?? null;
    const list = pickedFrom(rule);
    if (list) return this.#siteOf(list, variables);
    if (rule.kind === "map") {
      const item = { site: this.#siteOf(rule.list, variables), isActor: false };
      return this.#siteOf(rule.body, new Map(variables).set(rule.variable, item));
    }
    if (rule.kind !== "field") return null;
    const site = this.#siteOf(rule.of, variables);
    return site?.along(this.#model, fieldOf(site.entity, rule.field)) ?? null;
  }

  /** `me`, `me.name` and `Staff[user = me][1]` tell who the actor is. `me.company` and `owner = me` do not. */
  #tellsActor(rule: Rule, variables: Variables): boolean {
    if (rule.type.kind === "boolean") return false;
    if (rule.kind === "variable") return variables.get(rule.name)?.isActor ?? false;
    if (rule.kind === "filter" && this.#comparesActor(rule.body, variables)) return true;
    if (rule.kind === "about") {
      const site = this.#siteOf(rule.record, variables);
      const record = { site, isActor: this.#tellsActor(rule.record, variables) };
      return this.#tellsActor(rule.body, new Map(variables).set("this", record));
    }
    if ("body" in rule) {
      const source = "record" in rule ? rule.record : rule.list;
      if (this.#tellsActor(source, variables)) return true;
      // The name hides any outer one, which may be of another entity.
      const item = { site: this.#siteOf(source, variables), isActor: false };
      return this.#tellsActor(rule.body, new Map(variables).set(rule.variable, item));
    }
    if (rule.kind !== "field") return childrenOf(rule).some((child) => this.#tellsActor(child, variables));
    const entity = entityOf(this.#model, rule.entity);
    const field = fieldOf(entity, rule.field);
    const site = this.#siteOf(rule.of, variables);
    if (field.system && field.name === "created_by" && site && this.#found.made.includes(site)) return true;
    const identifies =
      ["id", "name", entity.title].includes(field.name) ||
      field.sequence !== null ||
      (field.type.kind === "referrers" && entity.name === "user") ||
      isUniqueAlone(entity, field.name) ||
      (field.formula !== null &&
        this.#tellsActor(field.formula.rule, new Map([["this", { site: null, isActor: true }]])));
    return identifies && this.#tellsActor(rule.of, variables);
  }

  #comparesActor(rule: Rule, variables: Variables): boolean {
    if (rule.kind === "equal") return childrenOf(rule).some((side) => this.#tellsActor(side, variables));
    return rule.kind === "and" && rule.items.some((item) => this.#comparesActor(item, variables));
  }
}
