import { isPlainObject } from "../../../common/protocol/json.ts";
import { entityOf } from "../../../language/model/lookup.ts";
import type { Actor, Engine } from "../api.ts";
import { Problem } from "../problem.ts";
import { offersOn } from "../read/permissions.ts";
import { readableRecord } from "../request-checks.ts";

// A link's permits let its holder read the titles of other records, and so cannot alone keep them to their own.

export function beyondLink(): Problem {
  return Problem.of("FORBIDDEN", (t) => t.link.beyond);
}

function requireOwn({ link }: Actor, entity: string, id: unknown): void {
  if (link && (link.entity !== entity || link.record !== id))
    throw Problem.of("NOT_FOUND", (t) => t.link.beyond);
}

function refusing<Rest extends unknown[], Result>(
  method: (actor: Actor, ...rest: Rest) => Promise<Result>,
): typeof method {
  return (actor, ...rest) => (actor.link ? Promise.reject(beyondLink()) : method(actor, ...rest));
}

function onOwnRecord<Rest extends unknown[], Result>(
  method: (actor: Actor, entity: string, id: string, ...rest: Rest) => Promise<Result>,
): typeof method {
  const checked: typeof method = async (actor, entity, id, ...rest) => {
    requireOwn(actor, entity, id);
    return await method(actor, entity, id, ...rest);
  };
  return (actor, entity, id, ...rest) => (actor.link ? checked : method)(actor, entity, id, ...rest);
}

/** The engine, with the holder of a private link kept to reading that record and taking its actions. */
export function confiningLinks(engine: Engine): Engine {
  return {
    ...engine,
    get: onOwnRecord(engine.get),
    act: onOwnRecord(engine.act),
    download: onOwnRecord(engine.download),
    documents: { ...engine.documents, open: onOwnRecord(engine.documents.open) },
    async choices(actor, entity, request) {
      if (actor.link) await requireAsked(engine, actor, entity, request);
      return engine.choices(actor, entity, request);
    },
    list: refusing(engine.list),
    totals: refusing(engine.totals),
    history: refusing(engine.history),
    preview: refusing(engine.preview),
    create: refusing(engine.create),
    update: refusing(engine.update),
    delete: refusing(engine.delete),
  };
}

/** A picker is only for a field that an action asks for, and only while the holder can take that action. */
async function requireAsked(engine: Engine, actor: Actor, entity: string, request: unknown): Promise<void> {
  const { id, action, field } = isPlainObject(request) ? request : ({} as Record<string, unknown>);
  if (typeof id !== "string") throw beyondLink();
  requireOwn(actor, entity, id);
  const offers = await engine.inspect(actor, function* (unitOfWork) {
    const record = yield* readableRecord(unitOfWork, entityOf(engine.model, entity), id);
    return yield* unitOfWork.resolve(() => offersOn(unitOfWork, record));
  });
  const offer = offers.find(({ name, refusal }) => name === action && refusal === null);
  if (!offer?.asks.some((ask) => ask.field === field)) throw beyondLink();
}
