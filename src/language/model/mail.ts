import type { MESSAGE_WORDS } from "../../common/syntax/keywords.ts";
import type { Effect, Rule } from "../rules/tree.ts";
import { BOOLEAN, listType, TEXT, type Type } from "../rules/types.ts";
import type { Call, Named, Renamed, TokenSource } from "./model.ts";

/** A call with `Receive: mail`. Its rules see `request` and, with a For, `thread`. */
export interface MailReceiver extends Named, Renamed {
  /** The name in `env` of the mailbox's address. */
  readonly mailbox: string;
  /** With it, an access token takes the place of the password. */
  readonly tokenFrom: TokenSource | null;
  /** The entity of `thread`. */
  readonly entity: string | null;
  readonly when: Rule | null;
  readonly effects: readonly Effect[];
}

const ADDRESS: Type = { kind: "text", email: true };

/** What `request` holds. Only `from` can be null. */
export const MESSAGE_MEMBERS: Readonly<Record<(typeof MESSAGE_WORDS)[number], Type>> = {
  from: ADDRESS,
  name: TEXT,
  to: listType(ADDRESS),
  cc: listType(ADDRESS),
  subject: TEXT,
  text: TEXT,
  full_text: TEXT,
  files: listType({ kind: "file" }),
  automatic: BOOLEAN,
};

/** The entity of the record whose thread the call's mails belong to; null if they have none. */
export function threadEntityOf({ delivery, entity }: Call): string | null {
  if (delivery.kind !== "email") return null;
  return delivery.thread?.type.kind === "record" ? delivery.thread.type.entity : entity;
}
