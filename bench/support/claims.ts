import { readFileSync } from "node:fs";
import { operator } from "../../src/runtime/engine/api.ts";
import { execute } from "../../src/runtime/storage/database.ts";
import { inProject } from "./files.ts";
import { addPerson, engineFor, type Person, withoutRateLimit } from "./seed.ts";

const AT_ONCE = 200;

// The example mails at Submit. Here Approve does too.
const example = readFileSync(inProject("examples/expenses.md"), "utf8");
const mailing = example.replaceAll("| approved_by := me ", "| approved_by := me; call ask_manager ");
if (mailing === example) throw new Error("The example's Approve has changed");

export const EXPENSES = withoutRateLimit("expenses", mailing);

export interface Claims {
  readonly manager: Person;
  readonly employee: Person;
  /** Their ids, oldest first. */
  readonly submitted: readonly string[];
}

export async function seedClaims(
  path: string,
  counts: { drafts: number; submitted: number },
): Promise<Claims> {
  const engine = await engineFor(EXPENSES, path);
  const manager = await addPerson(engine, "Manager", ["Manager"]);
  const employee = await addPerson(engine, "Employee", ["Employee"]);
  await engine.update(operator("cli"), "user", employee.id, { manager: manager.id });

  async function addClaim(number: number): Promise<string> {
    const lines = [{ what: "Train", category: "Travel", amount: "84.50" }];
    const { id } = await engine.create(employee.actor, "claim", { purpose: "Site visit", lines });
    if (number >= counts.drafts) await engine.act(employee.actor, "claim", id, "submit", {});
    return id;
  }
  const ids: string[] = [];
  while (ids.length < counts.drafts + counts.submitted)
    ids.push(
      ...(await Promise.all(Array.from({ length: AT_ONCE }, (_, index) => addClaim(ids.length + index)))),
    );
  // Or else the servers would spend their time on the mail that Submit has queued.
  await engine.database.write(() => execute("DELETE FROM _call"));
  await engine.close();
  return { manager, employee, submitted: ids.slice(counts.drafts) };
}
