import type { JsonObject } from "../json.ts";
import type {
  Attachment,
  Choices,
  ChoicesRequest,
  HistoryEntry,
  Page,
  Preview,
  RecordData,
  SingleRecord,
  Totals,
  WriteReply,
} from "../records.ts";
import { json, MULTIPART, optionalJson, RAW, type RouteTable } from "./route.ts";

export const FILTERS = {
  where: "text",
  search: "text",
  screen: "text",
  tile: "text",
  waiting: "boolean",
} as const;

export const PAGING = { after: "text", limit: "number" } as const;

export const RECORD_ROUTES = {
  listRecords: {
    method: "GET",
    path: "/api/records/:entity",
    access: "anyone",
    query: { ...FILTERS, ...PAGING, sort: "text", count: "boolean", lane: "scalar" },
    reply: json<Page<RecordData>>(),
  },
  getRecord: {
    method: "GET",
    path: "/api/records/:entity/:id",
    access: "anyone",
    query: { view: "boolean" },
    reply: json<SingleRecord>(),
  },
  createRecord: {
    method: "POST",
    path: "/api/records/:entity",
    access: "anyone",
    query: { view: "boolean", confirm: "text" },
    headers: ["idempotencyKey"],
    body: json<JsonObject>(),
    reply: json<WriteReply>(),
    statuses: [201],
  },
  updateRecord: {
    method: "PATCH",
    path: "/api/records/:entity/:id",
    access: "anyone",
    query: { view: "boolean", confirm: "text" },
    headers: ["ifMatch", "idempotencyKey"],
    body: json<JsonObject>(),
    reply: json<WriteReply>(),
  },
  deleteRecord: {
    method: "DELETE",
    path: "/api/records/:entity/:id",
    access: "anyone",
    headers: ["ifMatch", "idempotencyKey"],
  },
  takeAction: {
    method: "POST",
    path: "/api/records/:entity/:id/actions/:action",
    access: "anyone",
    query: { view: "boolean", confirm: "text" },
    headers: ["ifMatch", "idempotencyKey"],
    body: optionalJson<JsonObject>(),
    reply: json<WriteReply>(),
  },
  history: {
    method: "GET",
    path: "/api/records/:entity/:id/history",
    access: "anyone",
    query: PAGING,
    reply: json<Page<HistoryEntry>>(),
  },
  totals: {
    method: "GET",
    path: "/api/totals/:entity",
    access: "anyone",
    query: { ...FILTERS, measure: "text", by: "text" },
    reply: json<Totals>(),
  },
  preview: {
    method: "POST",
    path: "/api/records/:entity/preview",
    access: "anyone",
    readOnly: true,
    body: json<JsonObject>(),
    reply: json<Preview>(),
  },
  choices: {
    method: "POST",
    path: "/api/records/:entity/choices",
    access: "anyone",
    readOnly: true,
    body: json<ChoicesRequest>(),
    reply: json<Choices>(),
  },
  download: { method: "GET", path: "/api/records/:entity/:id/files/:file", access: "anyone", reply: RAW },
  document: {
    method: "GET",
    path: "/api/records/:entity/:id/documents/:screen",
    access: "anyone",
    reply: RAW,
  },
  upload: {
    method: "POST",
    path: "/api/files",
    access: "anyone",
    headers: ["idempotencyKey"],
    body: MULTIPART,
    reply: json<Attachment>(),
    statuses: [201],
  },
} as const satisfies RouteTable;
