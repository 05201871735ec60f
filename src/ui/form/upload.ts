import { ApiError, errorOf, UNREACHABLE } from "../../client/api-error.ts";
import { ROUTES } from "../../common/protocol/routes/index.ts";
import { linkToken } from "../data/api.ts";
import { t } from "../i18n/index.ts";

/** Gives the file's id, or null if it was cancelled. `fetch` cannot tell how much has been sent. */
export async function upload(
  file: File,
  signal: AbortSignal,
  onProgress: (percent: number) => void,
): Promise<string | null> {
  const body = new FormData();
  body.set("file", file, file.name);
  const request = new XMLHttpRequest();
  await new Promise((resolve) => {
    request.upload.onprogress = ({ loaded, total }) => onProgress(Math.round((100 * loaded) / (total || 1)));
    request.onloadend = resolve;
    signal.addEventListener("abort", () => request.abort());
    request.open(ROUTES.upload.method, ROUTES.upload.path);
    if (linkToken) request.setRequestHeader("authorization", `Bearer ${linkToken}`);
    request.send(body);
  });
  const { status, responseText } = request;
  if (signal.aborted) return null;
  if (status === 0)
    throw new ApiError({ status, code: UNREACHABLE, detail: t.failure.offlineWhy, errors: [] });
  const response = new Response(responseText, { status });
  if (!response.ok) throw await errorOf(response);
  return ((await response.json()) as { id: string }).id;
}
