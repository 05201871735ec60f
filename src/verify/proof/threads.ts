import { effectListsOf } from "../../language/model/inventory.ts";
import { entityOf, rootOf } from "../../language/model/lookup.ts";
import type { Entity, Model, SpecPromise } from "../../language/model/model.ts";
import { writesOf } from "../../language/model/writes.ts";
import { existsColumn } from "../symbolic/heap.ts";
import type { Influence } from "../symbolic/influence.ts";
import { secretsOf } from "../symbolic/secrets.ts";

export const BY_THREAD = "whether an answer by mail finds that its record has been deleted";

/**
 * Whether the secret can decide that an effect deletes a record, so that an answer to its mail has no `thread`. The taint
 * analysis takes that variable to be clean. A record that is hidden whole is left out: only someone who has been given
 * its mail can answer that, and what leaves the app is outside the proof.
 */
export function affectsThread(model: Model, promise: SpecPromise, influence: Influence): boolean {
  const rootNamed = (name: string): Entity => rootOf(model, entityOf(model, name)).root;
  const lists = effectListsOf(model).map(({ effects }) => effects);
  const deleted = writesOf(model, lists).flatMap((write) =>
    write.kind === "deletion" ? rootNamed(write.entity) : [],
  );
  const hidden = secretsOf(model, promise).flatMap(({ entity, field }) => (field ? [] : entity.name));
  return model.mailReceivers.some(
    ({ entity }) =>
      entity !== null &&
      !hidden.includes(entity) &&
      deleted.includes(rootNamed(entity)) &&
      influence.mayHold(existsColumn(entity)),
  );
}
