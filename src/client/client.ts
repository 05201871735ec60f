import type {
  ApiToken,
  ChangePasswordRequest,
  DemoSignInRequest,
  NewApiToken,
  PasswordLink,
  PasswordResetRequest,
  SetPasswordRequest,
  SetupRequest,
  SignInRequest,
  SignUpRequest,
  VerifySignUpRequest,
} from "../protocol/accounts.ts";
import type { AppDescription } from "../protocol/app.ts";
import type { Assurance } from "../protocol/assurance.ts";
import type { JsonObject } from "../protocol/json.ts";
import type {
  Job,
  JobKind,
  JobStatus,
  OperationsSummary,
  OutboxMail,
  RecordJobs,
} from "../protocol/operations.ts";
import type {
  Choices,
  ChoicesRequest,
  HistoryEntry,
  Page,
  Preview,
  RecordData,
  SingleRecord,
  Totals,
} from "../protocol/records.ts";
import type {
  Comment,
  Mention,
  NewComment,
  SavedView,
  SearchResults,
  ViewSettings,
  Waiting,
} from "../protocol/teamwork.ts";
import { SecurityClient } from "./security.ts";
import { TransferClient } from "./transfer.ts";
import { apiPath, type ClientOptions, type Method, type RequestOptions, send } from "./transport.ts";

export interface ListQuery {
  readonly where?: string;
  readonly sort?: string;
  readonly search?: string;
  readonly screen?: string;
  readonly tile?: string;
  readonly waiting?: true;
  readonly after?: string;
  readonly limit?: number;
  readonly count?: boolean;
}

export interface TotalsQuery extends Pick<ListQuery, "where" | "search" | "screen" | "tile" | "waiting"> {
  readonly measure?: string;
  readonly by?: string;
}

export type PageQuery = Pick<ListQuery, "after" | "limit">;

export interface JobsQuery extends PageQuery {
  readonly status?: JobStatus;
}

export type WriteOptions = Pick<RequestOptions, "ifMatch" | "idempotencyKey">;

/** A write that leaves the record unreadable to the actor gives its id and version alone. */
export type WriteReply = SingleRecord | Pick<RecordData, "id" | "version">;

export function isReadable(reply: WriteReply): reply is SingleRecord {
  return "_can" in reply;
}

/** One method a route. Every refusal is thrown as an `ApiError`. */
export class Client {
  readonly security: SecurityClient;
  readonly transfer: TransferClient;
  readonly #options: ClientOptions;

  constructor(options: ClientOptions = {}) {
    this.#options = options;
    this.security = new SecurityClient(options);
    this.transfer = new TransferClient(options);
  }

  #send<Reply>(method: Method, path: readonly string[], options: RequestOptions = {}): Promise<Reply> {
    return send(this.#options, method, apiPath(...path), options);
  }

  app(): Promise<AppDescription> {
    return this.#send("GET", ["app"]);
  }

  list(entity: string, query: ListQuery = {}, signal?: AbortSignal): Promise<Page<RecordData>> {
    return this.#send("GET", ["records", entity], { query, signal });
  }

  async count(entity: string, query: ListQuery = {}, signal?: AbortSignal): Promise<number> {
    const page = await this.list(entity, { ...query, limit: 0, count: true }, signal);
    return page.count ?? 0;
  }

  totals(entity: string, query: TotalsQuery, signal?: AbortSignal): Promise<Totals> {
    return this.#send("GET", ["totals", entity], { query, signal });
  }

  get(entity: string, id: string, query: { readonly view?: true } = {}): Promise<SingleRecord> {
    return this.#send("GET", ["records", entity, id], { query });
  }

  history(entity: string, id: string, after?: string): Promise<Page<HistoryEntry>> {
    return this.#send("GET", ["records", entity, id, "history"], { query: { after } });
  }

  preview(entity: string, body: JsonObject, signal?: AbortSignal): Promise<Preview> {
    return this.#send("POST", ["records", entity, "preview"], { body, signal });
  }

  choices(entity: string, body: ChoicesRequest, signal?: AbortSignal): Promise<Choices> {
    return this.#send("POST", ["records", entity, "choices"], { body, signal });
  }

  create(entity: string, body: JsonObject, options?: WriteOptions): Promise<WriteReply> {
    return this.#send("POST", ["records", entity], { ...options, body });
  }

  update(entity: string, id: string, body: JsonObject, options?: WriteOptions): Promise<WriteReply> {
    return this.#send("PATCH", ["records", entity, id], { ...options, body });
  }

  act(
    entity: string,
    id: string,
    action: string,
    body: JsonObject,
    options?: WriteOptions,
  ): Promise<WriteReply> {
    return this.#send("POST", ["records", entity, id, "actions", action], { ...options, body });
  }

  delete(entity: string, id: string, options?: WriteOptions): Promise<void> {
    return this.#send("DELETE", ["records", entity, id], options);
  }

