import { Readable } from "node:stream";
import type { FastifyInstance, FastifyReply, FastifyRequest, RouteShorthandOptions } from "fastify";
import type { RouteName, Routes } from "../common/protocol/routes/index.ts";
import {
  type BodyOf,
  type HeadersOf,
  type ParamsOf,
  type QueryOf,
  type ReplyOf,
  type Route,
  statusesOf,
} from "../common/protocol/routes/route.ts";
import type { ActingUser, Actor, JsonText } from "../runtime/engine/index.ts";
import { LARGE_BYTES, piecesOf } from "../runtime/storage/large-bytes.ts";
import { JSON_TYPE } from "./headers.ts";
import { bodyReader, headersReader, queryReader } from "./input.ts";

export type UserActor = Actor & { readonly user: ActingUser };

interface ActorByAccess {
  public: undefined;
  secret: undefined;
  anyone: Actor;
  user: UserActor;
  browser: UserActor;
  token: UserActor;
  admin: UserActor;
  "admin browser": UserActor;
}

/** Only `texts` has been checked against the table's type. The others are the caller's, as sent. */
interface BodyByKind<R extends Route> {
  texts: BodyOf<R>;
  json: Record<string, unknown>;
  "optional json": Record<string, unknown> | undefined;
  raw: Buffer;
  /** The handler reads it from `request`. */
  multipart: undefined;
}

/** A request, read and checked as its route says. */
export interface RouteRequest<R extends Route> {
  readonly actor: ActorByAccess[R["access"]];
  readonly params: ParamsOf<R>;
  readonly query: QueryOf<R>;
  readonly headers: HeadersOf<R>;
  readonly body: R extends { readonly body: { readonly kind: infer Kind extends keyof BodyByKind<R> } }
    ? BodyByKind<R>[Kind]
    : undefined;
  readonly request: FastifyRequest;
  readonly reply: FastifyReply;
}

declare const UNTYPED: unique symbol;

/** A reply that the compiler cannot check against the table. Only `serialized` and `sent` make one. */
export interface UntypedReply {
  readonly [UNTYPED]: true;
}

/** A large body goes in pieces, since the system would otherwise take megabytes in one call. */
export function bodyOf(reply: FastifyReply, bytes: Uint8Array): Buffer | Readable {
  if (bytes.length <= LARGE_BYTES) return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  reply.header("content-length", bytes.length);
  return Readable.from(piecesOf([bytes]), { objectMode: false });
}

/** For JSON that is text already, as the database builds it. */
export function serialized(reply: FastifyReply, text: JsonText): UntypedReply {
  reply.header("content-type", JSON_TYPE);
  return (text.length > LARGE_BYTES ? bodyOf(reply, Buffer.from(text)) : text) as unknown as UntypedReply;
}

/** For a handler that has sent or hijacked the reply itself. */
export function sent(reply: FastifyReply): UntypedReply {
  return reply as unknown as UntypedReply;
}

type Result<R extends Route> = R extends { readonly reply: { readonly kind: "raw" } }
  ? Promise<string | Buffer | Readable | UntypedReply>
  : R extends { readonly reply: object }
    ? Promise<ReplyOf<R> | UntypedReply>
    : Promise<void> | Promise<UntypedReply>;

export type Handler<R extends Route> = (request: RouteRequest<R>) => Result<R>;

/** A handler for each of these routes, and for no other. */
export type Handlers<Name extends RouteName> = { readonly [Each in Name]: Handler<Routes[Each]> };

/** Adds work to do as the server stops, before it waits for its open requests. */
export type OnStop = (hook: () => unknown) => void;

export type AnyHandler = (request: never) => Promise<unknown>;

/** Handlers for a part of the route table, whose code is loaded at the first request to any of them. */
export function lazily<Name extends RouteName>(
  table: Readonly<Record<Name, Route>>,
  load: () => Promise<Handlers<NoInfer<Name>>>,
): Handlers<Name> {
  let loading: Promise<Handlers<Name>> | undefined;
  const handlers = (Object.keys(table) as Name[]).map((name): [Name, AnyHandler] => [
    name,
    async (request) => {
      loading ??= load();
      return (await loading)[name](request);
    },
  ]);
  return Object.fromEntries(handlers) as Handlers<Name>;
}

export function addRoute(
  scope: FastifyInstance,
  route: Route,
  handler: AnyHandler,
  options: Pick<RouteShorthandOptions, "onRequest" | "schema">,
): void {
  const [readQuery, readHeaders, readBody] = [queryReader(route), headersReader(route), bodyReader(route)];
  const [status] = statusesOf(route);
  scope.route({
    ...options,
    ...(route.noHead && { exposeHeadRoute: false }),
    method: route.method,
    url: route.path,
    handler(request, reply) {
      const read = {
        actor: request.actor,
        params: request.params,
        query: readQuery(request),
        headers: readHeaders(request),
        body: readBody(request),
        request,
        reply: reply.code(status),
      };
      // `Handlers` has matched the function to this route, and the readers follow the same entry.
      return handler(read as never);
    },
  });
}
