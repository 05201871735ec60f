import type { Json, JsonObject } from "../../src/common/protocol/json.ts";

/** A user's id, or null for someone not signed in. */
export type Who = string | null;

/**
 * One thing that happens to an app. Records go by the model's ids, such as `job#12`, which hold the `number`
 * of the step that made them. So a step keeps its meaning when others are taken out of the walk.
 */
export type Step = { readonly number: number } & Move;

export type Move =
  | { readonly kind: "account"; readonly input: JsonObject }
  | { readonly kind: "create"; readonly by: Who; readonly entity: string; readonly input: JsonObject }
  | { readonly kind: "update"; readonly by: Who; readonly id: string; readonly input: JsonObject }
  | { readonly kind: "delete"; readonly by: Who; readonly id: string }
  | {
      readonly kind: "action";
      readonly by: Who;
      readonly id: string;
      readonly action: string;
      /** The role of the private link to the record that it is taken by, if it is. */
      readonly link?: string;
      readonly input: JsonObject;
    }
  /** `row` counts the action's timers from 0. */
  | { readonly kind: "timer"; readonly id: string; readonly action: string; readonly row: number }
  | {
      readonly kind: "call end";
      readonly call: string;
      readonly id: string | null;
      readonly succeeded: boolean;
      readonly response: Json;
    }
  | { readonly kind: "receive"; readonly receiver: string; readonly request: Json }
  /** `thread` is the record whose mail it answers, which may have been deleted since. */
  | {
      readonly kind: "mail";
      readonly receiver: string;
      readonly thread: string | null;
      readonly message: Message;
    }
  /** A run that is so many minutes late. When runs are due is tested in test/services/jobs. */
  | { readonly kind: "schedule"; readonly schedule: string; readonly late: number }
  | { readonly kind: "wait"; readonly minutes: number };

export type Message = {
  readonly from: string | null;
  readonly subject: string;
  readonly text: string;
  readonly automatic: boolean;
};

export type StepOf<Kind extends Step["kind"]> = Step & { readonly kind: Kind };

/** A webhook repeats the `n` of its body in a header, as text. */
export function headersOf({ request }: StepOf<"receive">): JsonObject {
  const n = (request as JsonObject | null)?.n ?? null;
  return n === null ? {} : { "x-n": String(n) };
}

/** A specification and a walk over it: all that it takes to repeat a finding. */
export interface Case {
  readonly source: string;
  readonly steps: readonly Step[];
  /** What one of the steps is in the walk's twin, if it has one. */
  readonly variant?: Step;
}

/** A Monday, some days before the clocks change in Europe. */
export const START = "2030-03-25T09:00:00.000Z";

/** Two steps in three confirm whatever warnings they give, and the third none. */
export function confirms({ number }: Step): boolean {
  return number % 3 !== 0;
}

export const MODEL_ID = /\b[a-z_][a-z0-9_]*#\d+(?:\.\d+)?/g;

export function entityOfId(id: string): string {
  return id.slice(0, id.indexOf("#"));
}

export function describeStep(step: Step): string {
  const { number, kind, ...rest } = step;
  const words = Object.entries(rest).map(([key, value]) =>
    typeof value === "string" && key !== "by" ? value : `${key} ${JSON.stringify(value)}`,
  );
  return `${number}. ${kind} ${words.join(", ")}`;
}