  upload(content: Blob, name: string): Promise<{ readonly id: string }> {
    const body = new FormData();
    body.set("file", content, name);
    return this.#send("POST", ["files"], { body });
  }

  /** For a part's file, give the root record's entity and id. */
  fileUrl(entity: string, id: string, fileId: string): string {
    return `${this.#options.baseUrl ?? ""}${apiPath("records", entity, id, "files", fileId)}`;
  }

  waiting(): Promise<Waiting> {
    return this.#send("GET", ["waiting"]);
  }

  search(search: string, signal?: AbortSignal): Promise<SearchResults> {
    return this.#send("GET", ["search"], { query: { search }, signal });
  }

  views(): Promise<{ readonly items: readonly SavedView[] }> {
    return this.#send("GET", ["views"]);
  }

  saveView(body: ViewSettings): Promise<SavedView> {
    return this.#send("POST", ["views"], { body });
  }

  removeView(id: string): Promise<void> {
    return this.#send("DELETE", ["views", id]);
  }

  comments(entity: string, id: string, after?: string): Promise<Page<Comment>> {
    return this.#send("GET", ["records", entity, id, "comments"], { query: { after } });
  }

  comment(entity: string, id: string, body: NewComment, options?: WriteOptions): Promise<Comment> {
    return this.#send("POST", ["records", entity, id, "comments"], { ...options, body });
  }

  removeComment(entity: string, id: string, commentId: string): Promise<void> {
    return this.#send("DELETE", ["records", entity, id, "comments", commentId]);
  }

  people(entity: string, id: string, search: string, signal?: AbortSignal): Promise<Choices> {
    return this.#send("GET", ["records", entity, id, "people"], { query: { search }, signal });
  }

  mentions(): Promise<{ readonly items: readonly Mention[] }> {
    return this.#send("GET", ["mentions"]);
  }

  markMentionsSeen(entity: string, id: string): Promise<void> {
    return this.#send("DELETE", ["records", entity, id, "mentions"]);
  }

  signIn(body: SignInRequest): Promise<void> {
    return this.#send("POST", ["session"], { body });
  }

  signInToDemo(body: DemoSignInRequest): Promise<void> {
    return this.#send("POST", ["demo", "session"], { body });
  }

  signOut(): Promise<void> {
    return this.#send("DELETE", ["session"]);
  }

  setUp(body: SetupRequest): Promise<void> {
    return this.#send("POST", ["setup"], { body });
  }

  passwordLink(userId: string): Promise<PasswordLink> {
    return this.#send("POST", ["users", userId, "password-link"]);
  }

  setPassword(body: SetPasswordRequest): Promise<void> {
    return this.#send("POST", ["password"], { body });
  }

  resetPassword(body: PasswordResetRequest): Promise<void> {
    return this.#send("POST", ["password", "reset"], { body });
  }

  invite(userId: string): Promise<void> {
    return this.#send("POST", ["users", userId, "invitation"]);
  }

  signUp(body: SignUpRequest): Promise<void> {
    return this.#send("POST", ["sign-up"], { body });
  }

  verifySignUp(body: VerifySignUpRequest): Promise<void> {
    return this.#send("POST", ["sign-up", "verify"], { body });
  }

  changePassword(body: ChangePasswordRequest): Promise<void> {
    return this.#send("PUT", ["account", "password"], { body });
  }

  tokens(): Promise<{ readonly items: readonly ApiToken[] }> {
    return this.#send("GET", ["account", "tokens"]);
  }

  createToken(name: string): Promise<NewApiToken> {
    return this.#send("POST", ["account", "tokens"], { body: { name } });
  }

  revokeToken(id: string): Promise<void> {
    return this.#send("DELETE", ["account", "tokens", id]);
  }

  assurance(): Promise<Assurance> {
    return this.#send("GET", ["assurance"]);
  }

  operations(): Promise<OperationsSummary> {
    return this.#send("GET", ["operations"]);
  }

  jobs(kind: JobKind, query: JobsQuery = {}): Promise<Page<Job>> {
    return this.#send("GET", ["operations", `${kind}s`], { query });
  }

  recordJobs(entity: string, id: string): Promise<RecordJobs> {
    return this.#send("GET", ["records", entity, id, "jobs"]);
  }

  /** Gives nothing for a timer that has fired by the time of the reply. */
  retryJob(kind: JobKind, id: string): Promise<Job | undefined> {
    return this.#send("POST", ["operations", `${kind}s`, id, "retry"]);
  }

  cancelJob(kind: JobKind, id: string): Promise<Job> {
    return this.#send("POST", ["operations", `${kind}s`, id, "cancel"]);
  }

  outbox(query: PageQuery = {}): Promise<Page<OutboxMail>> {
    return this.#send("GET", ["operations", "outbox"], { query });
  }
}
