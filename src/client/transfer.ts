import { ROUTES, type Routes } from "../common/protocol/routes/index.ts";
import type { QueryOf } from "../common/protocol/routes/route.ts";
import type {
  ExportFormat,
  ImportEvent,
  ImportProgress,
  ImportReport,
  ImportSettings,
  ImportSurvey,
} from "../common/protocol/transfer.ts";
import { ApiError, UNREACHABLE } from "./api-error.ts";
import { BaseClient } from "./base-client.ts";
import { request } from "./transport.ts";

export interface ImportWatcher {
  readonly idempotencyKey?: string;
  readonly onProgress?: (progress: ImportProgress) => void;
  /** Ends the import with nothing stored, unless it has just been committed. */
  readonly signal?: AbortSignal;
}

function upload(file: Blob, settings: ImportSettings): FormData {
  const body = new FormData();
  body.set("settings", JSON.stringify(settings));
  body.set("file", file, "upload");
  return body;
}

/** Import and export. */
export class TransferClient extends BaseClient {
  exportUrl(entity: string, format: ExportFormat, query: QueryOf<Routes["exportList"]> = {}): string {
    return this.url("exportList", { params: { entity }, query: { ...query, format } });
  }

  survey(
    entity: string,
    file: Blob,
    settings: Pick<ImportSettings, "sheet" | "encoding"> = {},
  ): Promise<ImportSurvey> {
    return this.call("importColumns", { params: { entity }, body: upload(file, settings) });
  }

  /** Rows that fail are in the report. A file that cannot be read is an `ApiError`. */
  async import(
    entity: string,
    file: Blob,
    settings: ImportSettings = {},
    { onProgress, signal, idempotencyKey }: ImportWatcher = {},
  ): Promise<ImportReport> {
    const input = {
      params: { entity },
      body: upload(file, settings),
      accept: "application/x-ndjson",
      signal,
      idempotencyKey,
    };
    const response = await request(this.options, ROUTES.importFile, input);
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    const read = (): Promise<string | undefined> | undefined =>
      reader?.read().then(
        ({ value }) => value,
        () => void signal?.throwIfAborted(),
      );
    let unfinished = "";
    for (let text = await read(); text !== undefined; text = await read()) {
      const lines = (unfinished + text).split("\n");
      unfinished = lines.pop() ?? "";
      for (const event of lines.map((line) => JSON.parse(line) as ImportEvent)) {
        if ("report" in event) return event.report;
        if ("problem" in event) throw new ApiError(event.problem);
        onProgress?.(event.progress);
      }
    }
    const detail = "The connection was lost before the import said whether it was stored.";
    throw new ApiError({ status: 0, code: UNREACHABLE, detail, errors: [] });
  }
}
