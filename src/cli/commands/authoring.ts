import type { Command } from "commander";
import { notEmpty, port, repeated } from "../arguments.ts";
import type { CheckOptions } from "../check.ts";
import type { DiffOptions } from "../diff.ts";
import type { FmtOptions } from "../fmt.ts";
import type { InitOptions } from "../init.ts";
import { effortOption, encodingOption, jobsOption, SPEC } from "./options.ts";

/** The commands that help to write a specification. */
export function addAuthoringCommands(program: Command): void {
  program
    .command("init")
    .description("write a new specification: blank, from an example, or from a spreadsheet")
    .argument(...SPEC)
    .option("--from <example or file>", "an example's name, or a CSV, xlsx or ods file", notEmpty)
    .option("--sheet <name>", "the worksheet, in a workbook that has several", notEmpty)
    .option("--locale <tag>", "how the file writes dates and numbers, such as de-DE", notEmpty)
    .option("--null <text>", "a text that stands for an empty cell; repeat it for more", repeated)
    .addOption(encodingOption())
    .option("--states <header>", "make this column's values the states of a workflow", notEmpty)
    .action(async (spec: string, options: InitOptions) => {
      const { init } = await import("../init.ts");
      process.exitCode = await init(spec, options);
    });

  program
    .command("studio")
    .description("edit the specification beside the running app, on throwaway data")
    .argument(...SPEC)
    .option("--port <number>", "the port; 0 picks a free one", port, 3001)
    .action(async (spec: string, options: { port: number }) => {
      const { studio } = await import("../studio.ts");
      process.exitCode = await studio(spec, options);
    });

  program
    .command("fmt")
    .description("align the specification's tables")
    .argument(...SPEC)
    .option("--check", "change nothing, and fail if any table is not aligned")
    .addOption(encodingOption("convert the file to UTF-8 from this, such as windows-1252").conflicts("check"))
    .action(async (spec: string, options: FmtOptions) => {
      const { fmt } = await import("../fmt.ts");
      process.exitCode = fmt(spec, options);
    });

  program
    .command("check")
    .description("report the specification's mistakes and gaps, and decide its promises")
    .argument(...SPEC)
    .option("--json", "print the report as JSON")
    .option("--strict", "fail on a gap, a warning or an undecided promise too")
    .option("--no-proofs", "run no solver: report only what the compiler finds")
    .addOption(effortOption())
    .addOption(jobsOption())
    .action(async (spec: string, options: CheckOptions) => {
      const { check } = await import("../check.ts");
      process.exitCode = await check(spec, options);
    });

  program
    .command("diff")
    .description("say who gains and who loses which permission between two versions of a specification")
    .argument("<old>", "the specification as it was")
    .argument("<new>", "the specification as it is")
    .option("--json", "print the report as JSON")
    .addOption(effortOption())
    .addOption(jobsOption())
    .action(async (before: string, after: string, options: DiffOptions) => {
      const { diff } = await import("../diff.ts");
      process.exitCode = await diff(before, after, options);
    });
}
