// Whether mail keeps up with approvals, and how long a large message holds up the main thread as it comes in.
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { readInBackground } from "../../src/services/jobs/mail-in/background-reading.ts";
import { readMessage } from "../../src/services/jobs/mail-in/read.ts";
import { filePart, message, multipart, textPart } from "../../test/support/messages.ts";
import { startPostgres } from "../../test/support/postgres-server.ts";
import { EXPENSES, seedClaims } from "../support/claims.ts";
import { printHeader, printRow, whole } from "../support/figures.ts";
import { inProject, scratch } from "../support/files.ts";
import { pacedMail } from "../support/paced-mail.ts";

const perSecond = Number(process.env.BENCH_APPROVALS ?? 500);
const seconds = Number(process.env.BENCH_MAIL_SECONDS ?? 10);
const warmUpSeconds = Math.min(seconds, 4);

const path = scratch("mailing.db");
const claims = await seedClaims(path, { drafts: 0, submitted: perSecond * (warmUpSeconds + seconds) });
// In the order of their ids' random ends, as many managers would take them.
const shuffled = claims.submitted.toSorted((a, b) => a.slice(-8).localeCompare(b.slice(-8)));
const paths = shuffled.map((id) => `/api/records/claim/${id}/actions/approve`);

async function measure(name: string, database: string): Promise<void> {
  const pace = { perSecond, seconds, warmUpSeconds, token: claims.manager.token, paths };
  const { requestsPerSecond, mailsPerSecond, backlog, connections, processorMs } = await pacedMail(
    EXPENSES,
    database,
    pace,
  );
  const ratio = (mailsPerSecond / perSecond).toFixed(2);
  printRow(
    name,
    whole(requestsPerSecond),
    whole(mailsPerSecond),
    ratio,
    whole(backlog),
    whole(connections),
    processorMs.toFixed(2),
  );
}

function ninefold(command: "backup" | "restore", database: string): void {
  const words = [
    inProject("dist/cli/main.js"),
    command,
    EXPENSES,
    scratch("mailing.backup"),
    "--db",
    database,
  ];
  execFileSync(process.execPath, words, { stdio: "pipe" });
}

ninefold("backup", path);
printHeader(
  `Paced at ${perSecond} a second`,
  "Approvals a second",
  "Mails a second",
  "Of the pace (target 1)",
  "Backlog at the end",
  "Connections opened",
  "Processor ms for each",
);
await measure("SQLite", path);
const postgres = await startPostgres({ durable: true });
try {
  ninefold("restore", postgres.url);
  await measure("PostgreSQL", postgres.url);
} finally {
  await postgres.close();
}

const parts = [
  textPart("<p>It <b>jams</b>.</p>\n".repeat(20_000), "html"),
  filePart("a.pdf", randomBytes(18_000_000)),
];
const large = Buffer.from(message(...multipart("mixed", parts)));
printHeader(
  `A message of ${whole(large.length / 1e6)} MB`,
  "Read in, ms",
  "Longest pause of the main thread, ms",
);
for (const [name, read] of Object.entries({
  "On its thread": readInBackground,
  "On the main thread": readMessage,
})) {
  const pauses = monitorEventLoopDelay({ resolution: 1 });
  pauses.enable();
  await sleep(10);
  const started = performance.now();
  const { fault } = await read(large);
  if (fault) throw new Error(fault);
  const took = performance.now() - started;
  await sleep(10);
  pauses.disable();
  printRow(name, whole(took), whole(pauses.max / 1e6));
}
