// An approval in the expenses example, beside a plain update there and one of a ticket.
import { copyFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { EXPENSES, seedClaims } from "../support/claims.ts";
import { inTurns, printHeader, printRow, whole } from "../support/figures.ts";
import { scratch } from "../support/files.ts";
import { requestsPerSecond, TURNS, WARM_UP_SECONDS } from "../support/load.ts";
import { idFile, seededTickets, TICKETS } from "../support/seed.ts";
import { startNinefold } from "../support/servers.ts";

/** A claim is approved once, so the submitted ones must outlast every round. */
const { manager, employee } = await seedClaims(scratch("claims.db"), { drafts: 1000, submitted: 99_000 });
copyFileSync(scratch("claims.db"), scratch("drafts.db"));

function claimsIn(state: string): string {
  const database = new Sqlite(scratch("claims.db"));
  const ids = database.prepare<[string], string>("SELECT id FROM claim WHERE state = ? ORDER BY id").pluck();
  const file = idFile(state, ids.all(state));
  database.close();
  return file;
}

const tickets = await seededTickets();
const reword = { measure: "reword", token: employee.token, ids: claimsIn("Draft") };
await using approving = await startNinefold(EXPENSES, scratch("claims.db"));
await using rewording = await startNinefold(EXPENSES, scratch("drafts.db"));
await using updating = await startNinefold(TICKETS, tickets.copy("updates.db"));

async function approvals(seconds: number): Promise<number> {
  approving.signal("SIGCONT");
  // The last turn's unanswered requests finish first.
  await sleep(100);
  const load = { measure: "approve", token: manager.token, ids: claimsIn("Submitted") };
  const rate = await requestsPerSecond(approving, seconds, load);
  // It goes on moving mail from the queue to the outbox, which would slow the others.
  approving.signal("SIGSTOP");
  return rate;
}

const rates = [
  approvals,
  (seconds: number) => requestsPerSecond(rewording, seconds, reword),
  (seconds: number) => requestsPerSecond(updating, seconds, { ...tickets, measure: "update" }),
];
for (const rate of rates) await rate(WARM_UP_SECONDS);
const [approved = 0, ...updates] = await inTurns(
  rates.map((rate) => () => rate(1)),
  { turns: TURNS },
);
printHeader("Approvals a second", "Updates of a claim", "Ratio", "Updates of a ticket", "Ratio");
printRow(whole(approved), ...updates.flatMap((each) => [whole(each), (approved / each).toFixed(2)]));
