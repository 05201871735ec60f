/** How far each mailbox has been read, and which mails belong to which record. */
export const MAIL_TABLES: readonly string[] = [
  // UIDs count within a `generation`, which is a digest of the account, the folder and its UIDVALIDITY.
  // `found_until` is the highest UID that was there when the generation was first seen.
  `CREATE TABLE _mailbox (
    name TEXT PRIMARY KEY, since TEXT NOT NULL, generation TEXT, found_until BIGINT NOT NULL, last_uid BIGINT NOT NULL)`,
  // Digests of the messages that have been taken, and of those that were there before `since`.
  "CREATE TABLE _mail_seen (name TEXT NOT NULL, key_hash TEXT NOT NULL, PRIMARY KEY (name, key_hash))",

  // A mail to or from one party, whose address is kept as a digest. Only a mail that was sent has a `secret`, which is
  // part of its Message-ID, and a `call_id`, which may outlive the call.
  `CREATE TABLE _mail (
    id TEXT PRIMARY KEY, record TEXT, party TEXT NOT NULL, message_id TEXT NOT NULL,
    secret TEXT, call_id TEXT, bounced INTEGER NOT NULL)`,
  "CREATE INDEX _mail__record ON _mail (record, party, id)",
  "CREATE UNIQUE INDEX _mail__secret ON _mail (secret)",
  "CREATE INDEX _mail__call ON _mail (call_id)",
];
