import { LINK_TOKEN_PREFIX } from "../../common/protocol/links.ts";
import { instant, instantPlusDuration, instantPlusMonths, LAST_MS } from "../../common/values/time.ts";
import type { Model } from "../../language/model/model.ts";
import { findLinkKind } from "../../language/model/private-links.ts";
import {
  type Actor,
  type Engine,
  isId,
  isReadable,
  linkHolder,
  notFound,
  Problem,
  permitsOn,
  requireEntity,
} from "../../runtime/engine/index.ts";
import { execute, firstRow, rows, type Work } from "../../runtime/storage/database.ts";
import { tableSql } from "../../runtime/storage/schema/tables.ts";
import { digestOf, newSecret } from "../accounts/secrets.ts";
import { isAdmin } from "../accounts/users.ts";

const COLUMNS = "id, digest, entity, record, role, address, holder, call_id, sources, expires_at";

function expiryOf({ limits: { linkLasts }, timeZone }: Model, now: string): string {
  const end =
    "months" in linkLasts
      ? instantPlusMonths(now, linkLasts.months, timeZone)
      : instantPlusDuration(now, linkLasts.milliseconds);
  return end ?? instant(LAST_MS);
}

/**
 * Makes the token for one try of a call's mail to one address. It opens nothing if, while the mail waited, the record
 * went, its links were revoked, some of the mail was erased, or the specification dropped the link.
 */
export async function issueLink(engine: Engine, callId: string, address: string): Promise<string> {
  const token = LINK_TOKEN_PREFIX + newSecret();
  await engine.database.write(function* () {
    const queued = yield* firstRow("SELECT name, entity, record FROM _call WHERE id = ?", [callId]);
    const [name, entity, record] = (queued ?? []) as readonly string[];
    const call = engine.model.calls.get(name ?? "");
    const role = call?.delivery.kind === "email" ? call.delivery.linkAs : undefined;
    if (!entity || !record || role === undefined || call?.entity !== entity) return;
    const revoked = "SELECT 1 FROM _private_link WHERE record = ? AND call_id = ? AND address IS NULL";
    if (yield* firstRow(revoked, [record, callId])) return;
    if (!(yield* firstRow(`SELECT 1 FROM ${tableSql(entity)} WHERE id = ?`, [record]))) return;
    const sources = yield* rows("SELECT record, erased FROM _call_source WHERE call_id = ?", [callId]);
    if (sources.some(([, erased]) => Number(erased) === 1)) return;
    const holder = yield* firstRow('SELECT id FROM "user" WHERE email = ?', [address]);
    yield* execute(`INSERT INTO _private_link (${COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, [
      engine.newId(),
      digestOf(token),
      entity,
      record,
      role,
      address,
      holder?.[0] ?? null,
      callId,
      [record, ...sources.map(([source]) => source)].join(" "),
      expiryOf(engine.model, instant(engine.clock())),
    ]);
  });
  return token;
}

/** Null unless the link works. Nothing is cached, so a revocation holds at once. */
export async function holderOf(engine: Engine, token: string): Promise<Actor | null> {
  const sql = `SELECT link.id, entity, record, role, address, expires_at, holder, owner.id
    FROM _private_link link LEFT JOIN (SELECT id, email FROM "user") owner ON owner.email = link.address
    WHERE digest = ? AND expires_at > ?`;
  const [row] = await engine.database.query({ sql, parameters: [digestOf(token), instant(engine.clock())] });
  if (!row) return null;
  const [id, entity, record, role, address, expiresAt] = row as [
    string,
    string,
    string,
    string,
    string,
    string,
  ];
  const [holder, owner] = row.slice(-2);
  // A user's link ends when the address stops being theirs, or it would outlast their being made inactive.
  if (!findLinkKind(engine.model, entity, role) || (holder !== null && holder !== owner)) return null;
  const user = owner === null ? null : (await engine.actorByEmail(address, "link"))?.user;
  return user === undefined ? null : linkHolder({ id, entity, record, role, address, expiresAt }, user);
}

/** Ends every link to the record, those in mail that has yet to go too. */
export function revokeLinks(engine: Engine, actor: Actor, name: string, id: string): Promise<void> {
  return engine.writeTransaction(actor, function* (unitOfWork) {
    const entity = requireEntity(unitOfWork, name, "update");
    const record = isId(id) ? yield* unitOfWork.load(entity.name, id) : null;
    if (!record) throw notFound(entity);
    yield* unitOfWork.resolve(() => {
      if (isAdmin(unitOfWork.actor) && unitOfWork.exists(record)) return;
      if (!isReadable(unitOfWork, record)) throw notFound(entity);
      if (!permitsOn(unitOfWork, record, "update").some(({ fields }) => fields.size > 0))
        throw Problem.of("FORBIDDEN", (t) => t.link.mayNotRevoke);
    });
    yield* execute("UPDATE _private_link SET digest = NULL WHERE record = ?", [id]);
    const unsent = yield* rows("SELECT id, name FROM _call WHERE record = ? AND content IS NOT NULL", [id]);
    for (const [callId, call] of unsent as [string, string][]) {
      if (!("linkAs" in (engine.model.calls.get(call)?.delivery ?? {}))) continue;
      const mark = `INSERT INTO _private_link (${COLUMNS}) VALUES (?, NULL, ?, ?, '', NULL, NULL, ?, '', ?)
        ON CONFLICT DO NOTHING`;
      yield* execute(mark, [callId, entity.name, id, callId, unitOfWork.now]);
    }
  });
}

/** Removes some links that have expired, and gives their number. One that history names only loses its digest. */
export function* sweepLinks(now: string): Work<number> {
  const select =
    "SELECT id, record FROM _private_link WHERE digest IS NOT NULL AND expires_at <= ? LIMIT 200";
  const expired = yield* rows(select, [now]);
  for (const link of expired) {
    const isNamed = yield* firstRow("SELECT 1 FROM _history WHERE link = ? AND record = ?", link);
    const change = isNamed ? "UPDATE _private_link SET digest = NULL" : "DELETE FROM _private_link";
    yield* execute(`${change} WHERE id = ? AND record = ?`, link);
  }
  return expired.length;
}
