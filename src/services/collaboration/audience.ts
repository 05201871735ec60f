import type { CommentAudience } from "../../common/protocol/collaboration.ts";
import type { Entity, Model } from "../../language/model/model.ts";
import { isReadable, type LiveRecord, permitsOn, type UnitOfWork } from "../../runtime/engine/index.ts";
import {
  type Audience,
  covers,
  decidingPaths,
  isReadByAllWhoSeeComments,
  readingRoles,
} from "../../runtime/policy/audience.ts";
import type { Work } from "../../runtime/storage/database.ts";

// Someone who may read more of a record than others will write about what those others may not read. So a
// comment shows only to those who may read all that its author could, unless the author shares it.

/** An `Audience` as it is stored, or null for everyone who may read the record. */
export type StoredAudience = string | null;

/** Whether the actor is shown a comment of this author and audience. */
export type CommentFilter = (author: string | null, audience: StoredAudience) => boolean;

function* readablePaths(unitOfWork: UnitOfWork, record: LiveRecord): Work<string[]> {
  return decidingPaths(
    record.definition,
    yield* unitOfWork.resolve(() => permitsOn(unitOfWork, record, "read")),
  );
}

export function* audienceOfAuthor(unitOfWork: UnitOfWork, record: LiveRecord): Work<string> {
  return JSON.stringify({ paths: yield* readablePaths(unitOfWork, record), roles: [] } satisfies Audience);
}

/** Every way in which a comment, or word of one, reaches someone goes through this. */
export function* commentFilter(unitOfWork: UnitOfWork, record: LiveRecord): Work<CommentFilter> {
  if (!(yield* unitOfWork.resolve(() => isReadable(unitOfWork, record)))) return () => false;
  const readable = new Set(yield* readablePaths(unitOfWork, record));
  return (author, audience) => {
    if (audience === null || author === unitOfWork.me?.id) return true;
    const { paths, roles } = JSON.parse(audience) as Audience;
    return paths.every((path) => readable.has(path)) && roles.every((list) => unitOfWork.access.holds(list));
  };
}

/** Whether the grants could keep it from someone who may read its record. */
export function isRestricted(model: Model, entity: Entity, audience: StoredAudience): boolean {
  if (audience === null) return false;
  const { paths, roles } = JSON.parse(audience) as Audience;
  return roles.length > 0 || !isReadByAllWhoSeeComments(model, entity, paths);
}

/** Worked out from the grants alone. Who reads this very record could give away a hidden field. */
export function* describeAudience(unitOfWork: UnitOfWork, record: LiveRecord): Work<CommentAudience> {
  const { model } = unitOfWork;
  const paths = yield* readablePaths(unitOfWork, record);
  const byRole = readingRoles(model, record.definition);
  const ofEveryone = byRole.get("Anyone") ?? [];
  const ofMembers = [...(byRole.get("Member") ?? []), ...ofEveryone];
  const maySee = (role: string): boolean =>
    covers(role === "Anyone" ? ofEveryone : [...(byRole.get(role) ?? []), ...ofMembers], paths);
  const roles = [...byRole.keys()];
  return {
    restricted: !isReadByAllWhoSeeComments(model, record.definition, paths),
    shownTo: roles.filter(maySee),
    hiddenFrom: roles.filter((role) => !maySee(role)),
  };
}
