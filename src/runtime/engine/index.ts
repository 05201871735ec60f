// The engine's public interface. Other folders import from this file alone.
// biome-ignore-all assist/source/organizeImports: the exports are grouped by who needs them

// Opening it, and calling it as a channel does.
export {
  type ActingUser,
  type Actor,
  anonymous,
  type Batches,
  type BatchOptions,
  type Confirmation,
  type Engine,
  type FileContent,
  type JsonText,
  type ListOptions,
  operator,
  type RecordReply,
  type WriteOptions,
} from "./api.ts";

export { choiceFor } from "./migration/conversion.ts";
export { loadApplyMigration, type Migrated, MigrationRefused, migrate } from "./migration/migrate.ts";
export { bulleted, type MigrationReport } from "./migration/report.ts";
export { type EngineOptions, openEngine, runtimeOf } from "./open.ts";
export { createRuntime, type Runtime } from "./runtime.ts";

// Reading a caller's input, and refusing it.
export { requireFile, UNATTACHED_MS } from "./files.ts";
export { parseForRules, parseJson } from "./json-text.ts";
export { type Failure, failure, onTheWire, Problem, throwIfAny } from "./problem.ts";
export { orderMark, readCursor, writeCursor } from "./read/cursor.ts";
export {
  filterContext,
  readGrouping,
  readLimit,
  readSearch,
  readSort,
} from "./read/options.ts";
export { idMaker, isId } from "./unit-of-work/ids.ts";

// For work that `Engine.inspect` runs: what its actor may see and do.
export { actorOf, selectUserSql } from "./actors.ts";
export { describeWorkflow } from "./describe.ts";
export { titleOf } from "./messages.ts";
export { readWithDeadline } from "./read/deadlines.ts";
export { canAct, readFilters } from "./read/filters.ts";
export { historyOf, seesAccount, shownEntry } from "./read/history.ts";
export { wholeList } from "./read/list.ts";
export { offersOn, pathsOf, permitsOn, readerVisibility } from "./read/permissions.ts";
export { presentRecord } from "./read/record.ts";
export { keyText, matchKey, RecordFinder } from "./read/record-finder.ts";
export {
  didYouMean,
  isReadable,
  isSignedOut,
  mustSignIn,
  notFound,
  quote,
  readableRecord,
  requireEntity,
  requireReadableEntity,
} from "./request-checks.ts";
export { rowsFor, stateOf } from "./transitions.ts";

export type { LiveRecord } from "./unit-of-work/records.ts";
export { UnitOfWork } from "./unit-of-work/unit-of-work.ts";
export { offeredChoices } from "./write/choices.ts";

// For work inside a write transaction: imports, comments and the verifier's replay.
export { removesLastAdmin } from "./write/accounts.ts";
export { MAX_DEPTH, MAX_EFFECTS } from "./write/effects.ts";
export { writeAsIs } from "./write/as-is.ts";
export { fillingOrder } from "./write/defaults.ts";
export { DeferredUniques } from "./write/deferred-uniques.ts";
export { draftCreate, draftUpdate, requireVersion } from "./write/draft.ts";
export { isUnattended, MAIL_DUE, notifyOfComment } from "./write/followers.ts";
export { type Attempt, digest, earlierResult, keepResult, type Outcome, once } from "./write/idempotency.ts";
export { COMMENTED, noteComment } from "./write/journal.ts";
export { asInput, type Input, requireWhole } from "./write/permission.ts";
export { actOnRecord, createRecord, deleteRecord, save, updateRecord } from "./write/record-writes.ts";
export { Transaction } from "./write/transaction.ts";
export { presentUnsaved } from "./write/unsaved-record.ts";
export { isConfirmed } from "./write/warnings.ts";

// For the runner of timers and calls.
export type { CallContent } from "./background/call-content.ts";
export type { FiredUntil } from "./background/imported-timers.ts";
export { storeCall } from "./background/calls.ts";
export { numberIn, type Placeholder, piecesOf, piecesOfBody } from "./background/placeholders.ts";
export { type Envelope, type Reception, runAfterCall, takeDelivery } from "./background/system-writes.ts";
export { fireTimer, fireTimersInOrder } from "./background/timer-firing.ts";
export { findTimer, timersOf } from "./background/timers.ts";
export { advanceRun, runSchedule, storedRuns } from "./background/schedules.ts";
export { attachmentsOfCall } from "./background/attachments.ts";
export { releaseAttachments } from "./erasure/files.ts";

// For what sends and receives mail.
export { attachToCall } from "./background/attachments.ts";
export { noteCallSources } from "./erasure/calls.ts";
export { ERASED_SINCE } from "./erasure/files.ts";
export { type StagedFile, storeMailFile, withStagedFiles } from "./mail/files.ts";
export { partiesIn, withoutMailTo } from "./mail/loops.ts";
export {
  type IncomingMail,
  type MailReception,
  runMailReceiver,
  takeMail,
} from "./mail/take.ts";
export {
  type MailHeaders,
  headersOfSentMail,
  mailsAnswered,
  noteSentMail,
  partyOf,
  sentMailOf,
  threadAnswered,
} from "./mail/threads.ts";

// For what makes and offers documents.
export type { PdfMaker } from "./documents/api.ts";
export type { DocumentContent, Text } from "./documents/content.ts";
export { storeImages } from "./documents/images.ts";
export { fullContent } from "./documents/kept.ts";
export { documentsFor, documentsOn, offeredContent } from "./documents/offers.ts";

// For private links.
export { beyondLink } from "./links/confinement.ts";
export { deadLink, linkHolder } from "./links/holders.ts";
