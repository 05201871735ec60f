import type { Json, JsonObject } from "../../common/protocol/json.ts";
import { isEmailAddress } from "../../common/values/email.ts";
import type { LiveRecord, UnitOfWork } from "../../runtime/engine/index.ts";
import type { StepTrigger } from "../symbolic/triggers.ts";

/** Simplifying a story may put any text in the place of an address, which no message can have. */
export function isPossibleMessage({ from, to, cc }: JsonObject): boolean {
  return [from ?? [], to ?? [], cc ?? []]
    .flat()
    .every((each) => typeof each === "string" && isEmailAddress(each));
}

/** A mail's JSON holds the id of the record that it answers, which is told by its name instead. */
export function threadAndJson(
  unitOfWork: UnitOfWork,
  trigger: StepTrigger,
  json: Json,
): [LiveRecord | null, Json] {
  if (trigger.kind !== "mail") return [null, json];
  const { thread, ...message } = (json ?? {}) as JsonObject;
  const { entity } = trigger.receiver;
  return [entity && typeof thread === "string" ? unitOfWork.record(entity, thread) : null, message];
}
