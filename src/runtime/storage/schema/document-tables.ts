/** Documents whose PDF is still to be made, their images, and the files that mails carry. */
export const DOCUMENT_TABLES: readonly string[] = [
  // `content` is the filled-in template, as JSON. The file is empty until the PDF replaces this row.
  // `failure` says why the last try made none.
  "CREATE TABLE _document (id TEXT PRIMARY KEY REFERENCES _file (id) ON DELETE CASCADE, content TEXT NOT NULL, failure TEXT)",

  // The specification's images, and earlier ones for as long as a document waits that has them.
  `CREATE TABLE _image (
    path TEXT NOT NULL, digest TEXT NOT NULL, is_current INTEGER NOT NULL, bytes BLOB NOT NULL, PRIMARY KEY (path, digest))`,
  "CREATE INDEX _file__moving ON _file (id) WHERE store = 'moving'",

  // No foreign key to the call: a row outlives it until the sweep has released the file.
  `CREATE TABLE _call_file (
    call_id TEXT NOT NULL, ordinal INTEGER NOT NULL, file TEXT NOT NULL REFERENCES _file (id), PRIMARY KEY (call_id, ordinal))`,
  "CREATE INDEX _call_file__file ON _call_file (file)",
];
