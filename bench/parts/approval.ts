// An approval in the expenses example, beside a plain update there and one of a ticket.
import { copyFileSync, readFileSync } from "node:fs";
import { operator } from "../../src/engine/api.ts";
import { inTurns, printHeader, printRow, whole } from "../support/figures.ts";
import { inProject, scratch } from "../support/files.ts";
import { type Load, requestsPerSecond } from "../support/load.ts";
import { addPerson, engineFor, idFile, seededTickets, TICKETS, withoutRateLimit } from "../support/seed.ts";
import { startNinefold } from "../support/servers.ts";

/** A claim is approved once, so these must outlast a round. */
const CLAIMS = { drafts: 1000, toWarmUp: 5000, toMeasure: 12_000 };
const SECONDS = 2;
const AT_ONCE = 200;

// The example mails at Submit. Here Approve does too; with no SMTP_URL, the mail stays in the queue.
const example = readFileSync(inProject("examples/expenses.md"), "utf8");
const mailing = example.replaceAll("| approved_by := me ", "| approved_by := me; call ask_manager ");
if (mailing === example) throw new Error("The example's Approve has changed");
const expenses = withoutRateLimit("expenses", mailing);

const engine = await engineFor(expenses, scratch("claims.db"));
const manager = await addPerson(engine, "Manager", ["Manager"]);
const employee = await addPerson(engine, "Employee", ["Employee"]);
await engine.update(operator("cli"), "user", employee.id, { manager: manager.id });

async function claims(kind: keyof typeof CLAIMS): Promise<string> {
  async function claim(): Promise<string> {
    const lines = [{ what: "Train", category: "Travel", amount: "84.50" }];
    const { id } = await engine.create(employee.actor, "claim", { purpose: "Site visit", lines });
    if (kind !== "drafts") await engine.act(employee.actor, "claim", id, "submit", {});
    return id;
  }
  const ids: string[] = [];
  while (ids.length < CLAIMS[kind]) ids.push(...(await Promise.all(Array.from({ length: AT_ONCE }, claim))));
  return idFile(kind, ids);
}

const reword = { measure: "reword", token: employee.token, ids: await claims("drafts") };
const warmUp = { measure: "approve", token: manager.token, ids: await claims("toWarmUp") };
const approve = { ...warmUp, ids: await claims("toMeasure") };
await engine.close();

async function rate(specification: string, database: string, load: Load, first = load): Promise<number> {
  await using server = await startNinefold(specification, database);
  await requestsPerSecond(server, 1, first);
  return await requestsPerSecond(server, SECONDS, load);
}

function freshClaims(): string {
  copyFileSync(scratch("claims.db"), scratch("round.db"));
  return scratch("round.db");
}

const tickets = await seededTickets();
const [approvals = 0, ...updates] = await inTurns([
  () => rate(expenses, freshClaims(), approve, warmUp),
  () => rate(expenses, freshClaims(), reword),
  () => rate(TICKETS, tickets.copy("round.db"), { ...tickets, measure: "update" }),
]);
printHeader("Approvals a second", "Updates of a claim", "Ratio", "Updates of a ticket", "Ratio");
printRow(whole(approvals), ...updates.flatMap((each) => [whole(each), (approvals / each).toFixed(2)]));
