import { inspect } from "node:util";
import { HOUR_MS } from "../../common/values/duration.ts";
import { waitingPdfMaker } from "../documents/sweep.ts";
import type { JobOptions, Jobs } from "./api.ts";
import { CallRunner } from "./call-runner.ts";
import { sweepOldRows } from "./cleanup.ts";
import { closeSmtpPools } from "./deliveries/smtp-connections.ts";
import { Loop } from "./loop.ts";
import { Mailbox } from "./mail-in/mailbox.ts";
import { queueDueNotices } from "./notices.ts";
import { queuesOf } from "./queues.ts";
import { envFault, type Settings } from "./settings.ts";
import { sweepTimers } from "./timer-runner.ts";
import { logLine } from "./tries.ts";

/** Polling also finds what other processes queue. It costs one index probe for the timers, and one for each queue. */
const POLL_EVERY_MS = 200;

const ERASE_EVERY_MS = 1000;
const QUEUE_NOTICES_EVERY_MS = 1000;

/** Besides whenever the server says that there is new mail. */
const READ_MAIL_EVERY_MS = 5000;

export function openJobs(options: JobOptions): Jobs {
  const { engine, env = engine.env, functions = {}, notices = new Map() } = options;
  const settings: Settings = { isDemo: false, ...options, env, functions, notices };
  const queues = queuesOf(settings);
  const runner = new CallRunner(settings, queues.values(), () => {
    if (intervals.length > 0) inBackground(calls);
  });
  const calls = new Loop(() => runner.sweep());
  const timers = new Loop(() => sweepTimers(settings));
  const cleanup = new Loop(() => sweepOldRows(settings));
  const pdfs = new Loop(waitingPdfMaker(engine, (text) => logLine(settings, text)));
  const erasures = new Loop(() => engine.deleted.sweep());
  const dueNotices = new Loop(() => queueDueNotices(settings.notices.values()));
  const mailboxes = engine.model.mailReceivers.map((receiver) => new Mailbox(settings, receiver));
  const intervals: NodeJS.Timeout[] = [];
  const failing = new Set<Loop>();

  /** An outage is logged once, not five times a second. */
  function inBackground(loop: Loop): void {
    loop.run().then(
      () => failing.delete(loop),
      (error: unknown) => {
        if (!failing.has(loop)) logLine(settings, `error in background work: ${inspect(error)}`, "error");
        failing.add(loop);
      },
    );
  }

  function every(milliseconds: number, loop: Loop): void {
    intervals.push(setInterval(() => inBackground(loop), milliseconds).unref());
  }

  return {
    usesOutbox: env("SMTP_URL") === null,
    start() {
      if (intervals.length > 0) return;
      every(POLL_EVERY_MS, timers);
      every(POLL_EVERY_MS, calls);
      every(ERASE_EVERY_MS, erasures);
      every(QUEUE_NOTICES_EVERY_MS, dueNotices);
      every(HOUR_MS, cleanup);
      every(HOUR_MS, pdfs);
      // Also at the start, since a process may not live for an hour.
      inBackground(cleanup);
      inBackground(pdfs);
      for (const mailbox of mailboxes) {
        every(READ_MAIL_EVERY_MS, mailbox.loop);
        mailbox.onNewMail = () => inBackground(mailbox.loop);
        inBackground(mailbox.loop);
      }
    },
    async runDue() {
      for (const { loop } of mailboxes) await loop.run();
      for (let busy = true; busy; ) {
        const fired = await timers.run();
        await dueNotices.run();
        const started = await calls.run();
        busy = (await runner.anyFinished()) || fired || started;
      }
      await erasures.run();
    },
    async stop() {
      for (const interval of intervals.splice(0)) clearInterval(interval);
      await Promise.all(mailboxes.map((mailbox) => mailbox.stop()));
      await Promise.all([timers.stop(), calls.stop(), cleanup.stop(), erasures.stop(), dueNotices.stop()]);
      await Promise.all([pdfs.stop(), runner.stop()]);
      closeSmtpPools(settings);
    },
    warnings() {
      const blocked = [...queues.values()].flatMap(({ label, blockedBy }) =>
        blockedBy ? `"${label}" waits: ${blockedBy}.` : [],
      );
      const closed = engine.model.receivers.flatMap((receiver) => {
        const fault = envFault(env, receiver);
        return fault ? `${receiver.path} answers 503: ${fault}.` : [];
      });
      return [...blocked, ...closed, ...mailboxes.flatMap(({ warning }) => warning ?? [])];
    },
    async answer(mail, text) {
      const { answerFromOutbox } = await import("./mail-in/outbox-answer.ts");
      return answerFromOutbox(settings, mail, text);
    },
    describeCall(name) {
      const { label, blockedBy } = queues.get(name) ?? {
        label: name,
        blockedBy: "the specification no longer has this call",
      };
      return { label, blocked: blockedBy && `It waits because ${blockedBy}.` };
    },
  };
}
