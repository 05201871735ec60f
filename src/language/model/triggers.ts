import type { Effect } from "../rules/tree.ts";
import { type ActionRow, actionRowsOf } from "./inventory.ts";
import { entityOf } from "./lookup.ts";
import type { MailReceiver } from "./mail.ts";
import type { Call, Entity, Model, Receiver, Schedule, TransitionTrigger } from "./model.ts";

/**
 * Every way in which a write begins. The engine cannot finish a write without naming one of these, and
 * the verifier must handle each, so no write is left out of the proofs unnoticed. `On update` and `auto`
 * actions begin nothing: they run within a write.
 */
export type Trigger =
  /** Under the grants, through any channel. */
  | { readonly kind: "create" | "update" | "delete"; readonly entity: Entity }
  | ({ readonly kind: "action" | "timer"; readonly entity: Entity } & ActionRow)
  /** The Then of a call that has succeeded, or the Failing after its last try. */
  | ({ readonly kind: "call end" } & CallEnd)
  | { readonly kind: "receive"; readonly entity: null; readonly receiver: Receiver }
  | { readonly kind: "mail"; readonly entity: null; readonly receiver: MailReceiver }
  | { readonly kind: "schedule"; readonly entity: null; readonly schedule: Schedule }
  /** With no grant and no actor. An account is a User made by sign-up, single sign-on, setup or a command. */
  | { readonly kind: "account" | "starting rows" | "import as is"; readonly entity: Entity };

interface CallEnd {
  readonly entity: Entity | null;
  readonly call: Call;
  readonly succeeded: boolean;
  readonly effects: readonly Effect[];
}

export type TriggerKind = Trigger["kind"];

export type TriggerOf<Kind extends TriggerKind> = Trigger & { readonly kind: Kind };

const BEGUN_BY: Readonly<Record<TransitionTrigger["kind"], "action" | "timer" | null>> = {
  roles: "action",
  timer: "timer",
  auto: null,
  effect: null,
};

/** How each kind of trigger is found in a model. */
const FINDERS: { readonly [Kind in TriggerKind]: (model: Model) => TriggerOf<Kind>[] } = {
  create: (model) => wholeEntities(model).map((entity) => ({ kind: "create", entity })),
  update: (model) => wholeEntities(model).map((entity) => ({ kind: "update", entity })),
  delete: (model) => wholeEntities(model).map((entity) => ({ kind: "delete", entity })),
  action: (model) => rowsBegunBy(model, "action").map((row) => ({ kind: "action", ...row })),
  timer: (model) => rowsBegunBy(model, "timer").map((row) => ({ kind: "timer", ...row })),
  "call end": (model) => callEndsOf(model).map((end) => ({ kind: "call end", ...end })),
  receive: ({ receivers }) => receivers.map((receiver) => ({ kind: "receive", entity: null, receiver })),
  mail: ({ mailReceivers }) => mailReceivers.map((receiver) => ({ kind: "mail", entity: null, receiver })),
  schedule: ({ schedules }) => schedules.map((schedule) => ({ kind: "schedule", entity: null, schedule })),
  account: (model) => [{ kind: "account", entity: entityOf(model, "user") }],
  "starting rows": ({ entities }) =>
    [...entities.values()]
      .filter(({ startsWith }) => startsWith.length > 0)
      .map((entity) => ({ kind: "starting rows", entity })),
  "import as is": (model) => wholeEntities(model).map((entity) => ({ kind: "import as is", entity })),
};

/** Whether or not any grant allows them. */
export function triggersOf(model: Model): Trigger[] {
  return Object.values(FINDERS).flatMap((find): Trigger[] => find(model));
}

/** Parts are written through their parent. */
function wholeEntities({ entities }: Model): Entity[] {
  return [...entities.values()].filter(({ parent }) => !parent);
}

function rowsBegunBy({ entities }: Model, kind: "action" | "timer"): (ActionRow & { entity: Entity })[] {
  return [...entities.values()].flatMap((entity) =>
    actionRowsOf(entity).flatMap((each) => (BEGUN_BY[each.row.by.kind] === kind ? { entity, ...each } : [])),
  );
}

function callEndsOf(model: Model): CallEnd[] {
  return [...model.calls.values()].flatMap((call) => {
    const entity = call.entity === null ? null : entityOf(model, call.entity);
    return [
      { entity, call, succeeded: true, effects: call.afterSuccess },
      { entity, call, succeeded: false, effects: call.afterFailure },
    ].filter(({ effects }) => effects.length > 0);
  });
}
