import type { Command } from "commander";
import { repeated } from "../arguments.ts";
import { SPEC } from "./options.ts";

export function addTypesCommand(program: Command): void {
  program
    .command("types")
    .description("print TypeScript types for ninefold/client")
    .argument(...SPEC)
    .option("--role <role>", "only what a user with this role can use; repeat it for more", repeated)
    .action(async (spec: string, options: { role?: string[] }) => {
      const { printTypes } = await import("../types.ts");
      process.exitCode = await printTypes(spec, options.role);
    });
}
