import type { Model } from "../../../language/model/model.ts";
import type { Database } from "../../storage/database.ts";
import type { FileStore } from "../../storage/files/store.ts";
import type { Actor, FileContent, RecordReply } from "../api.ts";
import { fetchOutside } from "../external-files.ts";
import { storedFile } from "../files.ts";
import { Problem } from "../problem.ts";
import { QUERY_SECONDS, withConcurrencyLimit } from "../read/deadlines.ts";
import type { Runtime } from "../runtime.ts";
import { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import type { DocumentContent } from "./content.ts";
import { moveToStore } from "./file-store.ts";
import { imagesFor } from "./images.ts";
import { noteFailure, PDF_TYPE, storePdf, waitingContent } from "./kept.ts";
import { offeredContent } from "./offers.ts";

/** Throws a `Problem` that names the cause if the PDF cannot be made. */
export type PdfMaker = (
  content: DocumentContent,
  resources: { readonly images: Model["images"]; readonly env: Runtime["env"] },
) => Promise<Uint8Array>;

export interface Documents {
  /** The PDF that the record's page offers the actor, with only what they may read. */
  open(actor: Actor, entity: string, id: string, screen: string): Promise<FileContent>;
  /** Any stored file, whose PDF is made first if it is a document that has none. It checks no grant. */
  file(id: string): Promise<FileContent>;
  /** Makes the PDF of a kept document, if it has none, and gives its size if it did. */
  finish(id: string): Promise<number | null>;
  /** Moves a PDF to S3, if it could not go there as it was made. */
  move(id: string): Promise<void>;
}

export function documentsOf(
  runtime: Runtime,
  database: Database,
  store: FileStore | undefined,
  makePdf: PdfMaker | undefined,
): Documents {
  const underWay = new Map<string, Promise<number | null>>();

  async function pdfOf(content: DocumentContent, images = runtime.model.images): Promise<Uint8Array> {
    if (!makePdf) throw Problem.of("BUSY", "This engine was opened without a maker of PDFs.");
    return await makePdf(content, { images, env: runtime.env });
  }

  async function move(id: string): Promise<void> {
    if (store) await moveToStore(database, store, id);
  }

  async function makeAndStore(id: string): Promise<number | null> {
    const content = await database.read(() => waitingContent(id));
    if (!content) return null;
    const images = await database.read(() => imagesFor(runtime.model, content));
    const bytes = await pdfOf(content, images).catch(async (error: unknown) => {
      if (error instanceof Problem)
        await database.write(() => noteFailure(id, error.toDocument(runtime.model).detail));
      throw error;
    });
    await database.write(() => storePdf(id, bytes, store ? "moving" : "database"));
    // The PDF is safe in the database. The hourly sweep tries again, and logs why it fails.
    await Promise.allSettled([move(id)]);
    return bytes.length;
  }

  function finish(id: string): Promise<number | null> {
    const finished = underWay.get(id) ?? makeAndStore(id).finally(() => underWay.delete(id));
    underWay.set(id, finished);
    return finished;
  }

  return {
    finish,
    move,
    // One user's documents take turns, as their slow queries do, so that nobody can occupy the threads.
    open: (actor, entity, id, screen) =>
      withConcurrencyLimit(database, actor, QUERY_SECONDS, async () => {
        const content = await database.readWithin(QUERY_SECONDS * 1000, () =>
          offeredContent(new UnitOfWork(runtime, actor), entity, id, screen),
        );
        return { name: content.name, type: PDF_TYPE, bytes: await pdfOf(content) };
      }),
    async file(id) {
      await finish(id);
      const file = await database.read(() => storedFile(runtime.dialect, id));
      return { ...file, bytes: file.bytes ?? (await fetchOutside(store, id)) };
    },
  };
}

/**
 * Makes the PDFs of a write that has been committed, and puts their sizes in its reply, if that is a record. A PDF that
 * cannot be made fails no write: its content stays, and each download and the hourly sweep try again and say why.
 */
export async function withPdfSizes<Result>(
  documents: Documents,
  files: readonly string[],
  result: Result,
): Promise<Result> {
  const given = (result as Partial<RecordReply> | null | undefined)?.json;
  let json = given;
  for (const id of files) {
    const size = await documents.finish(id).catch(() => null);
    // The reply is JSON text from the database, and a document's name holds no quotation mark.
    json = json?.replace(
      new RegExp(`("id" ?: ?"${id}".*?"size" ?: ?)0`, "g"),
      (_, before) => before + (size ?? 0),
    );
  }
  return json === given ? result : { ...result, json };
}
