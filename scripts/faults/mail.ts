import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { startDovecot } from "../../test/support/dovecot.ts";
import { filePart, message, multipart, textPart } from "../../test/support/messages.ts";
import { type AppNode, startNode, startNodes } from "./nodes.ts";
import { Random } from "./random.ts";
import { type Connection, withConnection } from "./stored.ts";

// Nodes that read one mailbox are killed in the middle of a batch of messages, and its UIDVALIDITY changes halfway.

const SPECIFICATION = fileURLToPath(new URL("desk.md", import.meta.url));
const MESSAGES_PER_KILL = 24;
const PATIENCE_MS = 90_000;

export interface MailPlan {
  /** An empty database. */
  readonly location: string;
  readonly seed: number;
  readonly kills: number;
  readonly nodes: number;
  readonly signal?: AbortSignal;
}

export interface MailRun {
  /** The subjects of the messages, in the order of their arrival. Each has one file. */
  readonly delivered: readonly string[];
  /** In the order of their numbers. */
  readonly tickets: readonly string[];
  readonly kept: readonly string[];
  readonly files: number;
  /** The kills that left messages in the mailbox untaken. */
  readonly interrupted: number;
}

async function count({ run }: Connection, table: string): Promise<number> {
  return Number((await run(`SELECT count(*) AS n FROM ${table}`))[0]?.n);
}

export async function runMailFaults({ location, seed, kills, nodes, signal }: MailPlan): Promise<MailRun> {
  const random = new Random(`mail ${seed}`);
  const dovecot = await startDovecot();
  let running: AppNode[] = [];
  try {
    const mailbox = await dovecot.mailbox();
    const deployment = { specification: SPECIFICATION, database: location, env: { IMAP_URL: mailbox.url } };
    running = await startNodes(deployment, nodes);
    return await withConnection(location, async (connection) => {
      const messages = new Map<string, string>();
      let interrupted = 0;

      async function until(table: string, wanted: number): Promise<void> {
        for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(2, null, { signal }))
          if ((await count(connection, table)) >= wanted) return;
      }

      function compose(): string {
        const Subject = `${random.below(5) === 0 ? "Bad" : "Good"} ${messages.size}`;
        const parts = [
          textPart("Hello"),
          filePart("a.pdf", Subject.padEnd(random.below(12) === 0 ? 50_000 : 0)),
        ];
        messages.set(Subject, message(...multipart("mixed", parts, { Subject })));
        return messages.get(Subject) as string;
      }

      await until("_mailbox", 1);
      for (let kill = 0; kill < kills; kill++) {
        // Paused, so that they find the whole batch at once.
        for (const { pid } of running) process.kill(pid, "SIGSTOP");
        if (kill === Math.floor(kills / 2)) {
          await mailbox.replace();
          for (const each of messages.values()) await mailbox.deliver(each);
        }
        const killAt = messages.size + 1 + random.below(MESSAGES_PER_KILL / 2);
        for (let left = MESSAGES_PER_KILL; left > 0; left--) await mailbox.deliver(compose());
        for (const { pid } of running) process.kill(pid, "SIGCONT");
        await until("_call", killAt);
        const victim = random.pick(running);
        await victim.kill();
        if ((await count(connection, "_call")) < messages.size) interrupted++;
        running = [...running.filter((node) => node !== victim), await startNode(deployment)];
      }
      await until("_call", messages.size);

      const failed = await connection.run("SELECT content FROM _call WHERE status = 'failed' ORDER BY id");
      const tickets = await connection.run("SELECT subject FROM ticket ORDER BY length(number), number");
      return {
        delivered: [...messages.keys()],
        tickets: tickets.map(({ subject }) => String(subject)),
        kept: failed.map(({ content }) => JSON.parse(String(content)).subject),
        files: await count(connection, "_file_content"),
        interrupted,
      };
    });
  } finally {
    await Promise.all(running.map((node) => node.kill()));
    await dovecot.close();
  }
}

/** What each check has found. */
export function checkMail({ delivered, tickets, kept, files }: MailRun): Map<string, string[]> {
  const isBad = (subject: string): boolean => subject.startsWith("Bad");
  const good = delivered.filter((subject) => !isBad(subject));
  const miscounted = (subjects: readonly string[], among: readonly string[]): string[] =>
    subjects.flatMap((subject) => {
      const times = among.filter((each) => each === subject).length;
      return times === 1 ? [] : `${subject}: ${times} times`;
    });
  return new Map([
    ["Each message made one ticket", miscounted(good, tickets)],
    ["Each refused message was kept once", miscounted(delivered.filter(isBad), kept)],
    ["Messages were taken in order", tickets.filter((subject, index) => subject !== good[index])],
    ["Each message left one file", files === delivered.length ? [] : [`${files} files`]],
  ]);
}
