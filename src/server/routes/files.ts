import { finished } from "node:stream/promises";
import multipart from "@fastify/multipart";
import { create as contentDisposition } from "content-disposition";
import type { FastifyInstance, FastifyRequest } from "fastify";
import type { FileContent } from "../../engine/api.ts";
import { Problem } from "../../engine/problem.ts";
import { megabytes } from "../failures.ts";
import { DOWNLOAD_HEADERS } from "../headers.ts";
import { requireNoQuery, writeOptions } from "../input.ts";
import type { Site } from "../site.ts";

const MAX_NAME_LENGTH = 255;

/** Room for the boundaries and part headers around a file of the largest size. */
const ENVELOPE_BYTES = 64 * 1024;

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

interface OfFile {
  Params: { entity: string; id: string; file: string };
}

function badUpload(cause: string): Problem {
  const detail = `${cause} Send multipart/form-data with one file, in a field named "file".`;
  return Problem.of("BAD_REQUEST", detail, "file");
}

function tooLarge(limit: number): Problem {
  return Problem.of("TOO_LARGE", (say) => say.file.tooLarge(megabytes(limit)), "file");
}

function checkedName(name: string | undefined): string {
  if (!name) return "file";
  if (name.length > MAX_NAME_LENGTH || name.includes("\0")) {
    const detail = `A file's name can have at most ${MAX_NAME_LENGTH} characters, and no NUL.`;
    throw Problem.of("INVALID", detail, "file");
  }
  return name;
}

async function readParts(request: FastifyRequest, limit: number): Promise<FileContent> {
  let file: FileContent | null = null;
  for await (const part of request.parts({ limits: { fileSize: limit, fieldSize: 1024, parts: 2 } })) {
    if (part.type !== "file" || part.fieldname !== "file") {
      throw badUpload(`The field "${part.fieldname}" is not the file.`);
    }
    if (file) throw badUpload("There is more than one file.");
    const name = checkedName(part.filename);
    const type = /^[\w.+-]{1,100}\/[\w.+-]{1,100}$/.test(part.mimetype) ? part.mimetype : UNKNOWN_TYPE;
    const chunks: Buffer[] = [];
    // Not `toBuffer`, which would wait for the end of an oversized file before refusing it.
    await new Promise((resolve, reject) => {
      if (part.file.truncated) reject(tooLarge(limit));
      part.file.once("limit", () => reject(tooLarge(limit)));
      part.file.on("data", (chunk: Buffer) => chunks.push(chunk));
      finished(part.file).then(resolve, reject);
    });
    file = { name, type, bytes: Buffer.concat(chunks) };
  }
  if (!file) throw badUpload("There is no file.");
  return file;
}

async function readUpload(request: FastifyRequest, limit: number): Promise<FileContent> {
  if (!request.isMultipart()) throw badUpload("The body is not multipart.");
  if (Number(request.headers["content-length"]) > limit + ENVELOPE_BYTES) throw tooLarge(limit);
  try {
    return await readParts(request, limit);
  } catch (error) {
    // Let the rest go by, so that the client gets to read the reason.
    request.raw.unpipe().resume();
    throw error instanceof Problem ? error : badUpload("The multipart body is broken.");
  }
}

export function fileRoutes(api: FastifyInstance, { engine }: Site): void {
  // A scope of its own, so that no other route pays for the multipart hooks.
  api.register(async (uploads) => {
    await uploads.register(multipart);
    uploads.addHook("onRequest", async (request) => engine.requireUploader(request.actor));
    uploads.post("/files", async (request, reply) => {
      requireNoQuery(request);
      const options = writeOptions(request);
      const file = await readUpload(request, engine.model.limits.maxUploadBytes);
      const attachment = await engine.upload(request.actor, file, options);
      return reply.code(201).send(attachment);
    });
  });

  api.get<OfFile>("/records/:entity/:id/files/:file", async (request, reply) => {
    requireNoQuery(request);
    const { entity, id, file } = request.params;
    const { name, type, bytes } = await engine.download(request.actor, entity, id, file);
    const inline = INLINE_TYPES.has(type);
    return (
      reply
        .headers(DOWNLOAD_HEADERS)
        .header("content-disposition", contentDisposition(name, { type: inline ? "inline" : "attachment" }))
        // Under its own type, an uploaded script would count as ours for a page's `script-src 'self'`.
        .type(inline ? type : UNKNOWN_TYPE)
        .send(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength))
    );
  });
}
