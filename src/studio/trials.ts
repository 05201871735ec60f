import type { Verdict } from "../common/protocol/studio.ts";
import { fieldOf } from "../language/model/lookup.ts";
import type { Action, Entity, Field } from "../language/model/model.ts";
import {
  type Actor,
  actOnRecord,
  createRecord,
  deleteRecord,
  type Engine,
  offersOn,
  Problem,
  Transaction,
} from "../runtime/engine/index.ts";
import type { Work } from "../runtime/storage/database.ts";
import { type Attempt, type Input, sampleInput, sampleOf } from "../services/scenarios/sample-input.ts";
import { VARIATIONS } from "../services/scenarios/sample-values.ts";

// What the grants allow may still be refused by a validation, a reference or a create's Where. Only a dry run shows that.

interface Trial {
  /** Null if the write takes no input. */
  readonly inputFor: ((attempt: Attempt) => Promise<Input>) | null;
  write(transaction: Transaction, input: Input): Work<unknown>;
}

async function tried(
  engine: Engine,
  actor: Actor,
  verdict: Verdict,
  { inputFor, write }: Trial,
): Promise<Verdict> {
  if (!verdict.allowed) return verdict;
  const { runtime } = engine.unitOfWork(actor);
  const avoided = new Set<string>();
  const refusals: { message: string; isOfInput: boolean }[] = [];
  for (let variation = 0; variation < (inputFor ? VARIATIONS : 1); variation++) {
    let input: Input = {};
    try {
      input = (await inputFor?.({ actor, index: variation, variation, avoided })) ?? {};
      await engine.database.dryRun(() => write(new Transaction(runtime, actor), input));
      return verdict;
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      const paths = error.failures.map(({ field }) => field?.replace(/\.\d+/g, "") ?? "");
      if (variation >= 2) for (const path of paths) avoided.add(path);
      const isOfInput = paths.every((path) => Object.hasOwn(input, path.split(".")[0] as string));
      refusals.push({ message: error.message, isOfInput });
    }
  }
  const ofInput = refusals.find(({ isOfInput }) => isOfInput);
  if (ofInput)
    return {
      ...verdict,
      reason: `It depends on what is filled in. A sample was refused: ${ofInput.message}`,
    };
  const refusal = inputFor ? "each sample input was refused" : "would be refused";
  return { ...verdict, allowed: false, reason: `It is offered, but ${refusal}: ${refusals[0]?.message}` };
}

export function afterTryingCreate(
  engine: Engine,
  actor: Actor,
  entity: Entity,
  verdict: Verdict,
): Promise<Verdict> {
  const permits = engine.unitOfWork(actor).access.permits(entity, "create");
  return tried(engine, actor, verdict, {
    inputFor(attempt) {
      // The fields of one create must all be within one grant.
      const permit = permits[attempt.variation % permits.length];
      const isWanted = (field: Field, path: string): boolean =>
        (field.required === true || !field.managed) && permit?.fields.has(path) === true;
      return sampleInput(engine, entity, "", isWanted, attempt);
    },
    write: (transaction, input) => createRecord(transaction, entity.name, input, { confirm: "unasked" }),
  });
}

export function afterTryingDelete(
  engine: Engine,
  actor: Actor,
  entity: Entity,
  id: string,
  verdict: Verdict,
): Promise<Verdict> {
  return tried(engine, actor, verdict, {
    inputFor: null,
    write: (transaction) => deleteRecord(transaction, entity.name, id, {}),
  });
}

export async function afterTryingAction(
  engine: Engine,
  actor: Actor,
  entity: Entity,
  id: string,
  action: Action,
  verdict: Verdict,
): Promise<Verdict> {
  if (!verdict.allowed) return verdict;
  const offers = await engine.inspect(actor, function* (asker) {
    const record = yield* asker.load(entity.name, id);
    return yield* asker.resolve(() => offersOn(asker, record));
  });
  const asks = offers.find(({ name }) => name === action.name)?.asks ?? [];
  async function inputFor(attempt: Attempt): Promise<Input> {
    const input: Input = {};
    for (const { field, optional } of asks)
      if (!optional || attempt.variation % 2 === 1)
        input[field] = await sampleOf(engine, fieldOf(entity, field), field, () => true, attempt);
    return input;
  }
  return tried(engine, actor, verdict, {
    inputFor: asks.length > 0 ? inputFor : null,
    write: (transaction, input) =>
      actOnRecord(transaction, entity.name, id, action.name, input, { confirm: "unasked" }),
  });
}
