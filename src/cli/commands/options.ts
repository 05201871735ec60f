import { Option } from "commander";
import { effort, notEmpty, processCount } from "../arguments.ts";

export const SPEC = ["<spec>", "the specification, a Markdown file"] as const;

export function databaseOption(): Option {
  return new Option(
    "--db <location>",
    "a SQLite file or a postgres:// URL (default: <spec name>.db beside the specification)",
  )
    .env("NINEFOLD_DB")
    .argParser(notEmpty);
}

export function encodingOption(
  help = "a text file's encoding, such as windows-1252 (default: UTF-8)",
): Option {
  return new Option("--encoding <name>", help).argParser(notEmpty);
}

export interface SolverOptions {
  readonly effort?: number;
  readonly jobs?: number;
}

export function effortOption(): Option {
  return new Option(
    "--effort <multiple>",
    "how many times its usual steps the solver may take (default: 1)",
  ).argParser(effort);
}

export function jobsOption(): Option {
  return new Option(
    "--jobs <number>",
    "the most solver processes at once (default: one for each core)",
  ).argParser(processCount);
}
