import { isLoopback } from "../../loopback.ts";

/** What `imaps://user:password@host/folder` says. */
export interface MailboxAddress {
  readonly host: string;
  readonly port: number;
  /** `implicit` is TLS from the first byte. On loopback nobody can come between, so there it is used only if it is offered. */
  readonly tls: "implicit" | "STARTTLS" | "if offered";
  readonly checksCertificate: boolean;
  readonly user: string;
  readonly password: string;
  readonly folder: string;
}

/** Null unless it is such an address, with a user. */
export function readMailboxAddress(text: string): MailboxAddress | null {
  if (!/^imaps?:\/\//i.test(text) || !URL.canParse(text)) return null;
  const url = new URL(text);
  if (!url.username || url.search || url.hash) return null;
  const isImplicit = url.protocol === "imaps:";
  const isLocal = isLoopback(url.hostname);
  try {
    return {
      host: url.hostname.replace(/^\[|\]$/g, ""),
      port: Number(url.port) || (isImplicit ? 993 : 143),
      tls: isImplicit ? "implicit" : isLocal ? "if offered" : "STARTTLS",
      checksCertificate: !isLocal,
      user: decodeURIComponent(url.username),
      password: decodeURIComponent(url.password),
      folder: decodeURIComponent(url.pathname.slice(1)) || "INBOX",
    };
  } catch {
    // A stray %.
    return null;
  }
}
