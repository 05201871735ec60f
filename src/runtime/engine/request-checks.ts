import { rootOf } from "../../language/model/lookup.ts";
import type { Ability, Entity } from "../../language/model/model.ts";
import { closest } from "../../language/rules/names.ts";
import type { Work } from "../storage/database.ts";
import { Problem } from "./problem.ts";
import { isId } from "./unit-of-work/ids.ts";
import type { LiveRecord } from "./unit-of-work/records.ts";
import type { UnitOfWork } from "./unit-of-work/unit-of-work.ts";

// The first steps of every request: signed in (401), and the record readable (404).

const MAX_QUOTED = 60;

/** A caller's text for a message, cut short if it is long. */
export function quote(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text);
}

export function didYouMean(word: string, candidates: Iterable<string>): string {
  const near = closest(word, candidates);
  return near ? ` Did you mean "${near}"?` : "";
}

export function isSignedOut({ actor }: UnitOfWork): boolean {
  return !actor.user && !actor.operator && !actor.link;
}

export function mustSignIn(): Problem {
  return Problem.of("UNAUTHENTICATED", (t) => t.signIn.needed);
}

/** The entity of that name. Someone not signed in needs a grant of this ability on it. */
export function requireEntity(unitOfWork: UnitOfWork, name: string, can: Ability): Entity {
  const { model, access } = unitOfWork;
  const entity = model.entities.get(name);
  if (isSignedOut(unitOfWork) && (!entity || access.permits(rootOf(model, entity).root, can).length === 0)) {
    throw mustSignIn();
  }
  if (entity) return entity;
  const known = [...model.entities.values()].filter((each) => access.mayRead(each)).map((each) => each.name);
  throw Problem.of("NOT_FOUND", `There is no entity named ${quote(name)}.${didYouMean(name, known)}`);
}

export function requireReadableEntity(unitOfWork: UnitOfWork, name: string): Entity {
  const entity = requireEntity(unitOfWork, name, "read");
  if (unitOfWork.access.mayRead(entity)) return entity;
  throw isSignedOut(unitOfWork)
    ? mustSignIn()
    : Problem.of("FORBIDDEN", (t) => t.forbidden.read(entity.plural));
}

/** The same, whether the record is missing or hidden. */
export function notFound(entity: Entity): Problem {
  return Problem.of("NOT_FOUND", (t) => t.record.notFound(entity.label));
}

export function isReadable(unitOfWork: UnitOfWork, record: LiveRecord): boolean {
  return unitOfWork.exists(record) && unitOfWork.holds(unitOfWork.access.reads(record.definition), record);
}

export function* readableRecord(unitOfWork: UnitOfWork, entity: Entity, id: string): Work<LiveRecord> {
  const record = isId(id) ? yield* unitOfWork.load(entity.name, id) : null;
  if (record && (yield* unitOfWork.resolve(() => isReadable(unitOfWork, record)))) return record;
  throw notFound(entity);
}
