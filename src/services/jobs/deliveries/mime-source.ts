import * as base64 from "nodemailer/lib/base64";
import type MimeNode from "nodemailer/lib/mime-node";
import * as quotedPrintable from "nodemailer/lib/qp";

function bodyOf(node: MimeNode): string {
  const { multipart, boundary, childNodes } = node;
  if (multipart)
    return `${childNodes.map((child) => `--${boundary}\r\n${sourceOf(child)}\r\n`).join("")}--${boundary}--\r\n`;
  const text = (node.content ?? "") as string;
  const encoding = node.getTransferEncoding();
  if (encoding === "base64") return base64.wrap(base64.encode(text), 76);
  return encoding === "quoted-printable" ? quotedPrintable.wrap(quotedPrintable.encode(text), 76) : text;
}

/** What `node.build` gives of a mail that holds only text, without the cost of its streams. */
export function sourceOf(node: MimeNode): string {
  return `${node.buildHeaders()}\r\n\r\n${bodyOf(node)}`;
}
