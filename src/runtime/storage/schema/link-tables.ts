/** Secret addresses: private links and calendar feeds. A `digest` is the SHA-256 of a secret that is not stored. */
export const LINK_TABLES: readonly string[] = [
  // A link without a digest has been revoked or has expired, and stays for history to name its address. One without an
  // address marks a call that was still to be sent at a revocation. `holder` is the user who had the address, if any.
  // `sources` has the ids of the records that its mail was made from, with spaces between.
  `CREATE TABLE _private_link (
    id TEXT PRIMARY KEY, digest TEXT UNIQUE, entity TEXT NOT NULL, record TEXT NOT NULL, role TEXT NOT NULL,
    address TEXT, holder TEXT, call_id TEXT NOT NULL, sources TEXT NOT NULL, expires_at TEXT NOT NULL)`,
  "CREATE INDEX _private_link__record ON _private_link (record)",
  "CREATE INDEX _private_link__address ON _private_link (address)",
  "CREATE INDEX _private_link__expiry ON _private_link (expires_at) WHERE digest IS NOT NULL",

  // `token` is the digest of the API token that asked for the feed, if one did.
  `CREATE TABLE _feed (
    id TEXT PRIMARY KEY, digest TEXT NOT NULL UNIQUE,
    user_id TEXT NOT NULL REFERENCES "user"(id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    screen TEXT NOT NULL, token TEXT, created_at TEXT NOT NULL)`,
  "CREATE INDEX _feed__user ON _feed (user_id)",
];
