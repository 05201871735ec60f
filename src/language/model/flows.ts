import { isToOne } from "../../common/field-types/index.ts";
import { memoized } from "../../common/values/cache.ts";
import { allRecords, fieldRule, isVariable, thisRecord, walk } from "../rules/build.ts";
import type { Effect, Rule } from "../rules/tree.ts";
import { itemType } from "../rules/types.ts";
import { effectsIn, freeVariables, rulesOfEffect } from "../rules/walk.ts";
import { actionRowsOf, rulesOfDelivery, rulesOfSequence } from "./inventory.ts";
import { entityOf, fieldOf, rootOf } from "./lookup.ts";
import type { Call, Entity, Field, Grant, Model } from "./model.ts";
import { reachOf, storedWithin, takingOf } from "./reach.ts";

// What each field's value, and each thing that happens by itself, can depend on: a dependence graph with no regard to order.

/**
 * Something that happens for some values and not for others. `mail` is what an Email says, and `call` how it fares.
 * `time` is that in a record's id.
 */
export type Happening =
  | `${"made" | "deleted" | "time"} ${string}`
  | `${"action" | "timer"} ${string}.${string}`
  | `${"call" | "mail" | "receive" | "schedule"} ${string}`;

/** A grant stands for its verdict. */
export type FlowNode = Field | Grant | Happening;

export interface Flow {
  readonly target: FlowNode;
  readonly sources: readonly Rule[];
  /** What else decides it, in the record of `this`. */
  readonly causes: readonly FlowNode[];
  /** What picks the record that is written. */
  readonly route: readonly Rule[];
  /** The root entity of `this`, if the record that is written can be `this` or its part. */
  readonly home: Entity | null;
  /** Whether the record that is written is `this`, its part, or a new one that refers to it. */
  readonly isLinked: boolean;
  /** True where a sequence's counter carries one record's influence to the next. */
  readonly isByCounter?: true;
}

type Context = Omit<Flow, "target">;

function rootNamed(model: Model, name: string): Entity {
  return rootOf(model, entityOf(model, name)).root;
}

function within(model: Model, entity: string | null, causes: readonly FlowNode[] = []): Context {
  const home = entity === null ? null : rootNamed(model, entity);
  return { sources: [], causes, route: [], home, isLinked: home !== null };
}

export function flowsOf(model: Model): Flow[] {
  return [
    ...[...model.entities.values()].flatMap((entity) => [
      ...flowsOfFields(model, entity),
      ...flowsOfWorkflow(model, entity),
    ]),
    ...[...model.calls.values()].flatMap((call) => flowsOfCall(model, call)),
    ...[...model.receivers, ...model.mailReceivers].flatMap((receiver): Flow[] => {
      const { name, when, effects } = receiver;
      const oncePer = "oncePer" in receiver ? receiver.oncePer : null;
      const target = `receive ${name}` as const;
      // An answer to a record that has been deleted has no thread.
      const causes: FlowNode[] =
        "entity" in receiver && receiver.entity ? [`deleted ${receiver.entity}`] : [];
      return [
        { ...within(model, null, causes), target, sources: [when ?? [], oncePer ?? []].flat() },
        ...refusalsOf(model, target, null, [effects]),
        ...flowsOfEffects(model, effects, within(model, null, [target])),
      ];
    }),
    ...model.schedules.flatMap(({ name, does }): Flow[] => {
      const target = `schedule ${name}` as const;
      return [
        ...refusalsOf(model, target, null, [does]),
        ...flowsOfEffects(model, does, within(model, null, [target])),
      ];
    }),
    ...model.grants.map((grant) => ({
      ...within(model, grant.entity),
      target: grant,
      sources: [grant.where ?? [], entityOf(model, grant.entity).within ?? []].flat(),
    })),
  ];
}

function flowsOfFields(model: Model, entity: Entity): Flow[] {
  const at = within(model, entity.name);
  return [...entity.fields.values()].flatMap((target): Flow[] => {
    const { formula, sequence, type } = target;
    const rules = [formula?.rule ?? target.default ?? [], formula?.frozenWhen ?? []].flat();
    const own = { ...at, target, sources: [...rules, ...rulesOfSequence(target)] };
    if (type.kind === "parts") return [{ ...own, causes: [`made ${type.entity}`, `deleted ${type.entity}`] }];
    if (!sequence) return [own];
    const given: Happening = sequence.at ? `action ${entity.name}.${sequence.at}` : `made ${entity.name}`;
    return [
      { ...own, causes: [given] },
      { ...own, causes: [given], home: null, isByCounter: true },
    ];
  });
}

/** A person's edit is no secret, so only a field that an effect sets can make an update one. */
function causesOfUpdate(model: Model, entity: Entity): Field[] {
  return storedWithin(model, entity).filter(
    ({ managed, forgotten, sequence, system, name, type }) =>
      managed || forgotten || sequence || (system && name === "state") || type.kind === "parts",
  );
}

