import type { IncomingMessage, ServerResponse } from "node:http";
import { parseCookie, stringifySetCookie } from "cookie";
import { STUDIO_PATH } from "../common/protocol/studio.ts";
import { digestOf, newSecret } from "../services/accounts/secrets.ts";
import { isLoopback } from "../services/loopback.ts";

const NEEDS_LINK =
  "Open the link that ninefold studio printed. It works once: press Enter in that terminal for another.";

/** The studio writes a file, and other users and web pages can reach loopback too. */
export class RequestGuard {
  readonly #links = new Set<string>();
  readonly #sessions = new Set<string>();

  /** A path that lets one browser in. */
  newLink(): string {
    const token = newSecret();
    this.#links.add(digestOf(token));
    return `${STUDIO_PATH}?token=${token}`;
  }

  /** False if the request was refused or redirected, in which case it has been answered. */
  admits(request: IncomingMessage, response: ServerResponse): boolean {
    const { host = "", cookie = "", origin, "sec-fetch-site": relation = "none" } = request.headers;
    const end = (status: number, text: string, headers = {}): false => {
      response.writeHead(status, {
        "content-type": "text/plain; charset=utf-8",
        "cache-control": "no-store",
        ...headers,
      });
      response.end(text);
      return false;
    };
    if (!isLoopback(host.replace(/:\d+$/, "")))
      return end(403, "The studio answers only at a loopback address.");
    // Browsers share cookies between ports.
    const name = `ninefold_studio_${request.socket.localPort}`;
    const isKnown = this.#sessions.has(digestOf(parseCookie(cookie)[name] ?? ""));
    const [path, token] = request.url?.split("?token=") ?? [];
    if (path === STUDIO_PATH && token !== undefined && request.method === "GET") {
      if (!this.#links.delete(digestOf(token)) && !isKnown) return end(403, NEEDS_LINK);
      const value = newSecret();
      this.#sessions.add(digestOf(value));
      const session = stringifySetCookie({ name, value, path: "/", httpOnly: true, sameSite: "lax" });
      return end(303, "", { location: STUDIO_PATH, "set-cookie": session });
    }
    if (!isKnown) return end(401, NEEDS_LINK);
    const isForeign =
      !["none", "same-origin"].includes(relation) || (origin !== undefined && origin !== `http://${host}`);
    const isVisit = request.method === "GET" && request.headers["sec-fetch-mode"] === "navigate";
    return isForeign && !isVisit ? end(403, "This request came from another site.") : true;
  }
}
