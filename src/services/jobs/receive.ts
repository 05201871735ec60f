import type { Json } from "../../common/protocol/json.ts";
import type { Receiver } from "../../language/model/model.ts";
import type { Engine } from "../../runtime/engine/index.ts";
import { type Envelope, type Reception, takeDelivery } from "../../runtime/engine/index.ts";

/** Takes a webhook's body, once its signature has been checked. */
export function receiveCall(
  engine: Engine,
  receiver: Receiver,
  request: Json,
  envelope?: Envelope,
): Promise<Reception> {
  return engine.systemWrite("webhook", (transaction) =>
    takeDelivery(transaction, receiver, request, envelope),
  );
}
