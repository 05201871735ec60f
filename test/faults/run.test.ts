import { afterAll, beforeAll, expect, test } from "vitest";
import { check, type Evidence } from "../../scripts/faults/checks.ts";
import { canCapFiles } from "../../scripts/faults/faults.ts";
import { type Run, runFaults } from "../../scripts/faults/run.ts";
import { readStored, withConnection } from "../../scripts/faults/stored.ts";
import { onPostgres } from "../support/database.ts";

const outages = onPostgres || canCapFiles() ? 2 : 0;
let run: Run;

beforeAll(async () => {
  run = await runFaults({ database: onPostgres ? "postgres" : "sqlite", seed: 7, kills: 2, outages });
}, 300_000);

afterAll(() => run?.close());

function failures(evidence: Evidence) {
  return Object.fromEntries([...check(evidence)].filter(([, found]) => found.length > 0));
}

test("nothing is lost, doubled or broken by killed nodes and a database that goes away", () => {
  expect(failures(run.evidence)).toEqual({});
});

test("the faults struck, and the races were run", () => {
  const { statuses, writes } = run.evidence;
  expect(statuses.get(503) ?? 0).toBeGreaterThanOrEqual(outages * 10);
  expect(writes.map(({ reply }) => reply?.code)).toEqual(expect.arrayContaining(["WRONG_STATE", "AWARDED"]));
});

const FIRST = "number = 'T-000001'";
const FIRST_ID = `(SELECT id FROM transfer WHERE ${FIRST})`;
const COPY_ENTRY = `INSERT INTO _history (entity, record, at, operation, via, changes)
  SELECT entity, record, at, operation, via, changes FROM _history`;

/** SQL for the database, or a change to what the clients and the receiver saw. */
type Damage = string | ((evidence: Evidence) => Partial<Evidence>);

const DAMAGE: [check: string, what: string, Damage][] = [
  ["Every acknowledged write is stored once", "a lost transfer", `DELETE FROM transfer WHERE ${FIRST}`],
  [
    "Every acknowledged write is stored once",
    "a changed amount",
    `UPDATE transfer SET amount = amount + 1 WHERE ${FIRST}`,
  ],
  [
    "Every acknowledged write is stored once",
    "an overwritten decision",
    "UPDATE bid SET state = 'Rejected' WHERE state = 'Approved'",
  ],
  [
    "Every acknowledged write is in history once",
    "a lost entry",
    `DELETE FROM _history WHERE record = ${FIRST_ID}`,
  ],
  [
    "Every acknowledged write is in history once",
    "a second approval",
    `${COPY_ENTRY} WHERE operation = 'approve'`,
  ],
  [
    "No refused write is stored",
    "a refusal that was stored",
    ({ writes }) => ({ writes: writes.map((write) => ({ ...write, outcome: "refused" })) }),
  ],
  ["Balances add up", "money from nowhere", "UPDATE account SET balance = balance + 1 WHERE name = 'A'"],
  [
    "Each balance's history is unbroken",
    "a lost change",
    "DELETE FROM _history WHERE position = (SELECT min(position) FROM _history WHERE entity = 'account' AND operation = 'update')",
  ],
  ["No account was ever overdrawn", "an overdraft", "UPDATE account SET balance = -1 WHERE name = 'A'"],
  [
    "No account was ever overdrawn",
    "an overdraft since made good",
    `UPDATE _history SET changes = replace(changes, '"to":"100', '"to":"-100') WHERE operation = 'create'`,
  ],
  ["No tender has two approved bids", "two winners", "UPDATE bid SET state = 'Approved'"],
  ["No number is used twice or left out", "a gap", `UPDATE transfer SET number = 'T-999999' WHERE ${FIRST}`],
  [
    "No number is used twice or left out",
    "a number used twice",
    ({ stored }) => ({
      stored: { ...stored, transfers: stored.transfers.map((row) => ({ ...row, number: "T-000001" })) },
    }),
  ],
  [
    "Each committed call has arrived, under one key",
    "a lost call",
    ({ calls }) => ({ calls: calls.filter(({ mark }) => mark !== calls[0]?.mark) }),
  ],
  [
    "Each committed call has arrived, under one key",
    "a repeat under a new key",
    ({ calls }) => ({ calls: [...calls, { mark: calls[0]?.mark ?? "", key: "another" }] }),
  ],
  [
    "No call was sent for a write that is not stored",
    "a transfer undone",
    `DELETE FROM transfer WHERE ${FIRST}`,
  ],
  ["Each call's Then ran once", "a second Then", `UPDATE transfer SET answers = 2 WHERE ${FIRST}`],
  [
    "Each timer fired once",
    "a second firing",
    `${COPY_ENTRY} WHERE operation = 'settle' AND record = ${FIRST_ID}`,
  ],
  ["Each timer fired once", "no firing", `UPDATE transfer SET state = 'Made' WHERE ${FIRST}`],
  [
    "Every write got a proper answer, and no reply was a 500",
    "a 500",
    () => ({ statuses: new Map([[500, 1]]) }),
  ],
  [
    "Every write got a proper answer, and no reply was a 500",
    "silence",
    ({ writes }) => ({ writes: writes.map((write) => ({ ...write, outcome: "unanswered", reply: null })) }),
  ],
];

/** The transaction is never committed, so each damage stands alone. */
function storedAfter(sql: string) {
  return withConnection(run.location, async (connection) => {
    await connection.run("BEGIN");
    await connection.run(sql);
    return { stored: await readStored(connection) };
  });
}

test.each(DAMAGE)("%s: fails on %s", async (name, _what, damage) => {
  const damaged = typeof damage === "string" ? await storedAfter(damage) : damage(run.evidence);
  expect(Object.keys(failures({ ...run.evidence, ...damaged }))).toContain(name);
});

test("every check is shown to fail", () => {
  expect(new Set(DAMAGE.map(([name]) => name))).toEqual(new Set(check(run.evidence).keys()));
});
