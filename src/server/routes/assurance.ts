import type { FastifyInstance } from "fastify";
import { isAdmin, requireUser } from "../../accounts/users.ts";
import { Problem } from "../../engine/problem.ts";
import type { Assurance } from "../../protocol/assurance.ts";
import { Examiner } from "../../verify/report/examiner.ts";
import { requireNoQuery } from "../input.ts";
import type { Site } from "../site.ts";

export function assuranceRoute(api: FastifyInstance, { engine, logger }: Site): void {
  const examiner = new Examiner(engine.model.source, engine.clock);
  // Before the server waits for its requests, one of which may be waiting for this.
  api.addHook("preClose", () => examiner.close());

  api.get("/assurance", async (request): Promise<Assurance> => {
    requireUser(request.actor);
    if (!isAdmin(request.actor)) throw Problem.of("FORBIDDEN", "Only an Admin reads the assurance report.");
    requireNoQuery(request);
    try {
      return await examiner.report();
    } catch (error) {
      if (examiner.closed) throw Problem.of("BUSY", "The server is stopping. Try again shortly.");
      const cause = error instanceof Error ? error.message : String(error);
      logger.write("error", "The verifier failed.", { error: cause });
      throw Problem.of("INTERNAL", `The verifier failed (${cause}). Try again.`);
    }
  });
}
