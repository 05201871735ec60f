/** Documents whose PDF is still to be made, and the files that mails carry. */
export const DOCUMENT_TABLES: readonly string[] = [
  // `content` is the filled-in template, as JSON. The file is empty until the PDF replaces this row.
  "CREATE TABLE _document (id TEXT PRIMARY KEY REFERENCES _file (id) ON DELETE CASCADE, content TEXT NOT NULL)",

  // No foreign key to the call: a row outlives it until the sweep has released the file.
  `CREATE TABLE _call_file (
    call_id TEXT NOT NULL, ordinal INTEGER NOT NULL, file TEXT NOT NULL REFERENCES _file (id), PRIMARY KEY (call_id, ordinal))`,
  "CREATE INDEX _call_file__file ON _call_file (file)",
];
