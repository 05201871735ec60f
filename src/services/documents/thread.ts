import { parentPort } from "node:worker_threads";
import type { DocumentPages } from "../../common/protocol/studio.ts";
import { type Cause, LayoutFailure } from "./failure.ts";
import { type RenderJob, renderPages, renderPdf } from "./render.ts";

export interface Results {
  readonly pdf: Uint8Array;
  readonly pages: DocumentPages;
}

export type Request = RenderJob & { readonly wanted: keyof Results };

export type Reply = { readonly result: Results[keyof Results] } | { readonly cause: Cause };

// Any other error ends the thread, and the pool starts a new one.
parentPort?.on("message", async (job: Request) => {
  try {
    const result = job.wanted === "pdf" ? await renderPdf(job) : renderPages(job);
    parentPort?.postMessage({ result } satisfies Reply);
  } catch (error) {
    if (!(error instanceof LayoutFailure)) throw error;
    parentPort?.postMessage({ cause: error.cause } satisfies Reply);
  }
});
