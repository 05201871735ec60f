import { ApiError, errorOf, UNREACHABLE } from "./api-error.ts";

export interface ClientOptions {
  /** Leave it out in a page that the server itself serves. */
  readonly baseUrl?: string;
  /** An API token; without one, a browser sends its cookie. */
  readonly token?: string;
}

export interface RequestOptions {
  /** Parameters that are undefined or empty are left out. */
  readonly query?: object;
  readonly body?: unknown;
  readonly accept?: string;
  readonly ifMatch?: number;
  readonly idempotencyKey?: string;
  readonly signal?: AbortSignal;
}

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

const NO_BODY = [202, 204];

export function apiPath(...segments: readonly string[]): string {
  return `/api/${segments.map(encodeURIComponent).join("/")}`;
}

export function queryString(query: object): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== "") parameters.set(name, String(value));
  }
  const text = parameters.toString();
  return text && `?${text}`;
}

/** Gives a reply that succeeded, with its body unread. */
export async function request(
  client: ClientOptions,
  method: Method,
  path: string,
  { query = {}, body, accept, ifMatch, idempotencyKey, signal }: RequestOptions,
): Promise<Response> {
  const headers = new Headers(accept ? { accept } : {});
  const isJson = body !== undefined && !(body instanceof FormData);
  if (isJson) headers.set("content-type", "application/json");
  if (client.token) headers.set("authorization", `Bearer ${client.token}`);
  if (ifMatch !== undefined) headers.set("if-match", `"${ifMatch}"`);
  if (idempotencyKey) headers.set("idempotency-key", idempotencyKey);

  const response = await fetch(`${client.baseUrl ?? ""}${path}${queryString(query)}`, {
    method,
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

export async function send<Reply>(...asked: Parameters<typeof request>): Promise<Reply> {
  const response = await request(...asked);
  return (NO_BODY.includes(response.status) ? undefined : await response.json()) as Reply;
}
