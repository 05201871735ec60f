import { storedSpellings } from "../../common/values/email.ts";
import { firstRow, type Work } from "../../runtime/storage/database.ts";

/** The id of the user who has this address, active or not. */
export function* userIdByEmail(email: string): Work<string | null> {
  for (const spelling of storedSpellings(email)) {
    const row = yield* firstRow('SELECT id FROM "user" WHERE email = ?', [spelling]);
    if (row) return row[0] as string;
  }
  return null;
}
