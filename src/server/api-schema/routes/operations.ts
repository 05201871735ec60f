import type { MailTable } from "../../../common/protocol/jobs.ts";
import { JOB_STATUSES, type Job, type JobKind, type WebhookReply } from "../../../common/protocol/jobs.ts";
import type { Routes } from "../../../common/protocol/routes/index.ts";
import type { OPERATION_ROUTES } from "../../../common/protocol/routes/operations.ts";
import { ASSURANCE } from "../assurance-schemas.ts";
import { BYTES, isReadableRoot, type RouteDoc, type RouteDocs } from "../route-docs.ts";
import { ATTACHMENT, pageOf } from "../shared-schemas.ts";
import * as s from "../typed-schema.ts";

export const JOB = s.named(
  "Job",
  s.object<Job>({
    id: s.id,
    kind: s.literal("call", "timer", "schedule"),
    label: s.described(s.string, "Of the call or schedule, or of the timer's action."),
    status: s.literal(...JOB_STATUSES),
    record: s.nullable(s.object({ entity: s.string, id: s.id, title: s.nullable(s.string) })),
    recipient: s.described(
      s.nullable(s.string),
      "For an Admin: the address of an account mail that has not gone.",
    ),
    message: s.optional(
      s.described(
        s.object({ from: s.nullable(s.string), subject: s.string }),
        "For an Admin: mail that came in and is kept.",
      ),
    ),
    since: s.described(
      s.instant,
      "When a call was queued, or a timer began to count; for a schedule, the run's due time.",
    ),
    dueAt: s.described(s.nullable(s.instant), "The next try; null if there is none."),
    blocked: s.described(s.nullable(s.string), "For an Admin: why a call cannot be tried at all."),
    tries: s.described(
      s.array(s.object({ at: s.instant, succeeded: s.boolean, outcome: s.string })),
      "For an Admin: the latest, newest first.",
    ),
    canRetry: s.boolean,
    canCancel: s.boolean,
  }),
);

import { WEBHOOK_SECURITY } from "../openapi/security-schemes.ts";

const MAIL_TABLE = s.object<{ readonly table: MailTable }>({
  table: s.object<MailTable>({
    head: s.strings,
    align: s.array(s.literal("left", "center", "right")),
    rows: s.array(s.strings),
  }),
});

const WEBHOOK_REPLY = s.object<WebhookReply>({
  result: s.described(
    s.literal("done", "ignored", "repeated"),
    "ignored if the call's When is false, and repeated if its Once per value, or else the sender's id for it, has been seen before.",
  ),
  challenge: s.optional(s.described(s.string, "The answer to Slack's url_verification.")),
});

function jobChange(kind: JobKind, verb: string, description: string): RouteDoc<Routes["retryCall"]> {
  return {
    summary: `${verb} a ${kind}`,
    description,
    parameters: { id: `The ${kind}'s id.` },
    reply: JOB,
    responses: { 204: { description: `The ${kind} is gone by now.` } },
  };
}

