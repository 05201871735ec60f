import { createRequire } from "node:module";
import { Command, Option } from "commander";
import { LOG_LEVELS } from "../server/logger.ts";
import { addressRanges, notEmpty, origin, port, repeated, seconds } from "./arguments.ts";
import { addAuthoringCommands } from "./commands/authoring.ts";
import { addDataCommands } from "./commands/data.ts";
import { databaseOption, SPEC } from "./commands/options.ts";
import { addTypesCommand } from "./commands/types.ts";
import { UsageError, withoutPasswords } from "./failures.ts";
import type { RunOptions } from "./run.ts";
import type { TokenOptions } from "./token.ts";
import type { UserAddOptions } from "./user-add.ts";

/** What a throwaway app that asks for no password must not be given. */
const NOT_FOR_DEMO = { db: "--db", publicUrl: "--public-url", trustProxy: "--trust-proxy" } as const;

/** Refuses those options as flags, and ignores them as environment variables. */
function forDemo(options: RunOptions, command: Command): RunOptions {
  for (const [key, flag] of Object.entries(NOT_FOR_DEMO)) {
    if (command.getOptionValueSource(key) === "cli") {
      throw new UsageError(
        `--demo runs on a throwaway database, on this machine alone; it cannot take ${flag}.`,
      );
    }
  }
  return { demo: true, host: options.host, port: options.port, logLevel: options.logLevel };
}

/** Each command's module is loaded when it is called, so that none waits for another's libraries. */
export function buildProgram(): Command {
  const { version, description } = createRequire(import.meta.url)("../../package.json") as {
    version: string;
    description: string;
  };
  const program = new Command("ninefold")
    .description(description)
    .version(version)
    .showHelpAfterError("(add --help for usage)")
    .configureOutput({ outputError: (text, write) => write(withoutPasswords(text)) })
    .exitOverride();

  addAuthoringCommands(program);

  program
    .command("check")
    .description("report the specification's mistakes and gaps")
    .argument(...SPEC)
    .option("--json", "print the report as JSON")
    .option("--strict", "fail on a gap or a warning too")
    .action(async (spec: string, options: { json?: boolean; strict?: boolean }) => {
      const { check } = await import("./check.ts");
      process.exitCode = await check(spec, { json: options.json ?? false, strict: options.strict ?? false });
    });

  program
    .command("run")
    .description("serve the app")
    .argument(...SPEC)
    .addOption(databaseOption())
    .option("--port <number>", "the port; 0 picks a free one", port, 3000)
    .option("--host <address>", "the address to listen on", notEmpty, "127.0.0.1")
    .addOption(
      new Option("--public-url <url>", "the address that people use, behind a proxy")
        .env("NINEFOLD_URL")
        .argParser(origin),
    )
    .addOption(
      new Option("--trust-proxy <addresses>", "the proxies whose X-Forwarded-For is believed")
        .env("NINEFOLD_TRUST_PROXY")
        .argParser(addressRanges),
    )
    .addOption(
      new Option("--log-level <level>", "the least that is logged (default: info; warn for a demo)")
        .env("NINEFOLD_LOG_LEVEL")
        .choices(LOG_LEVELS),
    )
    .addOption(
      new Option("--drain-delay <seconds>", "how long to go on serving, but not ready, when told to stop")
        .env("NINEFOLD_DRAIN_DELAY")
        .argParser(seconds),
    )
    .option("--demo", "use sample data and accounts, in a throwaway database")
    .action(async (spec: string, options: RunOptions, command: Command) => {
      const { run } = await import("./run.ts");
      process.exitCode = await run(spec, options.demo ? forDemo(options, command) : options);
    });

  program
    .command("user")
    .description("manage accounts")
    .command("add")
    .description("make an account, and print its id")
    .argument(...SPEC)
    .argument("<email>", "the address that they sign in with")
    .addOption(databaseOption())
    .option("--name <name>", "their name (default: the address up to its @)")
    .option("--role <role>", "a role to give them; repeat it for more", repeated)
    .option("--password-stdin", "read their password from standard input")
    .action(async (spec: string, email: string, options: UserAddOptions) => {
      const { userAdd } = await import("./user-add.ts");
      process.exitCode = await userAdd(spec, email, options);
    });

  program
    .command("token")
    .description("print a new API token that acts as a user")
    .argument(...SPEC)
    .argument("<email>", "the user's address")
    .addOption(databaseOption())
    .option("--name <name>", "what their list of tokens calls it", "Command line")
    .action(async (spec: string, email: string, options: TokenOptions) => {
      const { token } = await import("./token.ts");
      process.exitCode = await token(spec, email, options);
    });

  addDataCommands(program);
  addTypesCommand(program);
  return program;
}
