import type { Engine } from "../engine/api.ts";
import { type Reception, takeDelivery } from "../engine/background/unattended.ts";
import type { Json } from "../protocol/json.ts";
import type { Receiver } from "../spec/model.ts";

/** Takes a webhook's body, once its signature has been checked. */
export function receiveCall(engine: Engine, receiver: Receiver, request: Json): Promise<Reception> {
  return engine.unattended("webhook", (transaction) => takeDelivery(transaction, receiver, request));
}
