import type { FastifyRequest } from "fastify";
import { isPlainObject } from "../common/protocol/json.ts";
import type { ParameterKind, Route, TextFields, WriteHeaders } from "../common/protocol/routes/route.ts";
import { type Failure, failure, Problem, throwIfAny } from "../runtime/engine/index.ts";

const MAX_IDEMPOTENCY_KEY = 255;

/** Reads one part of a request, and refuses what its route does not take. */
type Reader<Value> = (request: FastifyRequest) => Value;

function badParameter(name: string, fault: string): Problem {
  return Problem.of("BAD_REQUEST", `The parameter "${name}" ${fault}.`, name);
}

function readScalar(name: string, given: string): string | boolean | null {
  let value: unknown;
  try {
    value = JSON.parse(given);
  } catch {
    // Refused below.
  }
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  throw badParameter(name, "must be true, false, null, or a JSON text in double quotes");
}

function parameterValue(name: string, kind: ParameterKind, given: unknown): string | number | boolean | null {
  if (typeof given !== "string") throw badParameter(name, "is given more than once");
  if (typeof kind !== "string") {
    if (!kind.includes(given)) throw badParameter(name, `must be one of ${kind.join(", ")}`);
    return given;
  }
  switch (kind) {
    case "text":
      if (given.includes("\0")) throw badParameter(name, "holds a NUL character");
      return given;
    case "number":
      if (!/^\d{1,15}$/.test(given)) throw badParameter(name, "must be a whole number, 0 or more");
      return Number(given);
    case "boolean":
      if (given !== "true" && given !== "false") throw badParameter(name, "must be true or false");
      return given === "true";
    case "scalar":
      return readScalar(name, given);
  }
}

export function queryReader({ query: expected = {} }: Route): Reader<object> {
  if (expected === "ignored") return () => ({});
  const kinds = new Map(Object.entries(expected));
  const taken = kinds.size === 0 ? "none" : [...kinds.keys()].join(", ");
  return (request) => {
    const query = request.query as Record<string, unknown>;
    const values: Record<string, unknown> = {};
    for (const name in query) {
      const kind = kinds.get(name);
      if (!kind) throw badParameter(name, `is unknown; this route takes ${taken}`);
      values[name] = parameterValue(name, kind, query[name]);
    }
    return values;
  };
}

function readIfMatch(header: string | undefined): number | undefined {
  if (header === undefined || header === "*") return undefined;
  // A proxy that compresses a reply marks its ETag as weak.
  const version = /^(?:W\/)?"(\d{1,15})"$/.exec(header)?.[1];
  if (version === undefined) {
    throw Problem.of("BAD_REQUEST", 'If-Match must be one version in double quotes, such as "3".');
  }
  return Number(version);
}

function readIdempotencyKey(header: string | string[] | undefined): string | undefined {
  if (header === undefined) return undefined;
  if (typeof header !== "string" || header.length > MAX_IDEMPOTENCY_KEY || !/^[ -~]+$/.test(header)) {
    throw Problem.of(
      "BAD_REQUEST",
      `Idempotency-Key must be 1 to ${MAX_IDEMPOTENCY_KEY} printable ASCII characters.`,
    );
  }
  return header;
}

export function headersReader({ headers: taken }: Route): Reader<WriteHeaders> {
  if (!taken) return () => ({});
  const takesKey = taken.includes("idempotencyKey");
  return ({ headers }) => ({
    ifMatch: readIfMatch(headers["if-match"]),
    idempotencyKey: takesKey ? readIdempotencyKey(headers["idempotency-key"]) : undefined,
  });
}

function requireObject({ body }: FastifyRequest): Record<string, unknown> {
  if (!isPlainObject(body)) throw Problem.of("BAD_REQUEST", "The body must be a JSON object.");
  return body;
}

/** A body of these fields alone. Each of `names` is a text that is not empty. */
function requireTexts(request: FastifyRequest, { names, optional }: TextFields): Record<string, unknown> {
  const body = names.length === 0 && request.body === undefined ? {} : requireObject(request);
  const failures: Failure[] = [];
  for (const name of names) {
    const value = body[name] ?? "";
    if (value === "") failures.push(failure("REQUIRED", (t) => t.signIn.missing(name), name));
    else if (typeof value !== "string" || value.includes("\0")) {
      failures.push(failure("INVALID", `The ${name} must be text, without NUL.`, name));
    }
  }
  for (const [name, kind] of Object.entries(optional)) {
    const value = body[name] ?? null;
    const fits = kind === "text" ? typeof value === "string" && !value.includes("\0") : typeof value === kind;
    const wanted = kind === "text" ? "text, without NUL" : "true or false";
    if (value !== null && !fits) failures.push(failure("INVALID", `"${name}" must be ${wanted}.`, name));
  }
  const known = [...names, ...Object.keys(optional)];
  const unknown = Object.keys(body).find((key) => !known.includes(key));
  if (unknown !== undefined) {
    failures.push(
      failure("INVALID", `"${unknown}" is unknown; the fields are ${known.join(", ")}.`, unknown),
    );
  }
  throwIfAny(failures);
  return body;
}

export function bodyReader({ body }: Route): Reader<unknown> {
  switch (body?.kind) {
    case "json":
      return requireObject;
    case "optional json":
      return (request) => (request.body === undefined ? undefined : requireObject(request));
    case "texts":
      return (request) => requireTexts(request, body);
    case "raw":
      return (request) => request.body ?? Buffer.alloc(0);
    case "multipart":
    case undefined:
      return () => undefined;
  }
}

/** The parameter `confirm`: codes with commas between. */
export function confirmedCodes(confirm = ""): string[] {
  return confirm.split(",").map((code) => code.trim());
}
