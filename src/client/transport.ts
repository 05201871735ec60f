import {
  type BodyOf,
  fillPath,
  type HeadersOf,
  type JsonRoute,
  type ParamsOf,
  type QueryOf,
  type ReplyOf,
  type Route,
  type WriteHeaders,
} from "../common/protocol/routes/route.ts";
import { ApiError, errorOf, UNREACHABLE } from "./api-error.ts";

export interface ClientOptions {
  /** Leave it out in a page that the server itself serves. */
  readonly baseUrl?: string;
  /** An API token; without one, a browser sends its cookie. */
  readonly token?: string;
}

type ParamsInput<R extends Route> = [keyof ParamsOf<R>] extends [never]
  ? unknown
  : { readonly params: ParamsOf<R> };

type BodyInput<R extends Route> = R extends { readonly body: { readonly kind: "optional json" } }
  ? { readonly body?: BodyOf<R> }
  : R extends { readonly body: object }
    ? { readonly body: BodyOf<R> }
    : unknown;

/** A query's parameters that are undefined or empty are left out. */
export type UrlInput<R extends Route> = ParamsInput<R> & { readonly query?: QueryOf<R> };

export type Input<R extends Route> = UrlInput<R> &
  BodyInput<R> &
  HeadersOf<R> & { readonly accept?: string; readonly signal?: AbortSignal };

/** The input can be left out if the route needs none of it. */
export type Arguments<R extends Route> =
  Record<never, never> extends Input<R> ? [input?: Input<R>] : [input: Input<R>];

/** What any try of a write is sent with. */
export interface Attempt extends WriteHeaders {
  /** For a create, an update or an action: the codes of the warnings to go past. */
  readonly confirm?: readonly string[];
}

interface AnyInput extends Attempt {
  readonly params?: Readonly<Record<string, string>>;
  readonly query?: object;
  readonly body?: unknown;
  readonly accept?: string;
  readonly signal?: AbortSignal;
}

const NO_BODY = [202, 204];

export function queryString(query: object): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== "") parameters.set(name, String(value));
  }
  const text = parameters.toString();
  return text && `?${text}`;
}

export function urlOf<R extends Route>(
  { baseUrl = "" }: ClientOptions,
  route: R,
  input: UrlInput<R>,
): string {
  const { params = {}, query = {}, confirm } = input as AnyInput;
  const kinds = typeof route.query === "object" ? route.query : {};
  const texts = Object.entries(query).map(([name, value]) => [
    name,
    kinds[name] === "scalar" ? JSON.stringify(value) : value,
  ]);
  const path = fillPath(route, (name) => encodeURIComponent(String(params[name])));
  return baseUrl + path + queryString({ confirm: confirm?.join(), ...Object.fromEntries(texts) });
}

/** Gives a reply that succeeded, with its body unread. */
export async function request<R extends Route>(
  client: ClientOptions,
  route: R,
  ...[input]: Arguments<R>
): Promise<Response> {
  const { body, accept, ifMatch, idempotencyKey, signal } = (input ?? {}) as AnyInput;
  const headers = new Headers(accept ? { accept } : {});
  const isJson = body !== undefined && !(body instanceof FormData);
  if (isJson) headers.set("content-type", "application/json");
  if (client.token) headers.set("authorization", `Bearer ${client.token}`);
  if (ifMatch !== undefined) headers.set("if-match", `"${ifMatch}"`);
  if (idempotencyKey) headers.set("idempotency-key", idempotencyKey);

  const response = await fetch(urlOf(client, route, (input ?? {}) as UrlInput<R>), {
    method: route.method,
    headers,
    signal,
    body: isJson ? JSON.stringify(body) : body,
  }).catch((cause: unknown) => {
    if (signal?.aborted) throw cause;
    const detail = "The server cannot be reached.";
    throw new ApiError({ status: 0, code: UNREACHABLE, detail, errors: [] }, { cause });
  });
  if (!response.ok) throw await errorOf(response);
  return response;
}

export async function call<R extends JsonRoute>(
  client: ClientOptions,
  route: R,
  ...input: Arguments<R>
): Promise<ReplyOf<R>> {
  const response = await request(client, route, ...input);
  return (NO_BODY.includes(response.status) ? undefined : await response.json()) as ReplyOf<R>;
}
