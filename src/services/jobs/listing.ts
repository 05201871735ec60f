import type { Job, JobKind, JobStatus, JobTry, OutboxMail } from "../../common/protocol/jobs.ts";
import type { Page } from "../../common/protocol/records.ts";
import { loosely } from "../../common/values/cells/words.ts";
import { sameValue } from "../../language/rules/compare.ts";
import type { CallContent, LiveRecord, UnitOfWork } from "../../runtime/engine/index.ts";
import {
  findTimer,
  isId,
  orderMark,
  Problem,
  pathsOf,
  permitsOn,
  readableRecord,
  readCursor,
  readLimit,
  requireEntity,
  titleOf,
  writeCursor,
} from "../../runtime/engine/index.ts";
import { visibleRule } from "../../runtime/policy/mask.ts";
import { everyPath } from "../../runtime/policy/permits.ts";
import { type Row, rows, type SqlValue, type Work } from "../../runtime/storage/database.ts";
import type { Jobs } from "./api.ts";
import { keptMessage } from "./mail-in/kept.ts";
import { isNoticeCall } from "./notices.ts";
import { outboxMailOf, SELECT_OUTBOX } from "./outbox.ts";
import { TRIES_KEPT } from "./tries.ts";
import { isMailShownSql, isShownSql, isWithheld, type Withheld } from "./withheld.ts";

export interface PageOptions {
  readonly after?: string;
  readonly limit?: number;
}

const CALLS_ON_A_RECORD = 50;

/** How many jobs one request of a search looks at. */
const SEARCHED_PER_PAGE = 500;

/** All kinds begin with the same columns. The first two are the list's order. */
const SOURCES = {
  call: {
    select: "SELECT queued_at, id, name, entity, record, status, queued_at, due_at FROM _call WHERE TRUE",
    after: "CAST(? AS TEXT) IS NOT NULL AND id < ?",
    order: "id DESC",
  },
  timer: {
    select:
      "SELECT moment, id, action, entity, record, status, since, due_at, ordinal FROM _timer WHERE status <> 'idle'",
    after: "(moment, id) > (?, ?)",
    order: "moment, id",
  },
  schedule: {
    select: "SELECT moment, id, name, NULL, NULL, status, moment, due_at FROM _schedule WHERE TRUE",
    after: "(moment, id) > (?, ?)",
    order: "moment, id",
  },
} as const;

export const RETRIABLE: Readonly<Record<JobKind, readonly JobStatus[]>> = {
  call: ["retrying", "failed", "cancelled"],
  timer: ["retrying", "cancelled"],
  schedule: ["retrying"],
};

export const CANCELLABLE: readonly JobStatus[] = ["waiting", "retrying", "failed"];

/** Of a call that could otherwise be tried again: whether its content went with a record that was erased. */
export function* isErasedCall(id: string): Work<boolean> {
  const select = "SELECT 1 FROM _call WHERE id = ? AND stage = 'send' AND content IS NULL";
  return (yield* rows(select, [id])).length > 0;
}

/** For Admin. */
export function* listJobs(
  unitOfWork: UnitOfWork,
  jobs: Jobs,
  withheld: Withheld,
  kind: JobKind,
  options: PageOptions & { readonly status?: string; readonly search?: string },
): Work<Page<Job>> {
  const { after, order } = SOURCES[kind];
  const select = selectShown(withheld, kind);
  const narrowed = options.status === undefined ? select : `${select} AND status = ?`;
  const words = loosely(options.search ?? "")
    .split(" ")
    .filter(Boolean);
  const page = yield* pageOf(
    unitOfWork,
    { select: narrowed, after, order },
    [options.status ?? []].flat(),
    options,
    words.length > 0 ? SEARCHED_PER_PAGE : undefined,
  );
  const described = yield* jobsOf(unitOfWork, jobs, withheld, kind, page.items);
  const matches = described.filter((job) => mentions(job, words));
  const items = matches.slice(0, readLimit(unitOfWork.model, options.limit));
  const last =
    items.length < matches.length ? page.items.find(([, id]) => id === items.at(-1)?.id) : undefined;
  return { items, next: last ? cursorAfter(order, last) : page.next };
}

