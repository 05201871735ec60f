import type { Readable } from "node:stream";
import { create as contentDisposition } from "content-disposition";
import type { FastifyReply, FastifyRequest } from "fastify";
import type { FileContent } from "../../runtime/engine/index.ts";
import { Problem } from "../../runtime/engine/index.ts";
import { concatInSlices } from "../../runtime/storage/large-bytes.ts";
import { pauseForTurn } from "../../runtime/storage/time-slice.ts";
import type { ServerContext } from "../context.ts";
import { megabytes } from "../failures.ts";
import { bodyOf, type Handlers } from "../handlers.ts";
import { DOWNLOAD_HEADERS } from "../headers.ts";
import { finishedWithin, readMultipart } from "../multipart.ts";

const MAX_NAME_LENGTH = 255;

const UNKNOWN_TYPE = "application/octet-stream";

/** Types that cannot carry script. */
const INLINE_TYPES: ReadonlySet<string> = new Set([
  "image/png",
  "image/jpeg",
  "image/gif",
  "image/webp",
  "image/avif",
  "application/pdf",
]);

function checkedName(name: string | undefined): string {
  if (!name) return "file";
  if (name.length > MAX_NAME_LENGTH || name.includes("\0")) {
    const detail = `A file's name can have at most ${MAX_NAME_LENGTH} characters, and no NUL.`;
    throw Problem.of("INVALID", detail, "file");
  }
  return name;
}

async function readUpload(request: FastifyRequest, bytes: number): Promise<FileContent> {
  const limit = {
    bytes,
    refusal: Problem.of("TOO_LARGE", (t) => t.file.tooLarge(megabytes(bytes)), "file"),
  };
  const { file } = await readMultipart(request, limit, async (part) => {
    const name = checkedName(part.filename);
    const type = /^[\w.+-]{1,100}\/[\w.+-]{1,100}$/.test(part.mimetype) ? part.mimetype : UNKNOWN_TYPE;
    const chunks: Buffer[] = [];
    // Not `toBuffer`, which would wait for the end of an oversized file before refusing it.
    part.file.on("data", (chunk: Buffer) => {
      chunks.push(chunk);
      pauseForTurn(part.file);
    });
    await finishedWithin(part, limit);
    return { name, type, bytes: await concatInSlices(chunks) };
  });
  return file;
}

export function fileReply(reply: FastifyReply, { name, type, bytes }: FileContent): Buffer | Readable {
  const inline = INLINE_TYPES.has(type);
  reply
    .headers(DOWNLOAD_HEADERS)
    .header("content-disposition", contentDisposition(name, { type: inline ? "inline" : "attachment" }))
    // Under its own type, an uploaded script would count as ours for a page's `script-src 'self'`.
    .type(inline ? type : UNKNOWN_TYPE);
  return bodyOf(reply, bytes);
}

export function fileHandlers({ engine }: ServerContext): Handlers<"upload" | "download" | "document"> {
  return {
    async upload({ actor, headers, request }) {
      engine.requireUploader(actor);
      return engine.upload(actor, await readUpload(request, engine.model.limits.maxUploadBytes), headers);
    },

    download: async ({ actor, params: { entity, id, file }, reply }) =>
      fileReply(reply, await engine.download(actor, entity, id, file)),

    document: async ({ actor, params: { entity, id, screen }, reply }) =>
      fileReply(reply, await engine.documents.open(actor, entity, id, screen)),
  };
}