function flowsOfWorkflow(model: Model, entity: Entity): Flow[] {
  const at = (...causes: FlowNode[]): Context => within(model, entity.name, causes);
  const rows = actionRowsOf(entity);
  const byRows = rows.flatMap(({ action, row }): Flow[] => {
    const state = fieldOf(entity, "state");
    const target = `action ${entity.name}.${action.name}` as const;
    const timer = `timer ${entity.name}.${action.name}` as const;
    const { by, when } = row;
    const chosen = { ...at(state), sources: when ? [when] : [] };
    // Where somebody asks for an action's only row, a false When refuses the write, and so decides nothing that is stored.
    const isChosen = action.rows.length > 1 || by.kind === "auto";
    const ofTimer: Flow[] =
      by.kind === "timer"
        ? [
            { ...chosen, target: timer, sources: [...chosen.sources, by.after] },
            { ...at(fieldOf(entity, "created_at")), target: timer },
            ...refusalsOf(model, timer, entity, [[takingOf(entity, action.name)]]),
            { ...at(timer), target },
          ]
        : [];
    return [
      ...(isChosen ? [{ ...chosen, target }] : []),
      ...ofTimer,
      ...(row.to === null ? [] : [{ ...at(target), target: state }]),
      ...flowsOfEffects(model, row.does, at(target)),
    ];
  });
  return [
    ...byRows,
    ...flowsOfEffects(model, entity.onCreate, at(`made ${entity.name}`)),
    ...flowsOfEffects(model, entity.onUpdate, at(...causesOfUpdate(model, entity))),
  ];
}

function flowsOfCall(model: Model, call: Call): Flow[] {
  const { name, when, on, delivery } = call;
  const entity = call.entity === null ? null : entityOf(model, call.entity);
  const [target, mail] = [`call ${name}`, `mail ${name}`] as const;
  const occasions = on.flatMap((each): FlowNode[] => {
    if (!entity) return [];
    if (each === "update") return causesOfUpdate(model, entity);
    return [each === "create" ? `made ${entity.name}` : `deleted ${entity.name}`];
  });
  // A call shows its record's id, which holds the time of its making, and one that an action queues may tell the state.
  const told = ["created_at", ...(entity?.workflow && on.length === 0 ? ["state"] : [])].flatMap(
    (field) => entity?.fields.get(field) ?? [],
  );
  const at = within(model, call.entity, [target]);
  const content = delivery.kind === "email" ? rulesOfDelivery(delivery) : [];
  return [
    {
      ...within(model, call.entity, [...occasions, ...told]),
      target,
      sources: [...(when ? [when] : []), ...rulesOfAddress(model, call)],
    },
    { ...at, target: mail, sources: content.flatMap((rule) => withTitles(model, rule)) },
    ...[call.afterSuccess, call.afterFailure].flatMap((effects) => [
      ...refusalsOf(model, target, entity, [effects]),
      ...flowsOfEffects(model, effects, at),
    ]),
  ];
}

/** The rules that say where a call goes, and so whether it is skipped or fails before it leaves. */
export function rulesOfAddress(model: Model, { delivery }: Call): Rule[] {
  switch (delivery.kind) {
    case "email":
      // A PDF that cannot be made fails its mail.
      return [delivery.to, activityOf(model)(delivery.to), ...delivery.attach];
    case "request":
      return delivery.url.flatMap((piece) => (piece.kind === "text" ? [] : piece.rule));
    case "run":
      return [];
  }
}

/** An inactive user gets no mail, and an address may be any user's. */
const activityOf = memoized((model: Model) =>
  memoized((recipients: Rule): Rule => {
    const active = (user: Rule): Rule => fieldRule(user, fieldOf(entityOf(model, "user"), "active"));
    if (recipients.type.kind === "record") return active(recipients);
    return walk("map", itemType(recipients.type).kind === "record" ? recipients : allRecords("user"), active);
  }),
);

/** A record in a text stands for its title. These rules are only asked what they read. */
function withTitles(model: Model, rule: Rule): Rule[] {
  const rules = [rule];
  const seen = new Set<string>();
  for (const each of rules) {
    const type = each.type.kind === "list" ? itemType(each.type) : each.type;
    if (type.kind !== "record" || seen.has(type.entity)) continue;
    seen.add(type.entity);
    const entity = entityOf(model, type.entity);
    if (entity.title) rules.push(fieldRule({ ...each, type } as Rule, fieldOf(entity, entity.title)));
  }
  return rules;
}

/** For each variable of a `let`, the rules that its value comes from. */
type Origins = ReadonlyMap<string, readonly Rule[]>;

