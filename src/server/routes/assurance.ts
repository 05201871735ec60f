import type { Routes } from "../../common/protocol/routes/index.ts";
import { Problem } from "../../runtime/engine/index.ts";
import type { AssuranceReporter } from "../../verify/report/report.ts";
import type { ServerContext } from "../context.ts";
import type { Handler, OnStop } from "../handlers.ts";

const stopping = (): Problem => Problem.of("BUSY", "The server is stopping. Try again shortly.");

export function assuranceHandler(
  { engine, logger }: ServerContext,
  onStop: OnStop,
): Handler<Routes["assurance"]> {
  const logFailure = (error: string): void => logger.write("error", "The verifier failed.", { error });
  let verifier: AssuranceReporter | undefined;
  let isStopping = false;
  // An open request may be waiting for the verifier.
  onStop(async () => {
    isStopping = true;
    await verifier?.close();
  });

  return async () => {
    const { AssuranceReporter: Reporter } = await import("../../verify/report/report.ts");
    if (isStopping) throw stopping();
    verifier ??= new Reporter(engine.model, engine.clock, logFailure);
    try {
      return await verifier.report();
    } catch (error) {
      if (verifier.closed) throw stopping();
      const cause = error instanceof Error ? error.message : String(error);
      logFailure(cause);
      throw Problem.of("INTERNAL", `The verifier failed. ${cause}`);
    }
  };
}
