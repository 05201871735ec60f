import { resolve } from "node:path";
import type { FastifyInstance } from "fastify";
import { languageOf } from "../../words/language.ts";
import { BUILT_UI, sendShell, serveAssets } from "../built-pages.ts";
import { unknownRoute } from "../failures.ts";
import { isSecure, type Site } from "../site.ts";

const NOT_A_PAGE = /^(?:api|hooks|assets)(?:\/|$)/;

export function pageRoutes(app: FastifyInstance, site: Site): void {
  const directory = resolve(site.uiDirectory ?? BUILT_UI);
  const language = languageOf(site.engine.model.locale);
  serveAssets(app, directory);

  // The React app does its own routing, so every other path gets the same shell.
  app.get<{ Params: { "*": string } }>("/*", async (request, reply) => {
    if (NOT_A_PAGE.test(request.params["*"])) throw unknownRoute(request);
    return sendShell(reply, directory, "index.html", {
      language,
      secure: isSecure(site, request),
      framed: site.framed,
    });
  });
}
