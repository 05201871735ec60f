import type { SignedInUser } from "../common/protocol/app.ts";
import type { DeletedRecord } from "../common/protocol/deleted.ts";
import type { InboxItem, ItemsToMark } from "../common/protocol/inbox.ts";
import type { JsonObject } from "../common/protocol/json.ts";
import type { Attachment, HistoryEntry, Page, Totals } from "../common/protocol/records.ts";
import { ROUTES } from "../common/protocol/routes/index.ts";
import type { JsonRoute } from "../common/protocol/routes/route.ts";
import type {
  ActionArguments,
  AppSchema,
  EntityWith,
  ListQuery,
  MemberOf,
  Paging,
  ReadOptions,
  TotalsQuery,
  Unreadable,
  WriteOptions,
  Written,
} from "./schema.ts";
import { type Arguments, type ClientOptions, call, request } from "./transport.ts";

/** The records of one app. Every refusal is thrown as an `ApiError`. */
export class TypedClient<Schema extends AppSchema> {
  readonly #options: ClientOptions;

  constructor({ baseUrl, token }: ClientOptions) {
    if (baseUrl ? !/^https?:\/\/./i.test(baseUrl) : !("location" in globalThis)) {
      throw new TypeError(
        'baseUrl must be the server\'s address, such as "http://127.0.0.1:3000". Only a page can leave it out.',
      );
    }
    this.#options = { baseUrl: baseUrl?.replace(/\/+$/, ""), token };
  }

  /** `Reply` is what `ninefold types` says of the entity, which is more than the route table can know. */
  #call<R extends JsonRoute, Reply>(route: R, ...input: Arguments<R>): Promise<Reply> {
    return call(this.#options, route, ...input) as Promise<Reply>;
  }

  /** Null for someone who is not signed in. */
  async me(options?: ReadOptions): Promise<SignedInUser | null> {
    return (await call(this.#options, ROUTES.describeApp, options)).user;
  }

  list<Name extends EntityWith<Schema, "row">>(
    entity: Name,
    query: ListQuery<Schema[Name]> = {},
    options?: ReadOptions,
  ): Promise<Page<MemberOf<Schema[Name], "row">>> {
    return this.#call(ROUTES.listRecords, {
      ...options,
      params: { entity },
      query: { ...query, sort: query.sort?.join(",") },
    });
  }

  /** Every match, a page at a time. `limit` is the size of a page. */
  async *all<Name extends EntityWith<Schema, "row">>(
    entity: Name,
    query: Omit<ListQuery<Schema[Name]>, "after" | "count"> = {},
    options?: ReadOptions,
  ): AsyncIterable<MemberOf<Schema[Name], "row">> {
    let after: string | undefined;
    do {
      const page = await this.list(entity, { ...query, after }, options);
      yield* page.items;
      after = page.next ?? undefined;
    } while (after);
  }

  get<Name extends EntityWith<Schema, "record">>(
    entity: Name,
    id: string,
    options?: ReadOptions,
  ): Promise<MemberOf<Schema[Name], "record">> {
    return this.#call(ROUTES.getRecord, { ...options, params: { entity, id } });
  }

