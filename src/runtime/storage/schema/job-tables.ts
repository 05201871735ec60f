/** Timers and queued calls. A job is due when its `due_at` has come; with none, nothing is scheduled. */
export const JOB_TABLES: readonly string[] = [
  // `stage` is what is left to do: `send`, or the effects of `then` or `failing`. `not_to` has the digests of
  // addresses that get no mail from it, with spaces between.
  `CREATE TABLE _call (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, entity TEXT, record TEXT, queued_at TEXT NOT NULL,
    status TEXT NOT NULL, stage TEXT NOT NULL, due_at TEXT, tries INTEGER NOT NULL, content TEXT, response TEXT,
    not_to TEXT)`,
  "CREATE INDEX _call__due ON _call (name, due_at, id) WHERE due_at IS NOT NULL",
  "CREATE INDEX _call__status ON _call (status, id)",
  "CREATE INDEX _call__record ON _call (record, id)",

  // `moment` is what After gives; `fired` lists the dates that it has fired for, as JSON. A wait counts from `since`,
  // and a repeat goes back to the day and time of `anchor`. `chain` counts the timers that made one another due before it.
  // `not_to` is as a call's.
  `CREATE TABLE _timer (
    id TEXT PRIMARY KEY, entity TEXT NOT NULL, record TEXT NOT NULL, action TEXT NOT NULL, ordinal INTEGER NOT NULL,
    status TEXT NOT NULL, since TEXT NOT NULL, moment TEXT, due_at TEXT, tries INTEGER NOT NULL, fired TEXT NOT NULL,
    anchor TEXT, chain INTEGER NOT NULL DEFAULT 0, not_to TEXT,
    UNIQUE (record, action, ordinal))`,
  "CREATE INDEX _timer__due ON _timer (due_at, record) WHERE due_at IS NOT NULL",

  // A schedule's next run: `moment` is its due time, and `id` is new for each. `timing` is the Every and time zone, and
  // `queued` the due times after it that an edit of those has already settled, both as JSON.
  `CREATE TABLE _schedule (
    name TEXT PRIMARY KEY, id TEXT NOT NULL, timing TEXT NOT NULL, since TEXT NOT NULL, last_run TEXT, moment TEXT NOT NULL,
    queued TEXT NOT NULL, status TEXT NOT NULL, due_at TEXT NOT NULL, tries INTEGER NOT NULL)`,

  `CREATE TABLE _try (
    id TEXT PRIMARY KEY, job TEXT NOT NULL, at TEXT NOT NULL, succeeded INTEGER NOT NULL, outcome TEXT NOT NULL)`,
  "CREATE INDEX _try__job ON _try (job, id)",

  `CREATE TABLE _outbox (
    id TEXT PRIMARY KEY, at TEXT NOT NULL, recipient TEXT NOT NULL, reply_to TEXT, subject TEXT NOT NULL, body TEXT NOT NULL,
    call_id TEXT)`,
  "CREATE INDEX _outbox__at ON _outbox (at)",
  "CREATE INDEX _outbox__call ON _outbox (call_id)",

  `CREATE TABLE _received (
    name TEXT NOT NULL, key_hash TEXT NOT NULL, at TEXT NOT NULL, expires_at TEXT, PRIMARY KEY (name, key_hash))`,
  "CREATE INDEX _received__expiry ON _received (expires_at) WHERE expires_at IS NOT NULL",

  "CREATE TABLE _refresh_token (id TEXT PRIMARY KEY, encrypted TEXT NOT NULL)",
];
