import { closest } from "../rules/names.ts";
import { rootOf } from "../spec/lookup.ts";
import type { Ability, Entity } from "../spec/model.ts";
import type { Work } from "../storage/database.ts";
import { Problem } from "./problem.ts";
import { isId } from "./workspace/ids.ts";
import type { LiveRecord } from "./workspace/records.ts";
import type { Workspace } from "./workspace/workspace.ts";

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

export function isSignedOut({ actor }: Workspace): boolean {
  return !actor.user && !actor.operator;
}

export function mustSignIn(): Problem {
  return Problem.of("UNAUTHENTICATED", (say) => say.signIn.needed);
}

/** The entity of that name. Someone not signed in needs a grant of this ability on it. */
export function admit(workspace: Workspace, name: string, can: Ability): Entity {
  const { model, access } = workspace;
  const entity = model.entities.get(name);
  if (isSignedOut(workspace) && (!entity || access.permits(rootOf(model, entity).root, can).length === 0)) {
    throw mustSignIn();
  }
  if (entity) return entity;
  const known = [...model.entities.values()].filter((each) => access.mayRead(each)).map((each) => each.name);
  throw Problem.of("NOT_FOUND", `There is no entity named ${quote(name)}.${didYouMean(name, known)}`);
}

export function admitReader(workspace: Workspace, name: string): Entity {
  const entity = admit(workspace, name, "read");
  if (workspace.access.mayRead(entity)) return entity;
  throw isSignedOut(workspace)
    ? mustSignIn()
    : Problem.of("FORBIDDEN", (say) => say.forbidden.read(entity.plural));
}

/** The same, whether the record is missing or hidden. */
export function notFound(entity: Entity): Problem {
  return Problem.of("NOT_FOUND", (say) => say.record.notFound(entity.label));
}

export function isReadable(workspace: Workspace, record: LiveRecord): boolean {
  return workspace.exists(record) && workspace.holds(workspace.access.reads(record.definition), record);
}

export function* readableRecord(workspace: Workspace, entity: Entity, id: string): Work<LiveRecord> {
  const record = isId(id) ? yield* workspace.load(entity.name, id) : null;
  if (record && (yield* workspace.resolve(() => isReadable(workspace, record)))) return record;
  throw notFound(entity);
}
