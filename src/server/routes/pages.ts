import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import fastifyStatic from "@fastify/static";
import type { FastifyInstance } from "fastify";
import { Problem } from "../../engine/problem.ts";
import { languageOf } from "../../words/language.ts";
import { unknownRoute } from "../failures.ts";
import { pageHeaders } from "../headers.ts";
import { isSecure, type Site } from "../site.ts";

/** The same place from `src/` and from `dist/`. */
const BUILT_UI = fileURLToPath(new URL("../../../dist/ui", import.meta.url));

const NOT_A_PAGE = /^(?:api|hooks|assets)(?:\/|$)/;

async function readShell(directory: string): Promise<string> {
  try {
    return await readFile(join(directory, "index.html"), "utf8");
  } catch (error) {
    if (!(error instanceof Error && "code" in error && error.code === "ENOENT")) throw error;
    throw Problem.of("NOT_FOUND", "The pages have not been built. Run: npm run build");
  }
}

export function pageRoutes(app: FastifyInstance, site: Site): void {
  const directory = resolve(site.uiDirectory ?? BUILT_UI);

  app.register(async (assets) => {
    assets.addHook("onRequest", async (_request, reply) => {
      reply.header("x-content-type-options", "nosniff");
    });
    await assets.register(fastifyStatic, {
      root: join(directory, "assets"),
      prefix: "/assets/",
      decorateReply: false,
      index: false,
      preCompressed: true,
      acceptRanges: false,
      // Each name holds a hash of the content.
      immutable: true,
      maxAge: "365d",
    });
  });

  // The React app does its own routing, so every other path gets the same shell.
  app.get<{ Params: { "*": string } }>("/*", async (request, reply) => {
    if (NOT_A_PAGE.test(request.params["*"])) throw unknownRoute(request);
    const shell = await readShell(directory);
    const nonce = randomBytes(16).toString("base64");
    reply.headers(pageHeaders(nonce, isSecure(site, request)));
    // The app reads this to choose its words before it asks for anything.
    const root = `<html lang="${languageOf(site.engine.model.locale)}">`;
    return shell.replace('<html lang="en">', root).replaceAll("__CSP_NONCE__", nonce);
  });
}
