import type { Transporter } from "nodemailer";
import { memoized } from "../../../common/values/cache.ts";
import type { Settings } from "../settings.ts";

/** A pool of connections for each queue that has sent mail, by its name. This file does not load nodemailer. */
export const smtpPoolsOf: (settings: Settings) => Map<string, Transporter> = memoized(
  (_settings: Settings) => new Map(),
);

export function closeSmtpPools(settings: Settings): void {
  const pools = smtpPoolsOf(settings);
  for (const pool of pools.values()) pool.close();
  pools.clear();
}
