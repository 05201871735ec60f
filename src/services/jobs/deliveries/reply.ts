import { promisify } from "node:util";
import { brotliDecompress, unzip } from "node:zlib";
import type { Dispatcher } from "undici";
import type { Json } from "../../../common/protocol/json.ts";
import { DAY_MS, SECOND_MS } from "../../../common/values/duration.ts";
import { parseForRules } from "../../../runtime/engine/index.ts";
import { MAX_REPLY_BYTES, type Outcome } from "./delivery.ts";

type Reply = Dispatcher.ResponseData;

const LONGEST_RETRY_AFTER_MS = DAY_MS;

/** How long the text of a refusal is waited for, since the status is already the answer. */
const REFUSAL_WAIT_MS = SECOND_MS;

/** The 4xx statuses that time, or a new secret, can cure. Any other says that the request itself is wrong. */
const TEMPORARY = new Set([401, 403, 408, 409, 425, 429]);

// undici's own interceptor for this prints a warning, which would break the JSON log.
const DECOMPRESSORS = new Map([
  ["gzip", promisify(unzip)],
  ["x-gzip", promisify(unzip)],
  ["deflate", promisify(unzip)],
  ["br", promisify(brotliDecompress)],
]);

/** Completes "the reply …". */
class UnreadableReply extends Error {
  override readonly name = "UnreadableReply";
}

const TOO_LARGE = "is larger than 1 MB";

/** What a reply means for its call. Its body is read only if Then needs it, or if it gives the reason for a refusal. */
export async function outcomeOf(reply: Reply, needsBody: boolean, now: number): Promise<Outcome> {
  const detail = `HTTP ${reply.statusCode}`;
  if (reply.statusCode >= 300) return refusal(reply, now);
  if (!needsBody) {
    // A body that never ends must not hold the call up.
    void reply.body.dump({ limit: MAX_REPLY_BYTES }).catch(() => undefined);
    return { kind: "sent", detail, response: null };
  }
  try {
    const bytes = await bytesOf(reply);
    const response = jsonIn(bytes);
    const remark = bytes.length > 0 && response === undefined ? ", with a reply that is not JSON" : "";
    return { kind: "sent", detail: detail + remark, response: response ?? null };
  } catch (error) {
    if (!(error instanceof UnreadableReply)) throw error;
    return { kind: "failed", detail: `${detail}, but the reply ${error.message}.`, final: true };
  }
}

async function refusal(reply: Reply, now: number): Promise<Outcome> {
  const { statusCode, headers, body } = reply;
  const timeout = setTimeout(() => body.destroy(), REFUSAL_WAIT_MS);
  const serverSaid = await bytesOf(reply).then(textOf, () => "");
  clearTimeout(timeout);
  return {
    kind: "failed",
    detail: `HTTP ${statusCode}${statusCode < 400 ? ", a redirect, which is not followed" : ""}.`,
    serverSaid,
    final: statusCode >= 400 && statusCode < 500 && !TEMPORARY.has(statusCode),
    waitMs: retryAfterMs(headers["retry-after"], now),
  };
}

export async function bytesOf({ headers, body }: Reply): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) throw new UnreadableReply(TOO_LARGE);
    chunks.push(chunk);
  }
  const encoding = String(headers["content-encoding"] || "identity").toLowerCase();
  const bytes = Buffer.concat(chunks);
  if (encoding === "identity" || size === 0) return bytes;
  const decompress = DECOMPRESSORS.get(encoding);
  if (!decompress) throw new UnreadableReply("has a Content-Encoding other than gzip, deflate or br");
  return decompress(bytes, { maxOutputLength: MAX_REPLY_BYTES }).catch(({ code }: NodeJS.ErrnoException) => {
    throw new UnreadableReply(code === "ERR_BUFFER_TOO_LARGE" ? TOO_LARGE : `is not valid ${encoding}`);
  });
}

/** JSON is written anew, which turns escapes such as `\u00e9` into the letters that they stand for. */
function textOf(bytes: Buffer): string {
  const json = jsonIn(bytes);
  return json === undefined ? String(bytes) : JSON.stringify(json).replace(/\\[nrt]/g, " ");
}

export function jsonIn(bytes: Buffer): Json | undefined {
  try {
    return parseForRules(bytes);
  } catch {
    return undefined;
  }
}

function retryAfterMs(header: string | string[] | undefined, now: number): number {
  if (typeof header !== "string") return 0;
  const wait = /^\d+$/.test(header) ? Number(header) * SECOND_MS : Date.parse(header) - now;
  return wait > 0 ? Math.min(wait, LONGEST_RETRY_AFTER_MS) : 0;
}
