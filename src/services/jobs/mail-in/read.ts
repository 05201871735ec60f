import type { IncomingMail } from "../../../runtime/engine/index.ts";
import { headersOf, keyOf } from "./identity.ts";
import { withoutLinkSecrets } from "./link-secrets.ts";
import { parseHeaders, parseMail, type UnreadableMail } from "./parse.ts";

/** All that takes time in proportion to a message's size. It can be sent from one thread to another. */
export type Reading = {
  readonly key: string;
  /** What may be stored of its source, if that differs from it. */
  readonly safeSource: Uint8Array | null;
} & (
  | { readonly fault: null; readonly mail: IncomingMail }
  /** `mail` is what its headers say. */
  | { readonly fault: string; readonly mail: IncomingMail | null }
);

/** With a `fault`, only its headers are parsed. */
export async function readMessage(bytes: Uint8Array, fault?: string): Promise<Reading> {
  const source = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const safeSource = withoutLinkSecrets(source);
  const known = { key: keyOf(source), safeSource };
  const mail =
    fault ?? (await parseMail(safeSource ?? source).catch(({ message }: UnreadableMail) => message));
  if (typeof mail !== "string") return { ...known, fault: null, mail };
  return { ...known, fault: mail, mail: await parseHeaders(headersOf(safeSource ?? source)) };
}
