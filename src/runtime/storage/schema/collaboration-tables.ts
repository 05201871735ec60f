/** Comments, followers and their inboxes, and saved views. */
export const COLLABORATION_TABLES: readonly string[] = [
  // `mentions` is a JSON array of user ids. `audience` is an `Audience` as JSON, or null for all who read the record.
  `CREATE TABLE _comment (
    id TEXT PRIMARY KEY, entity TEXT NOT NULL, record TEXT NOT NULL, at TEXT NOT NULL,
    author TEXT NOT NULL, text TEXT NOT NULL, mentions TEXT NOT NULL, audience TEXT)`,
  "CREATE INDEX _comment__record ON _comment (record, id)",

  // A row with `following` 0 is of someone who has left the record.
  `CREATE TABLE _follow (
    record TEXT NOT NULL, user_id TEXT NOT NULL REFERENCES "user" (id) ON DELETE CASCADE,
    following INTEGER NOT NULL, PRIMARY KEY (record, user_id))`,

  // An item points to a history `entry` or to a `comment`. `record` is the one that is followed, which for a message
  // is the holder of its thread. `mail` is null, `due`, or the id of the mail that has taken the item.
  `CREATE TABLE _inbox (
    user_id TEXT NOT NULL REFERENCES "user" (id) ON DELETE CASCADE, id TEXT NOT NULL, at TEXT NOT NULL,
    record TEXT NOT NULL, entry BIGINT REFERENCES _history (position) ON DELETE CASCADE,
    comment TEXT REFERENCES _comment (id) ON DELETE CASCADE,
    mention INTEGER NOT NULL, unread INTEGER NOT NULL, mail TEXT, PRIMARY KEY (user_id, id))`,
  "CREATE INDEX _inbox__unread ON _inbox (user_id, id) WHERE unread = 1",
  "CREATE INDEX _inbox__record ON _inbox (record, user_id)",
  "CREATE INDEX _inbox__entry ON _inbox (entry) WHERE entry IS NOT NULL",
  "CREATE INDEX _inbox__comment ON _inbox (comment) WHERE comment IS NOT NULL",
  "CREATE INDEX _inbox__due ON _inbox (user_id) WHERE mail = 'due'",
  "CREATE INDEX _inbox__at ON _inbox (at)",

  // Only those who have asked for mail have a row. `choice` is `immediate` or `daily`, and no mail goes before `next_at`.
  `CREATE TABLE _inbox_mail (
    user_id TEXT NOT NULL REFERENCES "user" (id) ON DELETE CASCADE, choice TEXT NOT NULL, next_at TEXT NOT NULL,
    PRIMARY KEY (user_id))`,
  "CREATE INDEX _inbox_mail__next ON _inbox_mail (choice, next_at)",

  // `settings` is a `ViewSettings`, as JSON. A shared view has a `role`, and a digest of its author's `tenant`.
  `CREATE TABLE _saved_view (
    id TEXT PRIMARY KEY, user_id TEXT NOT NULL REFERENCES "user" (id) ON DELETE CASCADE, settings TEXT NOT NULL,
    role TEXT, tenant TEXT)`,
  "CREATE INDEX _saved_view__user ON _saved_view (user_id, id)",
  "CREATE INDEX _saved_view__role ON _saved_view (role, id)",
];
