import type { FastifyInstance } from "fastify";
import type { Access } from "../../policy/access.ts";
import { JSON_TYPE } from "../headers.ts";
import { requireNoQuery } from "../input.ts";
import type { Site } from "../site.ts";

/** Each route loads its code when it is first asked for, which most servers never are. */
export function openApiRoutes(api: FastifyInstance, site: Site): void {
  const { engine, publicUrl } = site;
  const documents = new WeakMap<Access, string>();

  api.get("/openapi.json", async (request, reply) => {
    requireNoQuery(request);
    const { access } = engine.workspace(request.actor);
    if (!documents.has(access)) {
      const { surfaceOf } = await import("../../interfaces/surface.ts");
      const { openApiOf } = await import("../../interfaces/openapi/document.ts");
      const options = { signedIn: request.actor.user !== null, origin: publicUrl?.origin };
      documents.set(access, JSON.stringify(openApiOf(engine.model, surfaceOf(access), options)));
    }
    return reply.type(JSON_TYPE).send(documents.get(access));
  });

  api.get("/docs", async (request, reply) => {
    requireNoQuery(request);
    const { surfaceOf } = await import("../../interfaces/surface.ts");
    const { referencePage } = await import("../../interfaces/reference/page.ts");
    const { REFERENCE_POLICY } = await import("../../interfaces/reference/style.ts");
    const { actor, protocol, host } = request;
    const visit = { user: actor.user, origin: publicUrl?.origin ?? `${protocol}://${host}` };
    return reply
      .type("text/html; charset=utf-8")
      .headers({ "content-security-policy": REFERENCE_POLICY, "referrer-policy": "same-origin" })
      .send(referencePage(engine.model, surfaceOf(engine.workspace(actor).access), visit));
  });
}
