import { messagesFor } from "../../common/i18n/server.ts";
import type { JobKind } from "../../common/protocol/jobs.ts";
import type { FlowNode } from "../../language/model/flows.ts";
import { actionRowsOf } from "../../language/model/inventory.ts";
import type { Model, SpecPromise } from "../../language/model/model.ts";
import { nodesRead, promisedFieldsOf } from "../../language/model/promised-fields.ts";
import { readsOf } from "../../language/model/reads.ts";
import { conjunctsOf } from "../../language/rules/build.ts";
import { freeVariables } from "../../language/rules/walk.ts";
import type { UnitOfWork } from "../../runtime/engine/index.ts";
import { rows, type Work } from "../../runtime/storage/database.ts";
import { carriesSecret } from "./mail-in/secrecy.ts";
import { INBOX, MENTION, noticeCallName } from "./notices.ts";

// Admin's log shows jobs whatever the grants say, so `read` promises are enforced on it directly. A job is withheld by
// its name, and never by its record, so that what is missing from a list or a count tells nothing.

export interface Withheld {
  /** The names of calls and schedules, and `entity.action` for timers. */
  readonly jobs: Readonly<Record<JobKind, ReadonlySet<string>>>;
  /** The names of the calls whose mail the outbox leaves out. */
  readonly mails: ReadonlySet<string>;
  /** The names of the withheld calls that receive mail, and whose failing no secret can decide. */
  readonly mailboxes: ReadonlySet<string>;
  /** Each promise that withholds any, with their labels. */
  readonly reasons: readonly { readonly promise: string; readonly labels: readonly string[] }[];
}

export const NOTHING_WITHHELD: Withheld = {
  jobs: { call: new Set(), timer: new Set(), schedule: new Set() },
  mails: new Set(),
  mailboxes: new Set(),
  reasons: [],
};

/** False only if the viewer's own User, which Admin reads, makes When false whatever the record is. */
export function mayBar(unitOfWork: UnitOfWork, { when }: SpecPromise): boolean {
  return (when ? conjunctsOf(when) : []).every((rule) => {
    const { fields, tables, grants } = readsOf(unitOfWork.model, rule);
    const isAboutViewer =
      !freeVariables(rule).has("this") &&
      !grants &&
      tables.size === 0 &&
      [...fields.values()].every(({ name }) => name === "user");
    return !isAboutViewer || unitOfWork.evaluate(rule, unitOfWork.scope) === true;
  });
}

/**
 * An inbox is mailed when something has happened that its owner is shown, or an action waits for them. A mention is
 * mailed only to someone who may read the record.
 */
function noticesTelling(model: Model, tainted: ReadonlySet<FlowNode>): (typeof INBOX | typeof MENTION)[] {
  if (model.grants.some((grant) => grant.can === "read" && tainted.has(grant))) return [INBOX, MENTION];
  const happens = [...tainted].some((node) => typeof node === "string" && !node.startsWith("mail "));
  const waits = [...model.entities.values()]
    .flatMap(actionRowsOf)
    .some(({ row: { when } }) => when && nodesRead(model, when).some((node) => tainted.has(node)));
  return happens || waits ? [INBOX] : [];
}

export function* withheldFrom(unitOfWork: UnitOfWork): Work<Withheld> {
  const { model, actor } = unitOfWork;
  const jobs = { call: new Set<string>(), timer: new Set<string>(), schedule: new Set<string>() };
  const mails = new Set<string>();
  const refusable = new Set<string>();
  const reasons: Withheld["reasons"][number][] = [];
  for (const { promise, own, copies } of actor.operator ? [] : promisedFieldsOf(model)) {
    if (!(yield* unitOfWork.resolve(() => mayBar(unitOfWork, promise)))) continue;
    const tainted = new Set([...own, ...copies]);
    const labels = new Set<string>();
    for (const { name, label, delivery } of model.calls.values()) {
      if (tainted.has(`call ${name}`)) jobs.call.add(name);
      else if (delivery.kind !== "email" || !tainted.has(`mail ${name}`)) continue;
      mails.add(name);
      labels.add(label);
    }
    for (const entity of model.entities.values()) {
      for (const { action } of actionRowsOf(entity)) {
        if (!tainted.has(`timer ${entity.name}.${action.name}`)) continue;
        jobs.timer.add(`${entity.name}.${action.name}`);
        labels.add(action.label);
      }
    }
    for (const { name, label } of model.schedules) {
      if (!tainted.has(`schedule ${name}`)) continue;
      jobs.schedule.add(name);
      labels.add(label);
    }
    for (const notice of noticesTelling(model, tainted)) {
      jobs.call.add(noticeCallName(notice));
      mails.add(noticeCallName(notice));
      labels.add(messagesFor(model.locale).notices[notice]);
    }
    for (const receiver of model.mailReceivers) {
      if (!carriesSecret(model, receiver, tainted)) continue;
      jobs.call.add(receiver.name);
      if (tainted.has(`receive ${receiver.name}`)) refusable.add(receiver.name);
      labels.add(receiver.label);
    }
    if (labels.size > 0) reasons.push({ promise: promise.name, labels: [...labels] });
  }
  const mailboxes = model.mailReceivers
    .map(({ name }) => name)
    .filter((name) => jobs.call.has(name) && !refusable.has(name));
  return { jobs, mails, mailboxes: new Set(mailboxes), reasons };
}

export function isWithheld({ jobs }: Withheld, kind: JobKind, entity: unknown, name: unknown): boolean {
  return jobs[kind].has(kind === "timer" ? `${entity}.${name}` : String(name));
}

function notAmong(expression: string, names: ReadonlySet<string>): string {
  const literals = [...names].map((name) => `'${name.replaceAll("'", "''")}'`);
  return names.size === 0 ? "TRUE" : `${expression} NOT IN (${literals.join(", ")})`;
}

/** A condition on a row of `_call`, `_timer` or `_schedule`. */
export function isShownSql({ jobs }: Withheld, kind: JobKind): string {
  return notAmong(kind === "timer" ? "(entity || '.' || action)" : "name", jobs[kind]);
}

/**
 * Whether some withheld mail could not be taken, where that tells no secret. Of an outgoing call that is withheld, not even
 * this much is said: the secret can decide whether it is made at all.
 */
export function* hasFailedMail({ mailboxes }: Withheld): Work<boolean> {
  if (mailboxes.size === 0) return false;
  const select = `SELECT 1 FROM _call WHERE status IN ('retrying', 'failed')
    AND NOT (${notAmong("name", mailboxes)}) LIMIT 1`;
  return (yield* rows(select)).length > 0;
}

/** A condition on a row of `_outbox`. A mail whose call is no longer kept may have come from any. */
export function isMailShownSql({ mails }: Withheld): string {
  return mails.size === 0
    ? "TRUE"
    : `EXISTS (SELECT 1 FROM _call WHERE _call.id = call_id AND ${notAmong("name", mails)})`;
}
