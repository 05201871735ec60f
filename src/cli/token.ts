import { existsSync } from "node:fs";
import { createApiToken } from "../accounts/api-tokens.ts";
import { databaseLocation, withEngine } from "./database.ts";
import { InputError } from "./failures.ts";
import { loadModel } from "./load-spec.ts";

export interface TokenOptions {
  readonly db?: string;
  readonly name: string;
}

export async function token(specPath: string, email: string, options: TokenOptions): Promise<number> {
  const model = await loadModel(specPath);
  if (!model) return 1;
  const location = databaseLocation(specPath, options.db);
  // Opening a mistyped path would leave an empty database there.
  if (!location.includes("://") && !existsSync(location)) {
    throw new InputError(`There is no database at ${location}. "ninefold user add" makes one.`);
  }
  await withEngine({ model, location }, async (engine) => {
    const user = (await engine.actorByEmail(email.trim().toLowerCase(), "cli"))?.user;
    if (!user) throw new InputError(`No active user has the address ${email}.`);
    console.log((await createApiToken(engine, user.id, options.name)).token);
  });
  return 0;
}