/** A search goes by what the viewer is shown, so it cannot find a record by a hidden title. */
function mentions({ label, record, recipient, message, tries }: Job, words: readonly string[]): boolean {
  const shown = loosely(
    [label, record?.title, recipient, message?.from, message?.subject, tries[0]?.outcome].join(" "),
  );
  return words.every((word) => shown.includes(word));
}

function cursorAfter(order: string, row: Row): string {
  return writeCursor(orderMark(order), row.slice(0, 2).map(String));
}

export function* findJob(
  unitOfWork: UnitOfWork,
  jobs: Jobs,
  withheld: Withheld,
  kind: JobKind,
  id: string,
): Work<Job | undefined> {
  const found = yield* rows(`${selectShown(withheld, kind)} AND id = ?`, [id]);
  return (yield* jobsOf(unitOfWork, jobs, withheld, kind, found))[0];
}

function selectShown(withheld: Withheld, kind: JobKind): string {
  return `${SOURCES[kind].select} AND ${isShownSql(withheld, kind)}`;
}

export function* jobsOfRecord(
  unitOfWork: UnitOfWork,
  jobs: Jobs,
  withheld: Withheld,
  name: string,
  id: string,
): Work<Job[]> {
  const record = yield* readableRecord(unitOfWork, requireEntity(unitOfWork, name, "read"), id);
  const readable = new Set(yield* unitOfWork.resolve(() => pathsOf(permitsOn(unitOfWork, record, "read"))));
  const paths = everyPath(unitOfWork.model, record.definition, "read").filter(
    (path) => !path.endsWith(".id"),
  );
  const readsAll = !record.definition.parent && paths.every((path) => readable.has(path));
  if (!readsAll && !isAdmin(unitOfWork)) return [];
  const found: Job[] = [];
  for (const kind of ["timer", "call"] as const) {
    const { select, order } = SOURCES[kind];
    // An Admin gets what is withheld from their log only as any other reader would.
    const among = readsAll ? select : selectShown(withheld, kind);
    const own = yield* rows(`${among} AND record = ? ORDER BY ${order} LIMIT ${CALLS_ON_A_RECORD}`, [id]);
    const isOpen = (row: Row): boolean =>
      (isAdmin(unitOfWork) && !isWithheld(withheld, kind, row[3], row[2])) ||
      (kind === "call" ? !isNoticeCall(String(row[2])) : isDerivable(unitOfWork, record, row));
    const shown = yield* unitOfWork.resolve(() => own.filter(isOpen));
    found.push(...(yield* jobsOf(unitOfWork, jobs, withheld, kind, shown)));
  }
  return found;
}

/** Whether the viewer could work the timer out from what they may read, in other records too. */
function isDerivable(
  unitOfWork: UnitOfWork,
  record: LiveRecord,
  [, , action, , , , , , ordinal]: Row,
): boolean {
  const timer = findTimer(unitOfWork.model, record.entity, action as string, Number(ordinal));
  if (!timer) return false;
  const scope = unitOfWork.about(record, null);
  return [timer.after, timer.row.when ?? []]
    .flat()
    .every((rule) =>
      sameValue(
        unitOfWork.evaluate(rule, scope),
        unitOfWork.evaluate(visibleRule(unitOfWork.access)(rule), scope),
      ),
    );
}

/** For Admin. */
export function* listOutbox(
  unitOfWork: UnitOfWork,
  withheld: Withheld,
  options: PageOptions,
): Work<Page<OutboxMail>> {
  const select = `${SELECT_OUTBOX} AND ${isMailShownSql(withheld)}`;
  const { items, next } = yield* pageOf(unitOfWork, { ...SOURCES.call, select }, [], options);
  const mails: OutboxMail[] = [];
  for (const row of items) mails.push(yield* outboxMailOf(unitOfWork, row));
  return { items: mails, next };
}

