/** What writes keep beside the records: history, sequences' counters, files, and replies to repeated requests. */
export const RECORD_TABLES: readonly string[] = [
  `CREATE TABLE _history (
    position INTEGER PRIMARY KEY, entity TEXT NOT NULL, record TEXT NOT NULL, at TEXT NOT NULL,
    actor TEXT, operation TEXT NOT NULL, via TEXT NOT NULL, changes TEXT NOT NULL, schedule TEXT, confirmed TEXT,
    link TEXT)`,
  "CREATE INDEX _history__record ON _history (record, position)",
  // Which fields the actors of which entries could give away, as JSON, and when an edit ended that.
  "CREATE TABLE _actor_link (id TEXT PRIMARY KEY, link TEXT NOT NULL, ended_at TEXT)",

  `CREATE TABLE _counter (
    entity TEXT NOT NULL, field TEXT NOT NULL, prefix TEXT NOT NULL, last BIGINT NOT NULL,
    PRIMARY KEY (entity, field, prefix))`,

  // The bytes are in a table of their own, so that attaching or listing a file never reads them.
  // `store` says where they are: `database`, `s3`, or `moving` for a PDF that is in the first and bound for the second.
  `CREATE TABLE _file (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, type TEXT NOT NULL, size BIGINT NOT NULL,
    uploader TEXT, uploaded_at TEXT NOT NULL, attached_at TEXT, store TEXT NOT NULL DEFAULT 'database')`,
  "CREATE INDEX _file__unattached ON _file (uploaded_at) WHERE attached_at IS NULL",
  "CREATE TABLE _file_content (id TEXT PRIMARY KEY REFERENCES _file (id) ON DELETE CASCADE, bytes BLOB NOT NULL)",
  // Objects that may be in S3 though no row of `_file` names them.
  "CREATE TABLE _file_loose (id TEXT PRIMARY KEY, since TEXT NOT NULL)",

  `CREATE TABLE _idempotency (
    key_hash TEXT PRIMARY KEY, body_hash TEXT NOT NULL, result TEXT NOT NULL, at TEXT NOT NULL)`,
  "CREATE INDEX _idempotency__at ON _idempotency (at)",
];
