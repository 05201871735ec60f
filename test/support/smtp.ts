import type { AddressInfo } from "node:net";
import { type ParsedMail, simpleParser } from "mailparser";
import { SMTPServer, type SMTPServerOptions } from "smtp-server";

export interface ReceivedMail {
  /** From the envelope, which decides who gets it. */
  readonly recipients: string[];
  readonly subject: string;
  readonly text: string;
  readonly html: string;
  /** As sent, by name in lower case. */
  readonly headers: Record<string, string>;
  readonly replyTo: string | null;
  readonly attachments: { name: string | undefined; type: string; bytes: Buffer }[];
}

export type TestSmtp = Awaited<ReturnType<typeof startSmtp>>;

function headersOf({ headerLines }: ParsedMail) {
  return Object.fromEntries(
    headerLines.map(({ key, line }) => [
      key,
      line
        .slice(key.length + 1)
        .replace(/\r\n/g, "")
        .trim(),
    ]),
  );
}

/** A real mail server on a loopback port. `refuse` gives the SMTP code with which to turn an address away. */
export async function startSmtp(
  refuse: (address: string) => number | null = () => null,
  options: SMTPServerOptions = {},
) {
  const mails: ReceivedMail[] = [];
  let server: SMTPServer | null = null;
  let port = 0;

  async function start() {
    const starting = new SMTPServer({
      authOptional: true,
      allowInsecureAuth: true,
      disabledCommands: ["STARTTLS"],
      disableReverseLookup: true,
      closeTimeout: 1,
      onAuth: ({ username }, _session, done) => done(null, { user: username }),
      onRcptTo({ address }, _session, done) {
        const responseCode = refuse(address);
        done(responseCode ? Object.assign(new Error(`Not taken for ${address}`), { responseCode }) : null);
      },
      onData(stream, { envelope }, done) {
        simpleParser(stream, { skipHtmlToText: true }).then((mail) => {
          mails.push({
            recipients: envelope.rcptTo.map(({ address }) => address),
            subject: mail.subject ?? "",
            text: mail.text ?? "",
            html: mail.html || "",
            headers: headersOf(mail),
            replyTo: mail.replyTo?.value[0]?.address ?? null,
            attachments: mail.attachments.map((each) => ({
              name: each.filename,
              type: each.contentType,
              bytes: each.content,
            })),
          });
          done();
        }, done);
      },
      ...options,
    });
    await new Promise<void>((resolve, reject) => {
      // Stays as the listener for clients that hang up, which the server also reports as errors.
      starting.on("error", reject);
      starting.listen(port, "127.0.0.1", resolve);
    });
    port = (starting.server.address() as AddressInfo).port;
    server = starting;
  }

  async function stop() {
    const stopping = server;
    server = null;
    if (stopping) await new Promise<void>((resolve) => stopping.close(resolve));
  }

  await start();
  return { url: `smtp://127.0.0.1:${port}`, mails, start, stop, close: stop };
}
