/** What `ninefold types` says of one entity. What no role can do is absent. */
export interface EntityTypes {
  /** As `get` gives it, and as a list does. */
  readonly record?: object;
  readonly row?: object;
  /** The names to sort or group by. */
  readonly path?: string;
  readonly create?: object;
  readonly update?: object;
  readonly delete?: true;
  /** What each action asks for. */
  readonly actions?: object;
  /** The names of its documents. */
  readonly documents?: string;
}

/** The `Schema` that `ninefold types` prints. */
export type AppSchema = { readonly [entity: string]: EntityTypes };

/** The names of the entities that have this member. */
export type EntityWith<Schema, Member extends keyof EntityTypes> = {
  [Name in keyof Schema]: Member extends keyof Schema[Name] ? Name : never;
}[keyof Schema] &
  string;

export type MemberOf<Types, Member extends keyof EntityTypes> = Member extends keyof Types
  ? Types[Member]
  : never;

/** The reply to a write that leaves the record unreadable to whoever made it. */
export interface Unreadable {
  readonly id: string;
  readonly version: number;
}

export type Written<Types> = MemberOf<Types, "record"> | Unreadable;

type Path<Types> = MemberOf<Types, "path"> & string;

export interface Filter {
  /** A rule, which the server checks. Put users' text into it with `quote`. */
  readonly where?: string;
  readonly search?: string;
  readonly screen?: string;
  readonly tile?: string;
  readonly waiting?: boolean;
}

export interface Paging {
  readonly after?: string;
  readonly limit?: number;
}

export interface ListQuery<Types> extends Filter, Paging {
  readonly sort?: readonly (Path<Types> | `-${Path<Types>}`)[];
  readonly count?: boolean;
}

type Grouping<Types> =
  Path<Types> | `${"day" | "week" | "month" | "year"}:${Path<Types>}` | `bands:${Path<Types>}:${string}`;

export interface TotalsQuery<Types> extends Filter {
  readonly measure?: "count" | `${"sum" | "mean" | "min" | "max"}:${Path<Types>}`;
  readonly by?: Grouping<Types> | `${Grouping<Types>},${string}`;
}

export interface ReadOptions {
  readonly signal?: AbortSignal;
}

export interface WriteOptions extends ReadOptions {
  /** The version that the record must still have. */
  readonly ifMatch?: number;
  /** For a create, an action or an upload, which then takes effect once. */
  readonly idempotencyKey?: string;
  /** For a create, an update or an action: the codes of the warnings to go past, from an `UNCONFIRMED` error. */
  readonly confirm?: readonly string[];
}

/** The input can be left out if nothing in it is required. */
export type ActionArguments<Input> =
  Record<string, never> extends Input
    ? [input?: Input, options?: WriteOptions]
    : [input: Input, options?: WriteOptions];