function flowsOfEffects(
  model: Model,
  effects: readonly Effect[],
  context: Context,
  outer: Origins = new Map(),
): Flow[] {
  const origins = new Map(outer);
  const traced = (rule: Rule): Rule[] => [
    ...new Set([rule, ...[...freeVariables(rule)].flatMap((name) => origins.get(name) ?? [])]),
  ];
  const makesAnother = effectsIn(effects).some(
    (each) => each.kind === "create" && each.entity === context.home?.name,
  );
  const at = makesAnother ? { ...context, home: null } : context;
  /** `record` picks the record of `entity` that is written. */
  function into(target: FlowNode, entity: string | null, record: Rule, ...values: Rule[]): Flow {
    const home = entity !== null && rootNamed(model, entity) === at.home ? at.home : null;
    const isPart = entity !== null && home !== null && entity !== home.name;
    return {
      ...at,
      target,
      sources: [...at.sources, ...[record, ...values].flatMap(traced)],
      home,
      isLinked: at.isLinked && (isVariable(record, "this") || isPart),
    };
  }
  const under = (rule: Rule, body: readonly Effect[]): Flow[] =>
    flowsOfEffects(model, body, { ...at, sources: [...at.sources, ...traced(rule)] }, origins);
  return effects.flatMap((effect): Flow[] => {
    switch (effect.kind) {
      case "assign": {
        const field = fieldOf(entityOf(model, effect.entity), effect.field);
        return [into(field, effect.entity, effect.record, effect.value)];
      }
      case "create": {
        const entity = entityOf(model, effect.entity);
        const values = effect.values.map(({ value }) => value);
        const made = {
          ...at,
          route: [...at.route, ...values.flatMap(traced)],
          home: rootNamed(model, entity.name) === at.home ? at.home : null,
          isLinked:
            at.isLinked &&
            effect.values.some(
              ({ field, value }) => isToOne(fieldOf(entity, field).type) && isVariable(value, "this"),
            ),
        };
        return [
          { ...made, target: `made ${entity.name}` },
          ...effect.values.map(({ field, value }) => ({
            ...made,
            target: fieldOf(entity, field),
            sources: [...at.sources, ...traced(value)],
          })),
        ];
      }
      case "for":
        return under(effect.list, effect.body);
      case "if":
        return under(effect.condition, effect.body);
      case "do":
        return under(effect.record, effect.body);
      case "let":
        origins.set(effect.variable, traced(effect.value));
        return [];
      case "delete":
        return [into(`deleted ${effect.entity}`, effect.entity, effect.record)];
      case "take":
        return [into(`action ${effect.entity}.${effect.action}`, effect.entity, effect.record)];
      case "call": {
        const entity = model.calls.get(effect.call)?.entity ?? null;
        return [into(`call ${effect.call}`, entity, effect.record)];
      }
      default:
        return effect satisfies never;
    }
  });
}

/** A timer, a schedule, a Then or a webhook happens only if nothing refuses its write: a check, a `take`, or a value that does not fit. */
function refusalsOf(
  model: Model,
  target: Happening,
  subject: Entity | null,
  start: readonly (readonly Effect[])[],
): Flow[] {
  const { lists, touched, guards, isDisturbed } = reachOf(model, start);
  const checks = [...model.entities.values()].flatMap((entity) => {
    const own = (name: string): Rule => fieldRule(thisRecord(entity.name), fieldOf(entity, name));
    const isWritten = touched.has(rootOf(model, entity).root);
    const ofFields = [...entity.fields.values()].flatMap((field): Rule[][] => [
      typeof field.required === "boolean" ? [] : [field.required, own(field.name)],
      field.chooseFrom ? [field.chooseFrom, own(field.name)] : [],
      field.required === true || field.formula?.stored || field.formula?.frozenWhen ? [own(field.name)] : [],
      field.default && isDisturbed(own("id")) ? [field.default] : [],
      // A record that is referred to cannot be deleted.
      field.type.kind === "referrers" && isDisturbed(own("id")) ? [own(field.name)] : [],
    ]);
    const standing = [...ofFields, ...entity.unique.map(({ fields }) => fields.map(own))];
    const asked = [
      ...standing.filter((rules) => rules.some(isDisturbed)).flat(),
      ...entity.validations.flatMap(({ rule }) => (isWritten || isDisturbed(rule) ? rule : [])),
    ];
    return asked.map((rule) => ({ entity, rule }));
  });
  const inEffects = [...lists].flatMap((list) => effectsIn(list).flatMap(rulesOfEffect));
  const at = within(model, subject?.name ?? null);
  const isAtHome = (entity: Entity): boolean => rootOf(model, entity).root === at.home;
  const isAlone = [...touched].every(isAtHome);
  return [
    { ...at, target, sources: inEffects, ...(isAlone ? {} : { home: null, isLinked: false }) },
    ...[...checks, ...guards].map(({ entity, rule }) => ({
      ...at,
      target,
      sources: [rule],
      route: inEffects,
      ...(isAtHome(entity) ? {} : { home: null, isLinked: false }),
    })),
  ];
}
