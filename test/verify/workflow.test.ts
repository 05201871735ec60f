import { expect, test } from "vitest";
import { compileSpec } from "../../src/language/compiler/compile.ts";
import { verify } from "../../src/verify/verify.ts";
import { specOf } from "../runtime/engine/support.ts";

const ENTITIES = `
  ### Invoice
  Field | Type
  Note | text
  Secret | integer
  Count | integer
  Copy of | Invoice
  ### Log
  Field | Type
  Size | integer`;

const GRANTS = `
  Role | Who
  Clerk | Writes
  Guest | Looks

  Role | Can | Entity | Where | Fields
  Clerk | read, create | Invoice
  Guest | read | Invoice | | Note
  Guest | read | Log

  Promise | Entity | Never | When`;

const NO_LOG = "Log | exist | size > 0";
const PAID_NOTE = 'Invoice | update Note | state = "Paid"';
const GUESSED = 'Invoice | read Secret | not("Clerk" in me.roles)';

async function verdictOn(does: string, promise: string, schedule = "") {
  const states = `### Invoice\n- Starts: Draft\nAction | From | To | By | Does
    Pay | Draft | Paid | Clerk
    Tidy | Draft | | Clerk | ${does}
    #### To mark
    1. note := "x"
    #### To mark if draft
    1. if state = "Draft" (note := "x")
    ### Schedules
    Schedule | Every | Does
    ${schedule}`;
  const { model, diagnostics } = compileSpec(
    specOf({ entities: ENTITIES, states, grants: `${GRANTS}\nIt holds | ${promise}` }),
  );
  if (!model) expect.unreachable(diagnostics.map(({ message }) => message).join("\n"));
  return (await verify(model, { findings: false, stories: promise !== GUESSED })).promises[0];
}

test.for([
  ["count := 0; let n = count; count := 1; create Log { size: n }", NO_LOG, "proved"],
  ["count := 1; let n = count; count := 0; create Log { size: n }", NO_LOG, "broken"],
  ["count := 1; if count = 1 (count := 0); else (create Log { size: 1 })", NO_LOG, "proved"],
  ['let drafts = Invoice[state = "Draft"]; for each in drafts (do mark on each)', PAID_NOTE, "proved"],
  ["do mark on copy_of", PAID_NOTE, "broken"],
  ["do mark if draft on copy_of", PAID_NOTE, "proved"],
  ["let s = secret; do mark", GUESSED, "proved"],
  ["let s = secret; let t = s + 1; create Log { size: t }", GUESSED, "undecided"],
  ["let found = Invoice[secret > 5]; for each in found (do mark on each)", GUESSED, "undecided"],
  ["if secret > 5 (count := 1); else (do mark)", GUESSED, "undecided"],
])("with %s, %s is %s", async ([does, promise, result]) => {
  expect((await verdictOn(does, promise)).result).toBe(result);
});

test.for([
  ['for each in Invoice[state = "Draft"] (do mark on each)', PAID_NOTE, "proved"],
  ['for each in Invoice[created_at < scheduled - duration("P100D")] (do mark on each)', PAID_NOTE, "broken"],
  ["if scheduled > now() (create Log { size: 1 })", NO_LOG, "proved"],
  ["create Log { size: sum(Invoice.secret) }", GUESSED, "undecided"],
  ["create Log { size: count(Invoice) }", GUESSED, "proved"],
])("with the schedule %s, %s is %s", async ([does, promise, result]) => {
  const verdict = await verdictOn("", promise, `Sweep | month on day 1 at 18:00 | ${does}`);
  expect(verdict.result, verdict.reason).toBe(result);
  if (result === "broken")
    expect(verdict.steps.at(-1)).toMatch(/days later, the schedule Sweep runs \(line \d+\)/);
});

test.for([
  ["count < 5", "Invoice | exist | count >= 5", "broken"],
  ["count < 5", GUESSED, "proved"],
  ["count < secret", GUESSED, "broken"],
])("with the warning %s, %s is %s", async ([rule, promise, result]) => {
  const source = specOf({
    entities: ENTITIES,
    validations: `Entity | Rule | Error | Level\nInvoice | ${rule} | MANY | warn`,
    grants: `${GRANTS.replace("Guest | read | Log", "Guest | update | Invoice | | Count")}\nIt holds | ${promise}`,
    errors: "Code | Message\nMANY | That is many.",
  });
  const [verdict] = (await verify(compileSpec(source).model ?? expect.unreachable(), { findings: false }))
    .promises;
  expect(verdict.result, verdict.reason).toBe(result);
});
