// The package's `ninefold/client`. Nothing that it reaches may import a dependency or a module of Node.js,
// so it leaves out events.ts.

export type { SignedInUser } from "../common/protocol/app.ts";
export type { DeletedRecord } from "../common/protocol/deleted.ts";
export type { InboxItem } from "../common/protocol/inbox.ts";
export type { FieldFailure } from "../common/protocol/problems.ts";
export type { Attachment, HistoryEntry, Page, Reference, Totals } from "../common/protocol/records.ts";
export { ApiError, UNREACHABLE } from "./api-error.ts";
export { quote } from "./rule-text.ts";
export type { AppSchema, ListQuery, ReadOptions, TotalsQuery, Unreadable, WriteOptions } from "./schema.ts";
export type { ClientOptions } from "./transport.ts";
export { createClient, isReadable, type TypedClient } from "./typed-client.ts";
