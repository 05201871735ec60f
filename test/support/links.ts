import type { Engine } from "../../src/runtime/engine/index.ts";
import { execute } from "../../src/runtime/storage/database.ts";
import { digestOf } from "../../src/services/accounts/secrets.ts";
import { httpClient } from "./http.ts";

/** The token of the private link in a mail's text. */
export function tokenIn(text: string) {
  const token = /\/_\/link#(nfl_[\w-]{43})(?![\w-])/.exec(text)?.[1];
  if (!token) throw new Error(`There is no private link in: ${text}`);
  return token;
}

export function holderOf(url: string, token: string) {
  return { token, ...httpClient(url, { authorization: `Bearer ${token}` }) };
}

/** The token of a link that no mail has carried, for tests of what a link allows. The specification must have its kind. */
export async function storeLink(
  engine: Engine,
  entity: string,
  record: string,
  role: string,
  address = "outsider@example.org",
) {
  const id = engine.newId();
  const insert = `INSERT INTO _private_link (id, digest, entity, record, role, address, call_id, sources, expires_at)
    VALUES (?, ?, ?, ?, ?, ?, '', '', '9999-01-01T00:00:00.000Z')`;
  await engine.database.write(() =>
    execute(insert, [id, digestOf(`nfl_${id}`), entity, record, role, address]),
  );
  return `nfl_${id}`;
}

export async function linkTo(
  { engine, url }: { engine: Engine; url: string },
  entity: string,
  record: string,
  role: string,
  address?: string,
) {
  return holderOf(url, await storeLink(engine, entity, record, role, address));
}