/** For Admin. Throws unless the outbox shows this file with this mail. */
export function* requireOutboxFile(
  unitOfWork: UnitOfWork,
  withheld: Withheld,
  id: string,
  file: string,
): Work<void> {
  const [row] = isId(id)
    ? yield* rows(`${SELECT_OUTBOX} AND ${isMailShownSql(withheld)} AND id = ?`, [id])
    : [];
  const mail = row && (yield* outboxMailOf(unitOfWork, row));
  if (!mail?.attachments?.some((each) => each.id === file))
    throw Problem.of("NOT_FOUND", "The outbox has no such file.");
}

function* pageOf(
  { model }: UnitOfWork,
  source: { readonly select: string; readonly after: string; readonly order: string },
  parameters: readonly SqlValue[],
  options: PageOptions,
  limit: number = readLimit(model, options.limit),
): Work<Page<Row>> {
  const mark = orderMark(source.order);
  const position = options.after ? readCursor(mark, 2, options.after).map(String) : [];
  const select = position.length > 0 ? `${source.select} AND ${source.after}` : source.select;
  const found = yield* rows(`${select} ORDER BY ${source.order} LIMIT ${limit + 1}`, [
    ...parameters,
    ...position,
  ]);
  const last = found.length > limit ? found[limit - 1] : undefined;
  return {
    items: found.slice(0, limit),
    next: last ? cursorAfter(source.order, last) : null,
  };
}

function isAdmin({ access }: UnitOfWork): boolean {
  return access.holds(["Admin"]);
}

function* jobsOf(
  unitOfWork: UnitOfWork,
  jobs: Jobs,
  withheld: Withheld,
  kind: JobKind,
  found: readonly Row[],
): Work<Job[]> {
  const admin = isAdmin(unitOfWork);
  const described: Job[] = [];
  for (const row of found) {
    const [, id, name, entity, record, status, since, dueAt] = row as [
      string,
      string,
      string,
      string | null,
      string,
      JobStatus,
      string,
      string | null,
    ];
    const holder = unitOfWork.model.entities.get(entity ?? "");
    const named =
      holder?.workflow?.actions.get(name) ?? unitOfWork.model.schedules.find((each) => each.name === name);
    const { label, blocked } =
      kind === "call" ? jobs.describeCall(name) : { label: named?.label ?? name, blocked: null };
    const subject = holder && unitOfWork.record(holder.name, record);
    const title = yield* unitOfWork.resolve(() =>
      subject && unitOfWork.exists(subject) ? titleOf(unitOfWork, subject) : null,
    );
    const isMessage = kind === "call" && unitOfWork.model.mailReceivers.some((each) => each.name === name);
    described.push({
      id,
      kind,
      label,
      status,
      record: holder ? { entity: holder.name, id: record, title } : null,
      recipient: admin && kind === "call" && isNoticeCall(name) ? yield* recipientOf(id) : null,
      ...(admin && isMessage && !isWithheld(withheld, kind, entity, name) ? yield* keptMessage(id) : {}),
      since,
      dueAt,
      blocked: admin && dueAt !== null ? blocked : null,
      tries: admin && !isWithheld(withheld, kind, entity, name) ? yield* triesOf(id) : [],
      canRetry: admin && RETRIABLE[kind].includes(status) && !(kind === "call" && (yield* isErasedCall(id))),
      canCancel: admin && CANCELLABLE.includes(status),
    });
  }
  return described;
}

/** A call keeps its content until it has gone. */
function* recipientOf(id: string): Work<string | null> {
  const [[stored] = []] = yield* rows("SELECT content FROM _call WHERE id = ?", [id]);
  const content = JSON.parse(String(stored ?? null)) as CallContent | null;
  const email = content?.kind === "notice" ? content.data.email : null;
  return typeof email === "string" ? email : null;
}

function* triesOf(job: string): Work<JobTry[]> {
  const found = yield* rows(
    `SELECT at, succeeded, outcome FROM _try WHERE job = ? ORDER BY id DESC LIMIT ${TRIES_KEPT}`,
    [job],
  );
  return found.map(([at, succeeded, outcome]) => ({
    at: String(at),
    succeeded: Number(succeeded) === 1,
    outcome: String(outcome),
  }));
}
