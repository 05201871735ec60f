import { ERASURE } from "./erasure.ts";
import { INBOX } from "./inbox.ts";
import { MAIL } from "./mail.ts";
import type { Upgrade } from "./upgrade.ts";

/**
 * Every change since format version 1, oldest first. A database stores how many of them it has had, so
 * add to the end, and never remove, reorder or edit one. A step with code has a file of its own.
 */
export const UPGRADES: readonly Upgrade[] = [
  {
    version: 2,
    summary: "Index the outbox by time.",
    sql: ["CREATE INDEX _outbox__at ON _outbox (at)"],
  },
  // Databases of version 1 have two forms of the triggers that keep SQLite's index current.
  { version: 2, summary: "Rebuild the search indexes.", rebuild: ["search indexes"] },
  {
    version: 2,
    summary: "Keep each API token's last use and expiry.",
    sql: [
      "ALTER TABLE _api_token ADD COLUMN last_used_at TEXT",
      "ALTER TABLE _api_token ADD COLUMN expires_at TEXT",
    ],
  },
  ERASURE,
  {
    version: 2,
    summary: "Give new comments an audience. Stored ones keep their readers.",
    sql: ["ALTER TABLE _comment ADD COLUMN audience TEXT"],
  },
  {
    version: 2,
    summary: "Keep timers in the order of their times, and repeats on their day and local time.",
    sql: [
      "ALTER TABLE _timer ADD COLUMN anchor TEXT",
      "ALTER TABLE _timer ADD COLUMN chain INTEGER NOT NULL DEFAULT 0",
      "DROP INDEX _timer__due",
      "CREATE INDEX _timer__due ON _timer (due_at, record) WHERE due_at IS NOT NULL",
    ],
    rebuild: ["timers"],
  },
  {
    version: 2,
    summary: "Keep which Admin has been shown a password link.",
    sql: ["ALTER TABLE _password_link ADD COLUMN shown_to TEXT"],
  },
  {
    version: 2,
    summary: "Keep anonymous actors so when the specification is edited.",
    sql: ["CREATE TABLE _actor_link (id TEXT PRIMARY KEY, link TEXT NOT NULL, ended_at TEXT)"],
  },
  INBOX,
  {
    version: 2,
    summary: "Let a saved view be shared with a role.",
    sql: [
      "ALTER TABLE _saved_view ADD COLUMN role TEXT",
      "ALTER TABLE _saved_view ADD COLUMN tenant TEXT",
      "CREATE INDEX _saved_view__role ON _saved_view (role, id)",
    ],
  },
  {
    version: 2,
    summary: "Keep the schedules' next runs, and in history the schedule and the confirmed warnings.",
    sql: [
      `CREATE TABLE _schedule (
    name TEXT PRIMARY KEY, id TEXT NOT NULL, timing TEXT NOT NULL, since TEXT NOT NULL, last_run TEXT, moment TEXT NOT NULL,
    queued TEXT NOT NULL, status TEXT NOT NULL, due_at TEXT NOT NULL, tries INTEGER NOT NULL)`,
      "ALTER TABLE _history ADD COLUMN schedule TEXT",
      "ALTER TABLE _history ADD COLUMN confirmed TEXT",
    ],
  },
  {
    version: 2,
    summary: "Keep documents until their PDFs are made, and the files that mails carry.",
    sql: [
      "CREATE TABLE _document (id TEXT PRIMARY KEY REFERENCES _file (id) ON DELETE CASCADE, content TEXT NOT NULL)",
      `CREATE TABLE _call_file (
    call_id TEXT NOT NULL, ordinal INTEGER NOT NULL, file TEXT NOT NULL REFERENCES _file (id), PRIMARY KEY (call_id, ordinal))`,
      "CREATE INDEX _call_file__file ON _call_file (file)",
    ],
  },
  MAIL,
  {
    version: 2,
    summary: "Keep private links and calendar feeds, and in history the link that an action came by.",
    sql: [
      `CREATE TABLE _private_link (
    id TEXT PRIMARY KEY, digest TEXT UNIQUE, entity TEXT NOT NULL, record TEXT NOT NULL, role TEXT NOT NULL,
    address TEXT, holder TEXT, call_id TEXT NOT NULL, sources TEXT NOT NULL, expires_at TEXT NOT NULL)`,
      "CREATE INDEX _private_link__record ON _private_link (record)",
      "CREATE INDEX _private_link__address ON _private_link (address)",
      "CREATE INDEX _private_link__expiry ON _private_link (expires_at) WHERE digest IS NOT NULL",
      `CREATE TABLE _feed (
    id TEXT PRIMARY KEY, digest TEXT NOT NULL UNIQUE,
    user_id TEXT NOT NULL REFERENCES "user"(id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    screen TEXT NOT NULL, token TEXT, created_at TEXT NOT NULL)`,
      "CREATE INDEX _feed__user ON _feed (user_id)",
      "ALTER TABLE _history ADD COLUMN link TEXT",
    ],
  },
  {
    version: 2,
    summary: "Keep whom a timer may not mail, when a delivery's id expires, and replaced refresh tokens.",
    sql: [
      "ALTER TABLE _timer ADD COLUMN not_to TEXT",
      "ALTER TABLE _received ADD COLUMN expires_at TEXT",
      "CREATE INDEX _received__expiry ON _received (expires_at) WHERE expires_at IS NOT NULL",
      "CREATE TABLE _refresh_token (id TEXT PRIMARY KEY, encrypted TEXT NOT NULL)",
    ],
  },
  {
    version: 2,
    summary: "Keep documents' images, and why a PDF could not be made.",
    sql: [
      "ALTER TABLE _document ADD COLUMN failure TEXT",
      `CREATE TABLE _image (
    path TEXT NOT NULL, digest TEXT NOT NULL, is_current INTEGER NOT NULL, bytes BLOB NOT NULL, PRIMARY KEY (path, digest))`,
      "CREATE INDEX _file__moving ON _file (id) WHERE store = 'moving'",
    ],
  },
  // The migration that follows makes the columns that it takes, and lists the records that clash.
  { version: 2, summary: 'Let Unique ignore letter case and spacing, unless it says "exactly".' },
  {
    version: 2,
    summary: "Keep indexes for the orders in which people read lists.",
    sql: [
      `CREATE TABLE _order_index (
    name TEXT PRIMARY KEY, table_name TEXT NOT NULL, version TEXT NOT NULL, definition TEXT NOT NULL,
    state TEXT NOT NULL, filled BIGINT NOT NULL, used_at TEXT NOT NULL)`,
      "CREATE TABLE _order_queue (name TEXT NOT NULL, row_number BIGINT NOT NULL, PRIMARY KEY (name, row_number))",
    ],
  },
  {
    version: 2,
    summary: "Index numbers, phone numbers and every script for searching.",
    rebuild: ["routines"],
  },
  { version: 2, summary: "Index each phone number of a text that has several.", rebuild: ["search indexes"] },
];
