import { tableOf } from "../../../common/syntax/align-tables.ts";

export const STATUS_HEADER: RegExp = /\b(status|state|stage|phase|estado)$/i;

/** Section 4 for an entity that starts in the first of these states, and may go from any to any other. */
export function statesSection(entity: string, states: readonly string[]): string {
  const actions = states.map((state) => [
    `Mark as ${state}`,
    states.filter((other) => other !== state).join(", "),
    state,
    "Member",
  ]);
  return `### ${entity}\n\n- Starts: ${states[0]}\n\n${tableOf(["Action", "From", "To", "By"], actions)}`;
}
