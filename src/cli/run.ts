import { openFileStore } from "../runtime/storage/files/open.ts";
import { type LogLevel, standardErrorLogger } from "../server/logger.ts";
import { UsageError } from "../services/input-errors.ts";
import { isLoopback } from "../services/loopback.ts";
import { databaseLocation, variable, withEngine } from "./database.ts";
import { loadModel } from "./load-spec.ts";
import { serve, stopSignal } from "./serve.ts";

export interface RunOptions {
  readonly db?: string;
  readonly port: number;
  readonly host: string;
  readonly publicUrl?: URL;
  readonly trustProxy?: readonly string[];
  readonly logLevel?: LogLevel;
  readonly drainDelay?: number;
  readonly demo?: boolean;
}

export async function run(specPath: string, options: RunOptions): Promise<number> {
  const { host, port, publicUrl, trustProxy, drainDelay = 0 } = options;
  if (options.demo && !isLoopback(host)) {
    throw new UsageError(
      `--demo lets anyone in without a password, so it listens only on loopback, not ${host}.`,
    );
  }
  const logger = standardErrorLogger(options.logLevel ?? (options.demo ? "warn" : "info"));
  const log = process.stderr.isTTY ? console.error : (text: string): void => logger.write("warn", text);
  const model = await loadModel(specPath, log);
  if (!model) return 1;
  const listening = { host, port, drainDelayMs: drainDelay * 1000, until: stopSignal() };
  if (options.demo) {
    const { withDemo } = await import("./demo.ts");
    await withDemo(specPath, model, (engine, demoUserIds) =>
      serve({ engine, logger, demoUserIds }, listening),
    );
  } else {
    const fileStore = await openFileStore(variable);
    const location = databaseLocation(specPath, options.db);
    await withEngine({ model, fileStore, log, location, migrate: true }, (engine) =>
      serve({ engine, logger, publicUrl, trustedProxies: trustProxy }, listening),
    );
  }
  return 0;
}
