// What an entry of the route table may say, and the types that the server, the client and OpenAPI derive from it.

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** Who may call a route. The server checks this before it reads the body. */
export type RouteAccess =
  /** Nobody is identified, and there is no rate limit. */
  | "public"
  /** As `public`, but the handler checks a secret of the route's own. */
  | "secret"
  /** Signed in or not: the grants decide. */
  | "anyone"
  /** Any user, by cookie or API token. */
  | "user"
  /** A user, by cookie alone. */
  | "browser"
  /** A user, by API token alone. */
  | "token"
  | "admin"
  /** An Admin, by cookie alone. */
  | "admin browser";

/** What an app may have turned off. */
export type Feature = "passwords" | "signUp" | "sso" | "demo" | "metrics";

interface ParameterValues {
  text: string;
  /** Whole, and not negative. */
  number: number;
  boolean: boolean;
  /** Written as JSON, so that null differs from "null" and from a parameter that is left out. */
  scalar: string | boolean | null;
}

/** A list holds the only texts that are allowed. */
export type ParameterKind = keyof ParameterValues | readonly string[];

export interface WriteHeaders {
  /** The version that the record must still have. */
  readonly ifMatch?: number;
  readonly idempotencyKey?: string;
}

declare const VALUE: unique symbol;

/** A body. `Value` is a phantom type: only the compiler sees it. */
export interface Payload<Kind extends string, Value = unknown> {
  readonly kind: Kind;
  readonly [VALUE]?: Value;
}

export interface TextFields<Value = unknown> extends Payload<"texts", Value> {
  readonly names: readonly string[];
  /** Members that may be left out, or null. */
  readonly optional: Readonly<Record<string, OptionalKind>>;
}

export type OptionalKind = "text" | "boolean";

export type RequestBody = Payload<"json" | "optional json" | "multipart" | "raw"> | TextFields;

/** In a request, the server checks only that it is an object. The engine or a service checks the rest. */
export function json<Value>(): Payload<"json", Value> {
  return { kind: "json" };
}

export function optionalJson<Value>(): Payload<"optional json", Value> {
  return { kind: "optional json" };
}

/** A JSON object of exactly these members, each a text that is not empty. The server checks all of that. */
export function texts<const Name extends string>(
  ...names: readonly Name[]
): TextFields<Readonly<Record<NoInfer<Name>, string>>> {
  return { kind: "texts", names, optional: {} };
}

export function withOptional<Value, const Kinds extends TextFields["optional"]>(
  { names }: TextFields<Value>,
  optional: Kinds,
): TextFields<Value & { readonly [Name in keyof Kinds]?: ParameterValues[Kinds[Name]] | null }> {
  return { kind: "texts", names, optional };
}

export const MULTIPART: Payload<"multipart", FormData> = { kind: "multipart" };

/** Bytes that the route reads or writes itself: a file, a page, a stream. */
export const RAW: Payload<"raw", never> = { kind: "raw" };

export interface Route {
  readonly method: Method;
  /** `:name` is a parameter, and a final `*` takes the rest of the path. */
  readonly path: `/${string}`;
  readonly access: RouteAccess;
  /** The holder of a private link is refused by every route that identifies its caller and lacks this. */
  readonly takesLink?: true;
  readonly needs?: Feature;
  /** Each is optional, and any other is refused. `"ignored"` is for callers that add parameters of their own. */
  readonly query?: Readonly<Record<string, ParameterKind>> | "ignored";
  readonly headers?: readonly (keyof WriteHeaders)[];
  readonly body?: RequestBody;
  readonly reply?: Payload<"json" | "raw">;
  /** The first is sent unless the handler sets another. By default 200 with a reply, and 204 without. */
  readonly statuses?: readonly [number, ...number[]];
  /** Marks a POST that stores nothing. */
  readonly readOnly?: true;
  /** Marks a GET that does not also answer HEAD, since its reply is endless or costly to make. */
  readonly noHead?: true;
}

/** A route that answers with JSON, or with nothing. */
export type JsonRoute = Route & { readonly reply?: Payload<"json"> };

export type RouteTable = Readonly<Record<string, Route>>;

export function statusesOf({ statuses, reply }: Route): readonly [number, ...number[]] {
  return statuses ?? [reply ? 200 : 204];
}

/** Finds each `:name` and `*` in a route's path. */
const PATH_PARAMETER = /:(\w+)|\*$/g;

/** The route's path, with what `textOf` gives in the place of each parameter. */
export function fillPath({ path }: Route, textOf: (name: string) => string): string {
  return path.replace(PATH_PARAMETER, (_, name = "*") => textOf(name));
}

type NamesIn<Path> = Path extends `${infer Head}/${infer Tail}`
  ? NamesIn<Head> | NamesIn<Tail>
  : Path extends `:${infer Name}`
    ? Name
    : Extract<Path, "*">;

export type ParamsOf<R extends Route> = Readonly<Record<NamesIn<R["path"]>, string>>;

type ValueOfKind<Kind> = Kind extends keyof ParameterValues
  ? ParameterValues[Kind]
  : Kind extends readonly (infer Text)[]
    ? Text
    : never;

export type QueryOf<R extends Route> = R extends { readonly query: infer Kinds extends object }
  ? { readonly [Name in keyof Kinds]?: ValueOfKind<Kinds[Name]> }
  : never;

export type HeadersOf<R extends Route> = Pick<
  WriteHeaders,
  R extends { readonly headers: readonly (infer Name extends keyof WriteHeaders)[] } ? Name : never
>;

export type BodyOf<R extends Route> = R extends { readonly body: Payload<string, infer Value> }
  ? Value
  : never;

/** The JSON of a successful reply. */
export type JsonReplyOf<R extends Route> = R extends { readonly reply: Payload<"json", infer Value> }
  ? Value
  : never;

type StatusOf<R extends Route> = R extends { readonly statuses: readonly (infer Status)[] } ? Status : never;

/** Undefined for a status that has no body. */
export type ReplyOf<R extends Route> = R extends { readonly reply: object }
  ? JsonReplyOf<R> | (204 extends StatusOf<R> ? undefined : never)
  : undefined;