  history(
    entity: EntityWith<Schema, "record">,
    id: string,
    query: Paging = {},
    options?: ReadOptions,
  ): Promise<Page<HistoryEntry>> {
    return call(this.#options, ROUTES.history, { ...options, params: { entity, id }, query });
  }

  totals<Name extends EntityWith<Schema, "row">>(
    entity: Name,
    query: TotalsQuery<Schema[Name]>,
    options?: ReadOptions,
  ): Promise<Totals> {
    return call(this.#options, ROUTES.totals, { ...options, params: { entity }, query });
  }

  create<Name extends EntityWith<Schema, "create">>(
    entity: Name,
    body: MemberOf<Schema[Name], "create">,
    options?: WriteOptions,
  ): Promise<Written<Schema[Name]>> {
    return this.#call(ROUTES.createRecord, { ...options, params: { entity }, body: body as JsonObject });
  }

  update<Name extends EntityWith<Schema, "update">>(
    entity: Name,
    id: string,
    body: MemberOf<Schema[Name], "update">,
    options?: WriteOptions,
  ): Promise<Written<Schema[Name]>> {
    return this.#call(ROUTES.updateRecord, { ...options, params: { entity, id }, body: body as JsonObject });
  }

  act<
    Name extends EntityWith<Schema, "actions">,
    Action extends keyof MemberOf<Schema[Name], "actions"> & string,
  >(
    entity: Name,
    id: string,
    action: Action,
    ...rest: ActionArguments<MemberOf<Schema[Name], "actions">[Action]>
  ): Promise<Written<Schema[Name]>> {
    const [body = {}, options] = rest;
    return this.#call(ROUTES.takeAction, {
      ...options,
      params: { entity, id, action },
      body: body as JsonObject,
    });
  }

  delete(entity: EntityWith<Schema, "delete">, id: string, options?: WriteOptions): Promise<void> {
    return call(this.#options, ROUTES.deleteRecord, { ...options, params: { entity, id } });
  }

  /** Newest first: those that you deleted, or for an Admin all. */
  deleted(query: Paging = {}, options?: ReadOptions): Promise<Page<DeletedRecord>> {
    return call(this.#options, ROUTES.listDeleted, { ...options, query });
  }

  /** For an Admin: removes all that is kept of a deleted record. */
  erase(id: string, options?: ReadOptions): Promise<void> {
    return call(this.#options, ROUTES.eraseDeleted, { ...options, params: { id } });
  }

  /** What others did to the records that you follow, and your mentions, newest first. */
  inbox(query: Paging & { readonly unread?: boolean } = {}, options?: ReadOptions): Promise<Page<InboxItem>> {
    return call(this.#options, ROUTES.listInbox, { ...options, query });
  }

  markRead(body: ItemsToMark = {}, options?: ReadOptions): Promise<void> {
    return call(this.#options, ROUTES.markInboxRead, { ...options, body });
  }

  follow(entity: EntityWith<Schema, "record">, id: string, options?: ReadOptions): Promise<void> {
    return call(this.#options, ROUTES.follow, { ...options, params: { entity, id } });
  }

  unfollow(entity: EntityWith<Schema, "record">, id: string, options?: ReadOptions): Promise<void> {
    return call(this.#options, ROUTES.unfollow, { ...options, params: { entity, id } });
  }

  /** Write the reply's `id` to a file field. */
  upload(content: Blob, name: string, options?: WriteOptions): Promise<Attachment> {
    const body = new FormData();
    body.set("file", content, name);
    return call(this.#options, ROUTES.upload, { ...options, body });
  }

  /** For a part's file, give the entity and id of the record that holds the part. */
  async download(
    entity: EntityWith<Schema, "record">,
    id: string,
    fileId: string,
    options: ReadOptions = {},
  ): Promise<Blob> {
    const params = { entity, id, file: fileId };
    return (await request(this.#options, ROUTES.download, { ...options, params })).blob();
  }

  /** The PDF of one of the record's documents. */
  async document<Name extends EntityWith<Schema, "documents">>(
    entity: Name,
    id: string,
    screen: MemberOf<Schema[Name], "documents"> & string,
    options: ReadOptions = {},
  ): Promise<Blob> {
    const params = { entity, id, screen };
    return (await request(this.#options, ROUTES.document, { ...options, params })).blob();
  }
}

export function createClient<Schema extends AppSchema>(options: ClientOptions = {}): TypedClient<Schema> {
  return new TypedClient(options);
}

/** Whether the reply to a write is the whole record. */
export function isReadable<Reply extends Unreadable>(
  reply: Reply,
): reply is Extract<Reply, { readonly _can: object }> {
  return "_can" in reply;
}
