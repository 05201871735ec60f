import { isLoopback } from "../server/addresses.ts";
import { databaseLocation, withEngine } from "./database.ts";
import { UsageError } from "./failures.ts";
import { loadModel } from "./load-spec.ts";
import { serve, stopSignal } from "./serve.ts";

export interface RunOptions {
  readonly db?: string;
  readonly port: number;
  readonly host: string;
  readonly publicUrl?: URL;
  readonly trustProxy?: readonly string[];
  readonly demo?: boolean;
}

export async function run(specPath: string, options: RunOptions): Promise<number> {
  const { host, port, publicUrl, trustProxy } = options;
  if (options.demo && !isLoopback(host)) {
    throw new UsageError(
      `--demo lets anyone in without a password, so it listens only on loopback, not ${host}.`,
    );
  }
  const model = await loadModel(specPath);
  if (!model) return 1;
  const listening = { host, port, until: stopSignal() };
  if (options.demo) {
    const { withDemo } = await import("./demo/demo.ts");
    await withDemo(specPath, model, (engine, demoUserIds) => serve({ engine, demoUserIds }, listening));
  } else {
    await withEngine({ model, location: databaseLocation(specPath, options.db) }, (engine) =>
      serve({ engine, publicUrl, trustedProxies: trustProxy }, listening),
    );
  }
  return 0;
}
