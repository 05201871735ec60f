import { EXPORT_FORMATS, type ImportReport, type ImportSurvey } from "../transfer.ts";
import { FILTERS } from "./records.ts";
import { json, MULTIPART, RAW, type RouteTable } from "./route.ts";

export const TRANSFER_ROUTES = {
  exportList: {
    method: "GET",
    path: "/api/export/:entity",
    access: "anyone",
    query: { ...FILTERS, sort: "text", format: EXPORT_FORMATS },
    reply: RAW,
    noHead: true,
  },
  importColumns: {
    method: "POST",
    path: "/api/import/:entity/columns",
    access: "user",
    readOnly: true,
    body: MULTIPART,
    reply: json<ImportSurvey>(),
  },
  importFile: {
    method: "POST",
    path: "/api/import/:entity",
    access: "user",
    query: { confirm: "text" },
    headers: ["idempotencyKey"],
    body: MULTIPART,
    reply: json<ImportReport>(),
  },
} as const satisfies RouteTable;
