import { fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Pool } from "undici";
import { inProject } from "./files.ts";
import { startNinefold } from "./servers.ts";

const CONNECTIONS = 32;
const TICK_MS = 10;
const DRAIN_MS = 60_000;

export interface Pace {
  readonly perSecond: number;
  readonly warmUpSeconds: number;
  readonly seconds: number;
  readonly token: string;
  /** Each is posted to once, and sets off one mail. */
  readonly paths: readonly string[];
}

export interface MailFigures {
  readonly requestsPerSecond: number;
  readonly mailsPerSecond: number;
  /** The mails that had not arrived when the last request was answered. */
  readonly backlog: number;
  readonly connections: number;
  /** Of Ninefold's process, for a request and its mail. */
  readonly processorMs: number;
}

/** Posts at a steady pace, whether or not earlier requests have been answered, and counts the mails that arrive. */
export async function pacedMail(specification: string, database: string, pace: Pace): Promise<MailFigures> {
  const smtp = fork(inProject("bench/support/smtp-server.ts"));
  const [port] = await once(smtp, "message");
  await using server = await startNinefold(specification, database, { SMTP_URL: `smtp://127.0.0.1:${port}` });
  const client = new Pool(server.url, { connections: CONNECTIONS });
  const headers = { authorization: `Bearer ${pace.token}`, "content-type": "application/json" };
  let sent = 0;

  async function counts(): Promise<{ mails: number; connections: number }> {
    smtp.send("counts");
    return (await once(smtp, "message"))[0];
  }

  async function post(path: string): Promise<string | null> {
    const { statusCode, body } = await client.request({ method: "POST", path, headers, body: "{}" });
    const text = await body.text();
    return statusCode === 200 ? null : text;
  }

  async function postFor(seconds: number): Promise<void> {
    const started = performance.now();
    const replies: Promise<string | null>[] = [];
    for (; replies.length < seconds * pace.perSecond; await sleep(TICK_MS)) {
      const due = Math.min(seconds, (performance.now() - started) / 1000) * pace.perSecond;
      while (replies.length < due) replies.push(post(pace.paths[sent++] as string));
    }
    const refusal = (await Promise.all(replies)).find(Boolean);
    if (refusal) throw new Error(`A request was refused: ${refusal}`);
  }

  async function drain(): Promise<void> {
    for (const end = Date.now() + DRAIN_MS; (await counts()).mails < sent && Date.now() < end; )
      await sleep(50);
    const { mails } = await counts();
    if (mails !== sent) throw new Error(`${sent} requests gave ${mails} mails`);
  }

  try {
    await postFor(pace.warmUpSeconds);
    await drain();
    const before = { ...(await counts()), at: performance.now(), processorMs: server.processorMs() };
    await postFor(pace.seconds);
    const seconds = (performance.now() - before.at) / 1000;
    const { mails, connections } = await counts();
    await drain();
    return {
      requestsPerSecond: (sent - before.mails) / seconds,
      mailsPerSecond: (mails - before.mails) / seconds,
      backlog: sent - mails,
      connections: connections - before.connections,
      processorMs: (server.processorMs() - before.processorMs) / (sent - before.mails),
    };
  } finally {
    await client.close();
    smtp.disconnect();
  }
}
