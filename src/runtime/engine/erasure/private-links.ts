import type { Json } from "../../../common/protocol/json.ts";
import { isEmailAddress } from "../../../common/values/email.ts";
import { execute, type Work } from "../../storage/database.ts";
import { containsSql } from "./calls.ts";
import { partIdsIn } from "./history.ts";

// History names the address of a link by way of the link's row, so removing the row takes it out of history too.

function addressesIn(value: Json): string[] {
  if (typeof value === "object" && value !== null) return Object.values(value).flatMap(addressesIn);
  const text = typeof value === "string" ? value.trim().toLowerCase() : "";
  return isEmailAddress(text) ? [text] : [];
}

/** Removes the links that went to an address which came from this record, and which it has lost. */
export function* eraseLinksFrom(record: string, values: readonly Json[], kept: Json = []): Work<void> {
  const stays = new Set(addressesIn(kept));
  const sources = new Set([record, ...values.flatMap(partIdsIn)]);
  for (const address of new Set(addressesIn(values))) {
    for (const source of stays.has(address) ? [] : sources)
      yield* execute(`DELETE FROM _private_link WHERE address = ? AND ${containsSql("sources")}`, [
        address,
        source,
      ]);
  }
}
