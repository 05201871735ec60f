import { expect, onTestFinished, test } from "vitest";
import { checkMail, type MailRun, runMailFaults } from "../../scripts/faults/mail.ts";
import { freshDatabase } from "../support/database.ts";
import { hasDovecot } from "../support/dovecot.ts";

const failing = (run: MailRun) =>
  [...checkMail(run)].flatMap(([name, found]) => (found.length > 0 ? name : []));

test.skipIf(!hasDovecot)("a node that is killed while it takes mail loses and doubles none", async () => {
  const { location, remove } = await freshDatabase();
  onTestFinished(remove);
  const run = await runMailFaults({ location, seed: 3, kills: 2, nodes: 1 });
  expect(failing(run)).toEqual([]);
  expect(run.interrupted).toBeGreaterThan(0);

  const damaged = { ...run, tickets: run.tickets.slice(1), kept: [...run.kept, ...run.kept], files: 0 };
  expect(failing(damaged)).toEqual([...checkMail(run).keys()]);
});
