import { bothWays, summarize } from "../support/summaries.ts";
import type { Driver } from "./driver.ts";
import { Finding } from "./finding.ts";
import type { Who } from "./steps.ts";

/** What the walk's writes have kept up equals a scan: for one person before the changes are folded, and for the rest after. */
export async function agreeOnSummaries(driver: Driver, people: readonly Who[]): Promise<void> {
  for (const [index, person] of people.slice(-3).entries()) {
    if (index === 1) await summarize(driver.engine);
    for (const { aggregation, scanned, summarized } of await bothWays(
      driver.engine,
      await driver.actor(person),
    )) {
      if (summarized === null || summarized === scanned) continue;
      const what = `${JSON.stringify(aggregation.measure)} of ${aggregation.selection.entity.name}`;
      throw new Finding(
        "values",
        `For ${person}, ${what} is ${summarized} by its summary and ${scanned} by a scan.`,
        "summary",
      );
    }
  }
}
