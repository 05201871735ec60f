// Messages as they arrive in a mailbox.

type Headers = Record<string, string | null | undefined>;

let count = 0;

/** A header that is null is left out. */
export function part(headers: Headers, body: string) {
  const lines = Object.entries(headers).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
  return `${lines.join("\n")}\n\n${body}`.replace(/\r?\n/g, "\r\n");
}

export function message(headers: Headers, body = "Hello") {
  return part(
    {
      From: "Cleo Marsh <cleo@example.org>",
      To: "help@example.com",
      Subject: "Printer",
      Date: "Mon, 02 Mar 2026 09:00:00 +0000",
      "Message-ID": `<${++count}@mail.example.org>`,
      "MIME-Version": "1.0",
      "Content-Type": "text/plain; charset=utf-8",
      ...headers,
    },
    body,
  );
}

/** The headers and the body of a multipart, for `part` or `message`. */
export function multipart(type: string, parts: string[], headers: Headers = {}): [Headers, string] {
  const boundary = `=_${++count}_`;
  const body = `${parts.map((each) => `--${boundary}\n${each}\n`).join("")}--${boundary}--\n`;
  return [{ ...headers, "Content-Type": `multipart/${type}; boundary="${boundary}"` }, body];
}

export const textPart = (text: string, type = "plain") =>
  part({ "Content-Type": `text/${type}; charset=utf-8` }, text);

export function filePart(name: string, content: string | Buffer, headers: Headers = {}) {
  return part(
    {
      "Content-Type": "application/pdf",
      "Content-Disposition": `attachment; filename="${name}"`,
      "Content-Transfer-Encoding": "base64",
      ...headers,
    },
    Buffer.from(content).toString("base64").replace(/.{76}/g, "$&\n"),
  );
}

/** The headers with which a mail program answers this mail. */
export function answering({
  headers,
  subject,
}: {
  headers: Record<string, string>;
  subject: string;
}): Headers {
  const id = headers["message-id"];
  return {
    Subject: `Re: ${subject}`,
    "In-Reply-To": id,
    References: `${headers.references ?? ""} ${id}`.trim(),
  };
}

/** A report of RFC 3464, as Postfix writes it. */
export function bounce(
  messageId: string,
  { action = "failed", status = "5.1.1", headers = {} as Headers } = {},
) {
  const report = `Reporting-MTA: dns; mx.example.org\n\nFinal-Recipient: rfc822; cleo@example.org\nAction: ${action}\nStatus: ${status}\n`;
  return message(
    ...multipart(
      "report; report-type=delivery-status",
      [
        textPart("Your message could not be delivered."),
        part({ "Content-Type": "message/delivery-status" }, report),
        part({ "Content-Type": "text/rfc822-headers" }, `Subject: Hello\nMessage-ID:\n ${messageId}\n`),
      ],
      {
        "Return-Path": "<>",
        From: "MAILER-DAEMON@mx.example.org (Mail Delivery System)",
        Subject: "Undelivered Mail Returned to Sender",
        ...headers,
      },
    ),
  );
}
