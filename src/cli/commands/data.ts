import { type Command, Option } from "commander";
import { EXPORT_FORMATS } from "../../common/protocol/transfer.ts";
import { notEmpty, repeated } from "../arguments.ts";
import type { ExportOptions } from "../export.ts";
import type { ImportOptions } from "../import.ts";
import type { MigrateOptions } from "../migrate.ts";
import { databaseOption, encodingOption, SPEC } from "./options.ts";

const ENTITY = ["<entity>", "the entity, by its name or label"] as const;
const AS_USER = ["--as <email>", "act under this user's grants (default: under none)"] as const;

/** The commands that change the database's shape, or move its data in and out. */
export function addDataCommands(program: Command): void {
  program
    .command("migrate")
    .description("bring the database to this release and to the specification")
    .argument(...SPEC)
    .addOption(databaseOption())
    .option("--dry-run", "say what would change, and change nothing")
    .option(
      "--drop <name>",
      "let an entity, entity.field, entity.action, call.name or schedule.name go with its data; repeat it for more",
      repeated,
    )
    .option("--recompute", "let formulas change in records past their starting state, and frozen values thaw")
    .option("--relabel-currency", "read the stored amounts as the new Currency, without converting them")
    .action(async (spec: string, options: MigrateOptions) => {
      const { migrate } = await import("../migrate.ts");
      process.exitCode = await migrate(spec, options);
    });

  program
    .command("import")
    .description("store the rows of a CSV, TSV, xlsx, ods or JSON file: all of them, or none")
    .argument(...SPEC)
    .argument(...ENTITY)
    .argument("<file>", "the file")
    .addOption(databaseOption())
    .option(...AS_USER)
    .option("--match <field>", "update the record that has the row's value in this field", notEmpty)
    .option("--null <text>", "a text that stands for an empty cell; repeat it for more", repeated)
    .option("--column <header=field>", "read a column into a field of another name; repeatable", repeated)
    .option("--skip <header>", "leave a column out; repeatable", repeated)
    .option("--sheet <name>", "the worksheet, in a workbook that has several", notEmpty)
    .addOption(encodingOption())
    .option("--locale <tag>", "how the file writes dates and numbers, such as de-DE", notEmpty)
    .addOption(
      new Option(
        "--as-is",
        "move in from another system: keep states and numbers, set off nothing",
      ).conflicts("as"),
    )
    .option("--fired-until <time>", "with --as-is, up to when timers have fired: a date-time, now or never")
    .option("--confirm", "store the rows in spite of their warnings")
    .option("--dry-run", "check every row, and store nothing")
    .action(async (spec: string, entity: string, file: string, options: ImportOptions) => {
      const { importFile } = await import("../import.ts");
      process.exitCode = await importFile(spec, entity, file, options);
    });

  program
    .command("export")
    .description("write an entity's records to standard output")
    .argument(...SPEC)
    .argument(...ENTITY)
    .addOption(databaseOption())
    .addOption(new Option("--format <format>", "the format").choices(EXPORT_FORMATS).default("csv"))
    .option(...AS_USER)
    .option("--where <rule>", "only the records for which this holds")
    .option("--sort <fields>", "the order, as in -total,purpose")
    .action(async (spec: string, entity: string, options: ExportOptions) => {
      const { exportEntity } = await import("../export.ts");
      process.exitCode = await exportEntity(spec, entity, options);
    });

  program
    .command("backup")
    .description("write everything in the database to one file")
    .argument(...SPEC)
    .argument("<file>", "the backup to make")
    .addOption(databaseOption())
    .action(async (spec: string, file: string, options: { db?: string }) => {
      const { backup } = await import("../backup.ts");
      process.exitCode = await backup(spec, file, options);
    });

  program
    .command("restore")
    .description("fill an empty database from a backup")
    .argument(...SPEC)
    .argument("<file>", "the backup")
    .addOption(databaseOption())
    .option("--recompute", "if the backup's specification does not compile, let this one's formulas apply")
    .action(async (spec: string, file: string, options: { db?: string; recompute?: boolean }) => {
      const { restore } = await import("../restore.ts");
      process.exitCode = await restore(spec, file, options);
    });
}
