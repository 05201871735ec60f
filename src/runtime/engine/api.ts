import type { EntityDescription, ScreenDescription, SignedInUser } from "../../common/protocol/app.ts";
import type { Attachment, Choices, HistoryEntry, Page, Totals } from "../../common/protocol/records.ts";
import type { Model } from "../../language/model/model.ts";
import type { Contention, Database, Pace, Row, SqlValue, Work } from "../storage/database.ts";
import type { FileStore } from "../storage/files/store.ts";
import type { Documents } from "./documents/api.ts";
import type { Deleted } from "./erasure/api.ts";
import type { OrderIndexes } from "./read/order-indexes.ts";
import type { UnitOfWork } from "./unit-of-work/unit-of-work.ts";
import type { Transaction } from "./write/transaction.ts";

/** Who makes a request, and through which channel. */
export interface Actor {
  /** Null for someone not signed in, and for the operator. */
  readonly user: ActingUser | null;
  /** True for someone with direct access to the database, as at the command line. They skip grants, and nothing else. */
  readonly operator: boolean;
  /** For history: `page`, `api`, `cli`. */
  readonly channel: string;
  /** Whether an API token is all that they have shown. */
  readonly byToken?: boolean;
  /** The private link that is all they have shown. It decides what they may do, whatever roles their user has. */
  readonly link?: HeldLink;
}

export interface HeldLink {
  readonly id: string;
  readonly entity: string;
  readonly record: string;
  readonly role: string;
  readonly address: string;
  readonly expiresAt: string;
}

export interface ActingUser extends SignedInUser {
  /** The stored row, so that rules about `me` need no second query. */
  readonly row: Row;
}

export function anonymous(channel: string): Actor {
  return { user: null, operator: false, channel };
}

export function operator(channel: string): Actor {
  return { user: null, operator: true, channel };
}

/** Replies are built as JSON text, mostly by the database, and sent as they are. */
export type JsonText = string;

/** The parameters of the HTTP API, as the caller wrote them. */
export interface FilterOptions {
  readonly where?: string;
  readonly search?: string;
  readonly screen?: string;
  readonly tile?: string;
  /** Only the records on which the actor can take an action now. */
  readonly waiting?: boolean;
}

/** A choice, a boolean, the id of a referenced record, or null for the empty lane. */
export type LaneValue = string | boolean | null;

export interface ListOptions extends FilterOptions {
  /** One lane of the board that `screen` names. */
  readonly lane?: LaneValue;
  readonly sort?: string;
  readonly after?: string;
  /** 0 gives no items, for a count alone. */
  readonly limit?: number;
  readonly count?: boolean;
}

export interface TotalsOptions extends FilterOptions {
  readonly measure?: string;
  readonly by?: string;
}

/** The codes of the warnings that a write may go past. */
export type Confirmation = readonly string[] | "all";

export interface WriteOptions {
  /** `unasked` is for a write that Ninefold makes up, of whose warnings nobody hears. */
  readonly confirm?: Confirmation | "unasked";
  /** The version that the record must still have. */
  readonly ifMatch?: number;
  readonly idempotencyKey?: string;
  /** Adds `_view` to the reply. */
  readonly view?: boolean;
  /** More work for the same transaction, such as storing a new account's password. */
  readonly alongside?: (id: string) => Work<void>;
}

export interface RecordReply {
  readonly id: string;
  readonly version: number;
  readonly json: JsonText;
}

export interface FileContent {
  readonly name: string;
  readonly type: string;
  readonly bytes: Uint8Array;
}

/** Finds an active user, or gives null. */
export type ActorLookup = (parameters: readonly SqlValue[], channel: string) => Promise<Actor | null>;

export interface BatchOptions {
  /** Stores nothing, and works on a snapshot, so that other writes go on. */
  readonly dryRun?: boolean;
  /** Past this time, which begins when it has the database to itself, it fails with `TooSlow`. */
  readonly milliseconds?: number;
  readonly pace?: Pace;
}

