import type { Writer } from "./symbolic/writers.ts";

export function withArticle(label: string): string {
  return `${/^(?!uni|us[eu]|eu)[aeiou]/i.test(label) ? "an" : "a"} ${label}`;
}

export function listed(items: readonly string[]): string {
  return items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : items.join("");
}

export function nameOfWriter(writer: Writer): string {
  switch (writer.kind) {
    case "create":
      return `creating ${withArticle(writer.entity.label)}`;
    case "update":
      return `editing ${withArticle(writer.entity.label)}`;
    case "delete":
      return `deleting ${withArticle(writer.entity.label)}`;
    case "action":
    case "timer":
      return `${writer.action.label} on ${writer.entity.label} (line ${writer.row.line})`;
    case "then":
    case "failing":
      return `the ${writer.kind === "then" ? "Then" : "Failing"} of ${writer.call.label}`;
    case "receive":
      return `the webhook ${writer.receiver.label}`;
  }
}
