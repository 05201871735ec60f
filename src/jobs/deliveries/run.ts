import type { Json } from "../../protocol/json.ts";
import type { RunFunction } from "../api.ts";
import { type Attempt, filledJson, MAX_REPLY_BYTES, type Outcome, untilAborted } from "./delivery.ts";

export async function runFunction(
  { settings, id, content, signal }: Attempt<"run">,
  run: RunFunction,
): Promise<Outcome> {
  const input = filledJson(settings, content.input);
  const result: unknown = await untilAborted(
    signal,
    (async () => run(input, { idempotencyKey: id, signal }))(),
  );
  const text = JSON.stringify(result) ?? "null";
  if (text.length > MAX_REPLY_BYTES)
    return { kind: "failed", detail: "The function returned more than 1 MB." };
  return { kind: "sent", detail: "The function returned.", response: JSON.parse(text) as Json };
}