export const OPERATION_DOCS: RouteDocs<typeof OPERATION_ROUTES> = {
  recordJobs: {
    summary: "List a record's timers and calls",
    description: "The list is empty unless you are an Admin or may read the whole record.",
    entities: isReadableRoot,
    reply: s.object({ items: s.array(JOB) }),
  },
  operationsSummary: {
    summary: "Count timers and calls",
    description: "Also says what keeps calls from going out or coming in.",
    reply: s.object({
      calls: s.object({ waiting: s.integer, retrying: s.integer, failed: s.integer }),
      timers: s.object({ waiting: s.integer, retrying: s.integer }),
      schedules: s.object({ waiting: s.integer, retrying: s.integer }),
      skippedMail: s.described(
        s.array(s.object({ label: s.string, count: s.integer })),
        "For each Email call, how many of its mails had no recipient in the last 30 days.",
      ),
      failedDocuments: s.described(
        s.integer,
        "How many of the warnings are of a kept document that has no PDF.",
      ),
      withheldMailFailed: s.described(
        s.boolean,
        "Whether an incoming mail that a promise withholds could not be taken.",
      ),
      warnings: s.strings,
      usesOutbox: s.described(s.boolean, "Whether mail goes to the outbox, because SMTP_URL is not set."),
      takesAnswers: s.optional(s.described(s.boolean, "True in a demo that has a call which receives mail.")),
    }),
  },
  listCalls: {
    summary: "List calls",
    description: "A page, newest first. With search, a page may be short or empty and still have a next.",
    reply: pageOf(JOB),
  },
  retryCall: jobChange("call", "Retry", "Tries it now. A failed or cancelled call gets all its tries again."),
  cancelCall: jobChange("call", "Cancel", "Stops it, unless a try that is under way succeeds."),
  listTimers: { summary: "List timers", description: "A page, soonest first.", reply: pageOf(JOB) },
  retryTimer: jobChange("timer", "Retry", "Tries it now, or at its time if that is later."),
  cancelTimer: jobChange(
    "timer",
    "Cancel",
    "Stops it until its time moves, or its record enters the state again.",
  ),
  listSchedules: {
    summary: "List schedules",
    description: "The next run of each, soonest first. Every run has its own id.",
    reply: pageOf(JOB),
  },
  retrySchedule: jobChange("schedule", "Retry", "Tries the run that has failed now."),
  cancelSchedule: jobChange("schedule", "Cancel a run of", "Leaves out this one run. The later ones go on."),
  listOutbox: {
    summary: "List the outbox",
    description: "A page of the mails that were kept because SMTP_URL is not set, newest first.",
    reply: pageOf(
      s.object({
        id: s.id,
        at: s.instant,
        to: s.string,
        replyTo: s.nullable(s.string),
        subject: s.string,
        body: s.array(
          s.union(
            s.string,
            s.described(s.object<{ link: string }>({ link: s.string }), "A link."),
            MAIL_TABLE,
          ),
        ),
        attachments: s.optional(s.array(ATTACHMENT)),
      }),
    ),
  },
  downloadFromOutbox: {
    summary: "Download a file from the outbox",
    description: "An attachment of a mail that was kept.",
    parameters: { id: "The mail's id." },
    responses: { 200: { description: "The file.", content: { "*/*": { schema: BYTES } } } },
  },
  answerFromOutbox: {
    summary: "Answer a mail in the outbox",
    description: "In a demo: takes the text as a reply from the mail's recipient.",
    parameters: { id: "The mail's id." },
    reply: s.object({ result: s.literal("done", "ignored", "failed") }),
  },
  downloadMessage: {
    summary: "Download a message that is kept",
    description: "Mail that came in and could not be taken, as an .eml file.",
    parameters: { id: "The call's id." },
    responses: { 200: { description: "The file.", content: { "*/*": { schema: BYTES } } } },
  },
  receiveWebhook: ({ model }) =>
    model.receivers.map(({ name, label, path, verifyWith }) => ({
      operationId: `receiveWebhook.${name}`,
      params: { "*": path.slice("/hooks/".length) },
      summary: label,
      description: "A webhook of section 7.",
      security: [{ [WEBHOOK_SECURITY[verifyWith.scheme]]: [] }],
      body: { description: "Any JSON, or a form, which the call's rules read as request." },
      needsBody: false,
      reply: WEBHOOK_REPLY,
    })),
  assurance: {
    summary: "Get the assurance report",
    description: "What the running specification promises and allows. The first request runs the verifier.",
    reply: ASSURANCE,
  },
  health: {
    summary: "Check that the node is ready",
    description: "BUSY while the database is away or has another specification, and while the node stops.",
    reply: s.object({ status: s.literal("ok") }),
  },
  metrics: {
    summary: "Get metrics",
    description: "This node's figures, for Prometheus.",
    security: [{ metricsToken: [] }],
    responses: {
      200: { description: "Prometheus's text format.", content: { "text/plain": { schema: s.string } } },
    },
  },
};