/** Runs one step of a long transaction. Each call of `begin` starts a write within it. */
export type Batches = <Result>(work: (begin: () => Transaction) => Work<Result>) => Promise<Result>;

/**
 * The one way to read and write records. Names and input are the caller's, unchecked; every refusal
 * is a `Problem`. Input is parsed JSON, in which a number may also be a `Decimal`.
 */
export interface Engine {
  readonly model: Model;
  readonly database: Database;
  /** Milliseconds since 1970. */
  readonly clock: () => number;
  /** Null for a name that is not set, or is empty. */
  readonly env: (name: string) => string | null;
  readonly newId: () => string;
  readonly deleted: Deleted;
  readonly documents: Documents;
  readonly orderIndexes: OrderIndexes;
  /** Where new files' bytes go, unless into the database. */
  readonly fileStore: FileStore | undefined;

  /** Runs a read of Ninefold's own. `work` must itself check what the actor may see. */
  inspect<Result>(actor: Actor, work: (unitOfWork: UnitOfWork) => Work<Result>): Promise<Result>;
  /** For a read that runs its own statements, as an export does over many pages. */
  unitOfWork(actor: Actor): UnitOfWork;
  /** For many writes that stand or fall together. Nothing is stored if `use` throws, and no other write runs meanwhile. */
  inBatches<Result>(
    actor: Actor,
    options: BatchOptions,
    use: (batches: Batches) => Promise<Result>,
  ): Promise<Result>;
  /** As `inspect`, in a write transaction, for what is stored beside the records, such as comments. */
  writeTransaction<Result>(actor: Actor, work: (unitOfWork: UnitOfWork) => Work<Result>): Promise<Result>;
  /** For a write that no user makes: a timer, a call's effects, a webhook. `me` is null. */
  systemWrite<Result>(
    channel: string,
    work: (transaction: Transaction) => Work<Result>,
    contention?: Contention,
  ): Promise<Result>;
  /** Throws unless the database answers, and still has this specification's tables. */
  requireReady(): Promise<void>;

  /** One prepared statement that finds the user whose id `userIdSql` selects. */
  actorLookup(userIdSql: string): ActorLookup;
  actorByEmail(email: string, channel: string): Promise<Actor | null>;
  /** Whether any active user is an Admin. */
  hasAdmin(): Promise<boolean>;
  describe(actor: Actor): { entities: EntityDescription[]; screens: ScreenDescription[] };

  list(actor: Actor, entity: string, options?: ListOptions): Promise<JsonText>;
  totals(actor: Actor, entity: string, options: TotalsOptions): Promise<Totals>;
  get(actor: Actor, entity: string, id: string, options?: { view?: boolean }): Promise<RecordReply>;
  history(
    actor: Actor,
    entity: string,
    id: string,
    options?: Pick<ListOptions, "after" | "limit">,
  ): Promise<Page<HistoryEntry>>;
  download(actor: Actor, entity: string, id: string, fileId: string): Promise<FileContent>;
  /** `request` is a `ChoicesRequest`. */
  choices(actor: Actor, entity: string, request: unknown): Promise<Choices>;
  preview(actor: Actor, entity: string, input: unknown): Promise<JsonText>;

  create(actor: Actor, entity: string, input: unknown, options?: WriteOptions): Promise<RecordReply>;
  update(
    actor: Actor,
    entity: string,
    id: string,
    input: unknown,
    options?: WriteOptions,
  ): Promise<RecordReply>;
  act(
    actor: Actor,
    entity: string,
    id: string,
    action: string,
    input: unknown,
    options?: WriteOptions,
  ): Promise<RecordReply>;
  delete(actor: Actor, entity: string, id: string, options?: WriteOptions): Promise<void>;
  /** Throws unless the actor could attach a file somewhere; call it before reading the upload. */
  requireUploader(actor: Actor): void;
  upload(
    actor: Actor,
    file: FileContent,
    options?: Pick<WriteOptions, "idempotencyKey">,
  ): Promise<Attachment>;

  close(): Promise<void>;
}
