import type { Completion } from "@codemirror/autocomplete";
import type { EntityOutline, RunningState } from "../../../common/protocol/studio.ts";
import { ruleWords } from "./vocabulary.ts";

/** What may follow `typed`, which is the text since the `{` in a document or a mail. `begun` is the part that it replaces. */
export function templateWords(
  running: RunningState,
  entity: EntityOutline | undefined,
  typed: string,
): { begun: string; options: Completion[] } {
  const [, list, columns] = /^table of (\S+):(.*)$/.exec(typed) ?? [];
  if (columns !== undefined) {
    const type = entity?.fields.find(({ name }) => name === list)?.type;
    const items = running.entities.find(({ name }) => type && "entity" in type && name === type.entity);
    const begun = columns.split(",").at(-1)?.trimStart() ?? "";
    return { begun, options: items?.fields.map(({ label }) => ({ label })) ?? [] };
  }
  const path = /[\p{L}\p{N}_.]*$/u.exec(typed)?.[0].split(".") ?? [];
  const begun = path.pop() ?? "";
  const lists = entity?.fields.filter(({ type }) => ["parts", "referrers", "many"].includes(type.kind)) ?? [];
  const tables =
    begun === typed ? lists.map(({ name }) => ({ label: `table of ${name}: `, detail: "table" })) : [];
  const link = begun === typed ? [{ label: "private link", detail: "in a mail with Link as" }] : [];
  return { begun, options: [...ruleWords(running, entity, path), ...tables, ...link] };
}
