import { memoized } from "../../common/values/cache.ts";
import type { Effect, Rule } from "../rules/tree.ts";
import { effectsIn, rulesOfEffect } from "../rules/walk.ts";
import { cellRulesOf, piecesOfDocument, rulesOfTemplate } from "./documents.ts";
import type { Action, Delivery, Entity, Field, Model, Transition } from "./model.ts";

// Which rules and effects a model has. Whoever needs all of them asks here, so that nobody keeps a list of their own.

export interface ActionRow {
  readonly action: Action;
  readonly row: Transition;
}

/** Every row of the entity's table in section 4, by action. */
export function actionRowsOf({ workflow }: Entity): ActionRow[] {
  return [...(workflow?.actions.values() ?? [])].flatMap((action) =>
    action.rows.map((row) => ({ action, row })),
  );
}

/** Where something is written, in the specification's own words, such as `Approve, When`. */
export interface Origin {
  readonly label: string;
  readonly line: number;
}

/** The effects that were written in one cell or key. */
export interface EffectList {
  readonly place: "On create" | "On update" | "Does" | "Then" | "Failing" | "Receive" | "Schedule";
  /** The entity of `this`; null if there is no record. */
  readonly entity: string | null;
  readonly effects: readonly Effect[];
  readonly origin?: Origin;
}

export function effectListsOf(
  model: Pick<Model, "entities" | "calls" | "receivers" | "mailReceivers" | "schedules">,
): EffectList[] {
  return [
    ...[...model.entities.values()].flatMap((each): EffectList[] => {
      const { name: entity, line } = each;
      return [
        { place: "On create", entity, effects: each.onCreate, origin: { label: "On create", line } },
        { place: "On update", entity, effects: each.onUpdate, origin: { label: "On update", line } },
        ...actionRowsOf(each).map(
          ({ action, row }): EffectList => ({
            place: "Does",
            entity,
            effects: row.does,
            origin: { label: `${action.label}, Does`, line: row.line },
          }),
        ),
      ];
    }),
    ...[...model.calls.values()].flatMap(({ entity, afterSuccess, afterFailure }): EffectList[] => [
      { place: "Then", entity, effects: afterSuccess },
      { place: "Failing", entity, effects: afterFailure },
    ]),
    ...[...model.receivers, ...model.mailReceivers].map(
      ({ effects }): EffectList => ({ place: "Receive", entity: null, effects }),
    ),
    ...model.schedules.map(({ does }): EffectList => ({ place: "Schedule", entity: null, effects: does })),
  ];
}

export type RulePlace =
  | "Formula"
  | "Frozen when"
  | "Default"
  | "Required"
  | "Choose from"
  | "Show when"
  | "sequence"
  | "Within"
  | "When"
  | "After"
  | "validation"
  | "warning"
  | "message"
  | "effect"
  | "grant"
  | "promise"
  | "screen"
  | "document"
  | "call"
  | "receiver";

export interface PlacedRule {
  readonly place: RulePlace;
  /** The entity of `this`; null if there is no record. */
  readonly entity: string | null;
  readonly rule: Rule;
  /** Left out where the place says enough. */
  readonly origin?: Origin;
}

/** Every rule of the model, with those in effects and templates. Constants have already been worked out. */
export const rulesOf: (model: Model) => readonly PlacedRule[] = memoized((model: Model) => {
  const found: PlacedRule[] = [];
  const addAt =
    (origin?: Origin) =>
    (place: RulePlace, entity: string | null, ...rules: (Rule | null | undefined)[]): void => {
      for (const rule of rules) if (rule) found.push({ place, entity, rule, origin });
    };
  const add = addAt();
  for (const entity of model.entities.values()) {
    const { name } = entity;
    add("Within", name, entity.within);
    for (const field of entity.fields.values()) {
      const addCell = (place: RulePlace, rule: Rule | null | undefined): void =>
        addAt({ label: `${field.label}, ${place}`, line: field.line })(place, name, rule);
      addCell("Default", field.default);
      addCell("Formula", field.formula?.rule);
      addCell("Frozen when", field.formula?.frozenWhen);
      addCell("Required", typeof field.required === "boolean" ? null : field.required);
      addCell("Choose from", field.chooseFrom);
      addCell("Show when", field.showWhen);
      add("sequence", name, ...rulesOfSequence(field));
    }
    for (const { rule, refusal, line } of entity.validations) {
      addAt({ label: "validation", line })("validation", name, rule);
      add("message", name, ...rulesOfTemplate(refusal.message));
    }
    for (const { rule, refusal, line } of entity.warnings) {
      addAt({ label: "warning", line })("warning", name, rule);
      add("message", name, ...rulesOfTemplate(refusal.message));
    }
    for (const { action, row } of actionRowsOf(entity)) {
      addAt({ label: `${action.label}, When`, line: row.line })("When", name, row.when);
      add("After", name, row.by.kind === "timer" ? row.by.after : null);
      add("message", name, ...rulesOfTemplate(row.otherwise?.message ?? []));
    }
  }
  for (const { entity, effects, origin } of effectListsOf(model))
    addAt(origin)("effect", entity, ...effectsIn(effects).flatMap(rulesOfEffect));
  for (const { entity, where, line } of model.grants) addAt({ label: "grant", line })("grant", entity, where);
  for (const { entity, when } of model.promises) add("promise", entity, when);
  for (const screen of model.screens) {
    for (const { entity, where } of [screen, ...screen.tiles]) add("screen", entity, where);
  }
  for (const document of model.documents.values()) {
    const pieces = piecesOfDocument(document);
    const withTitles = model.vocabulary.documents?.get(document.name)?.reads ?? [];
    add("document", document.entity, ...new Set([...rulesOfTemplate(pieces), ...withTitles]));
    for (const { entity, rule } of cellRulesOf(pieces)) add("document", entity, rule);
  }
  for (const { delivery } of model.calls.values())
    for (const { entity, rule } of cellRulesOf(delivery.kind === "email" ? delivery.body : []))
      add("call", entity, rule);
  for (const call of model.calls.values())
    addAt({ label: `call ${call.label}`, line: call.line })(
      "call",
      call.entity,
      call.when,
      ...rulesOfDelivery(call.delivery),
    );
  for (const { when, oncePer } of model.receivers) add("receiver", null, when, oncePer);
  for (const { when } of model.mailReceivers) add("receiver", null, when);
  return found;
});

export function rulesOfSequence({ sequence }: Field): Rule[] {
  const pieces = sequence ? [...sequence.prefix, ...sequence.suffix] : [];
  return pieces.flatMap((piece) => (piece.kind === "value" ? piece.rule : []));
}

/** The rules that make up what a call sends. */
export function rulesOfDelivery(delivery: Delivery): Rule[] {
  switch (delivery.kind) {
    case "request": {
      const templates = [delivery.url, ...delivery.headers.map(({ value }) => value)];
      return [delivery.body ?? [], ...templates.map(rulesOfTemplate)].flat();
    }
    case "email":
      return [
        delivery.to,
        delivery.replyTo ?? [],
        delivery.thread ?? [],
        rulesOfTemplate(delivery.subject),
        rulesOfTemplate(delivery.body),
        delivery.attach,
      ].flat();
    case "run":
      return delivery.body ? [delivery.body] : [];
  }
}
