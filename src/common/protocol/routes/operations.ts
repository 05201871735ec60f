import type { Assurance } from "../assurance.ts";
import {
  type AnswerResult,
  JOB_STATUSES,
  type Job,
  type OperationsSummary,
  type OutboxMail,
  type RecordJobs,
  type WebhookReply,
} from "../jobs.ts";
import type { Page } from "../records.ts";
import { PAGING } from "./records.ts";
import { json, RAW, type RouteTable, texts } from "./route.ts";

const JOB_LIST = {
  method: "GET",
  access: "admin",
  query: { status: JOB_STATUSES, search: "text", ...PAGING },
  reply: json<Page<Job>>(),
} as const;

/** 204 if the job is gone by the time of the reply, as a timer is once it has fired. */
const JOB_CHANGE = { method: "POST", access: "admin", reply: json<Job>(), statuses: [200, 204] } as const;

/** Timers, calls, webhooks and monitoring. */
export const OPERATION_ROUTES = {
  recordJobs: {
    method: "GET",
    path: "/api/records/:entity/:id/jobs",
    access: "anyone",
    reply: json<RecordJobs>(),
  },
  operationsSummary: {
    method: "GET",
    path: "/api/operations",
    access: "admin",
    reply: json<OperationsSummary>(),
  },
  listCalls: { ...JOB_LIST, path: "/api/operations/calls" },
  retryCall: { ...JOB_CHANGE, path: "/api/operations/calls/:id/retry" },
  cancelCall: { ...JOB_CHANGE, path: "/api/operations/calls/:id/cancel" },
  listTimers: { ...JOB_LIST, path: "/api/operations/timers" },
  retryTimer: { ...JOB_CHANGE, path: "/api/operations/timers/:id/retry" },
  cancelTimer: { ...JOB_CHANGE, path: "/api/operations/timers/:id/cancel" },
  listSchedules: { ...JOB_LIST, path: "/api/operations/schedules" },
  retrySchedule: { ...JOB_CHANGE, path: "/api/operations/schedules/:id/retry" },
  cancelSchedule: { ...JOB_CHANGE, path: "/api/operations/schedules/:id/cancel" },
  listOutbox: {
    method: "GET",
    path: "/api/operations/outbox",
    access: "admin",
    query: PAGING,
    reply: json<Page<OutboxMail>>(),
  },
  downloadFromOutbox: {
    method: "GET",
    path: "/api/operations/outbox/:id/files/:file",
    access: "admin",
    reply: RAW,
  },
  answerFromOutbox: {
    method: "POST",
    path: "/api/operations/outbox/:id/answer",
    access: "admin",
    needs: "demo",
    body: texts("text"),
    reply: json<{ readonly result: AnswerResult }>(),
  },
  downloadMessage: { method: "GET", path: "/api/operations/calls/:id/message", access: "admin", reply: RAW },
  receiveWebhook: {
    method: "POST",
    path: "/hooks/*",
    access: "secret",
    query: "ignored",
    body: RAW,
    reply: json<WebhookReply>(),
  },
  assurance: { method: "GET", path: "/api/assurance", access: "admin", reply: json<Assurance>() },
  health: {
    method: "GET",
    path: "/api/health",
    access: "public",
    query: "ignored",
    reply: json<{ readonly status: "ok" }>(),
  },
  metrics: {
    method: "GET",
    path: "/api/metrics",
    access: "secret",
    needs: "metrics",
    query: "ignored",
    reply: RAW,
  },
} as const satisfies RouteTable;
