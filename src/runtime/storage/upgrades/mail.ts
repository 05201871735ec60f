import type { Upgrade } from "./upgrade.ts";

export const MAIL: Upgrade = {
  version: 2,
  summary: "Keep how far each mailbox has been read, and the threads of mails.",
  sql: [
    "ALTER TABLE _call ADD COLUMN not_to TEXT",
    `CREATE TABLE _mailbox (
    name TEXT PRIMARY KEY, since TEXT NOT NULL, generation TEXT, found_until BIGINT NOT NULL, last_uid BIGINT NOT NULL)`,
    "CREATE TABLE _mail_seen (name TEXT NOT NULL, key_hash TEXT NOT NULL, PRIMARY KEY (name, key_hash))",
    `CREATE TABLE _mail (
    id TEXT PRIMARY KEY, record TEXT, party TEXT NOT NULL, message_id TEXT NOT NULL,
    secret TEXT, call_id TEXT, bounced INTEGER NOT NULL)`,
    "CREATE INDEX _mail__record ON _mail (record, party, id)",
    "CREATE UNIQUE INDEX _mail__secret ON _mail (secret)",
    "CREATE INDEX _mail__call ON _mail (call_id)",
  ],
};
