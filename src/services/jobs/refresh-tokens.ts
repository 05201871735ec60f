import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { execute } from "../../runtime/storage/database.ts";
import type { Settings } from "./settings.ts";

// A server may replace a refresh token at each use, and refuse the one before. So the latest is stored, for every node and
// every start. It is encrypted under the one in the environment, without which a database or a backup gives nothing away.

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

function derived(first: string, purpose: "id" | "key"): Buffer {
  return Buffer.from(hkdfSync("sha256", first, "", `refresh token ${purpose}`, 32));
}

/** What has taken the place of `first`, the token in the environment; that one itself if nothing has. */
export async function latestRefreshToken({ engine }: Settings, first: string): Promise<string> {
  const sql = "SELECT encrypted FROM _refresh_token WHERE id = ?";
  const [row] = await engine.database.query({ sql, parameters: [derived(first, "id").toString("hex")] });
  if (!row) return first;
  const stored = Buffer.from(row[0] as string, "base64");
  const decipher = createDecipheriv(CIPHER, derived(first, "key"), stored.subarray(0, NONCE_BYTES));
  decipher.setAuthTag(stored.subarray(-TAG_BYTES));
  return String(Buffer.concat([decipher.update(stored.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]));
}

export function storeRefreshToken({ engine }: Settings, first: string, latest: string): Promise<void> {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, derived(first, "key"), nonce);
  const encrypted = Buffer.concat([nonce, cipher.update(latest), cipher.final(), cipher.getAuthTag()]);
  const upsert = `INSERT INTO _refresh_token (id, encrypted) VALUES (?, ?)
    ON CONFLICT (id) DO UPDATE SET encrypted = excluded.encrypted`;
  return engine.database.write(() =>
    execute(upsert, [derived(first, "id").toString("hex"), encrypted.toString("base64")]),
  );
}
