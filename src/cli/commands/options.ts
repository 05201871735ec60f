import { Option } from "commander";
import { notEmpty } from "../arguments.ts";

export const SPEC = ["<spec>", "the specification, a Markdown file"] as const;

export function databaseOption(): Option {
  return new Option(
    "--db <location>",
    "a SQLite file or a postgres:// URL (default: <spec name>.db beside the specification)",
  )
    .env("NINEFOLD_DB")
    .argParser(notEmpty);
}
