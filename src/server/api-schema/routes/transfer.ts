import type { TRANSFER_ROUTES } from "../../../common/protocol/routes/transfer.ts";
import type {
  ImportEvent,
  ImportFailure,
  ImportProgress,
  ImportReport,
  ImportSettings,
  ImportSurvey,
} from "../../../common/protocol/transfer.ts";
import { arrayOf, objectOf, STRING } from "../json-schema.ts";
import { BYTES, type EntityFilter, type RouteDocs } from "../route-docs.ts";
import { ERROR_CODE, PROBLEM } from "../shared-schemas.ts";
import * as s from "../typed-schema.ts";
import { perEntity } from "./records.ts";

const SETTINGS = s.object<ImportSettings>({
  columns: s.optional(
    s.described(
      s.record(s.nullable(s.string)),
      "By header: the field to read it into, or null to leave it out.",
    ),
  ),
  match: s.optional(s.described(s.string, "A row updates the record that has its value in this field.")),
  nulls: s.optional(s.described(s.strings, "Texts that stand for an empty cell.")),
  sheet: s.optional(s.described(s.string, "The worksheet, in a workbook that has several.")),
  encoding: s.optional(
    s.described(s.string, "Of a text file without a byte-order mark. UTF-8 unless given."),
  ),
  locale: s.optional(
    s.described(s.string, "How the file writes dates and numbers, if its cells leave that open."),
  ),
  confirm: s.optional(s.described(s.strings, "The codes of the warnings to go past.")),
  dryRun: s.optional(s.described(s.boolean, "True checks every row, and stores nothing.")),
});

const UPLOAD = objectOf({ settings: s.described(SETTINGS, "JSON, sent before the file."), file: BYTES }, [
  "file",
]);

const SURVEY = s.object<ImportSurvey>({
  columns: s.array(
    s.object({
      header: s.string,
      field: s.described(s.nullable(s.string), "The field that the header names, if any."),
      samples: s.strings,
    }),
  ),
  fields: s.array(s.object({ name: s.string, label: s.string, required: s.boolean, matchable: s.boolean })),
  notes: s.strings,
});

const FAILURE = s.named(
  "ImportFailure",
  s.object<ImportFailure>({
    row: s.described(s.nullable(s.integer), "As a spreadsheet numbers it; null for a whole file or column."),
    column: s.described(s.nullable(s.string), "The header; null for a whole row."),
    field: s.nullable(s.string),
    code: ERROR_CODE,
    detail: s.string,
  }),
);

const REPORT_OBJECT = s.object<ImportReport>({
  stored: s.described(
    s.boolean,
    "False after a dry run, if any row failed, and while a warning is unconfirmed.",
  ),
  rows: s.integer,
  created: s.integer,
  updated: s.integer,
  unchanged: s.integer,
  notes: s.strings,
  failureCount: s.integer,
  failures: s.described(s.array(FAILURE), "The first 1,000."),
  warningCount: s.integer,
  warnings: s.described(s.array(FAILURE), "The first 1,000, confirmed or not."),
  unconfirmed: s.described(s.strings, "The codes among all of the warnings that are not confirmed."),
  preview: s.described(
    s.array(
      s.object({
        row: s.integer,
        outcome: s.literal("created", "updated", "unchanged"),
        record: s.unchecked({ type: "object" }),
        before: s.described(s.unchecked({ type: "object" }), "The former values of the fields that change."),
        typed: s.described(s.record(s.string), "The cells that are stored otherwise than typed, by field."),
      }),
    ),
    "The first 20 rows that have no failure.",
  ),
  calls: s.described(
    s.array(s.object({ label: s.string, count: s.nullable(s.integer), exact: s.boolean })),
    "The calls that the rows set off. A count that depends on what you may not read is an upper bound, or null.",
  ),
});

const REPORT = s.named("ImportReport", REPORT_OBJECT);

const FAILED_REPORT = objectOf({
  status: s.integer,
  code: ERROR_CODE,
  detail: s.string,
  errors: s.array(FAILURE),
  ...REPORT_OBJECT.properties,
});

const EVENT: s.SchemaOf<ImportEvent> = s.union(
  s.described(
    s.object<{ progress: ImportProgress }>({
      progress: s.object({
        stage: s.literal("reading", "storing"),
        done: s.integer,
        total: s.nullable(s.integer),
      }),
    }),
    "Each line but the last.",
  ),
  s.described(s.object<Extract<ImportEvent, { report: object }>>({ report: REPORT }), "The last line."),
  s.described(
    s.object<Extract<ImportEvent, { problem: object }>>({ problem: PROBLEM }),
    "The last line, if the file could not be imported.",
  ),
);

const isImportable: EntityFilter = ({ can }) => can.import;

export const TRANSFER_DOCS: RouteDocs<typeof TRANSFER_ROUTES> = {
  exportList: perEntity(
    "export",
    ({ entity, reads, schema }) =>
      reads && {
        summary: `Export ${entity.plural}`,
        description: "The whole list, as a file.",
        responses: {
          200: {
            description: "The file.",
            content: {
              "text/csv": { schema: STRING },
              "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": { schema: BYTES },
              "application/json": { schema: arrayOf(schema("Row")) },
            },
          },
        },
      },
  ),

  importColumns: {
    summary: "Read a file's columns",
    description: "The headers of a file, with samples and the fields that they match. It stores nothing.",
    entities: isImportable,
    body: UPLOAD,
    reply: SURVEY,
  },

  importFile: {
    summary: "Import a file",
    description: "Stores all the rows of a CSV, TSV, xlsx or JSON file, or none of them.",
    entities: isImportable,
    body: UPLOAD,
    reply: REPORT,
    responses: {
      200: {
        description: "The report. With Accept: application/x-ndjson, lines of progress come before it.",
        content: { "application/json": { schema: REPORT }, "application/x-ndjson": { schema: EVENT } },
      },
      409: {
        description:
          "Nothing was stored, since a warning is not confirmed. The problem also holds the report.",
        content: { "application/problem+json": { schema: { anyOf: [FAILED_REPORT, PROBLEM] } } },
      },
      422: {
        description: "Nothing was stored. If rows failed, the problem also holds the report.",
        content: { "application/problem+json": { schema: { anyOf: [FAILED_REPORT, PROBLEM] } } },
      },
    },
  },
};
