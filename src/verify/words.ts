import type { StepTrigger } from "./symbolic/triggers.ts";

/** An abbreviation is spelled out, so it is "an SLA" and "a UK order". */
const ABBREVIATION = /^[A-Z]{1,3}(?!\p{L})|^[B-DF-HJ-NP-TV-Z]+\b/u;
const VOWEL_SOUND =
  /^(?:(?!eu|ewe|onc?e\b|uni(?![nm]|dent)|u[bfklrst][aeiou])[aeiou]|hour|hon(?:est|ou?r)|heir|8|1[18]\b)/i;

export function withArticle(label: string): string {
  const isAn = ABBREVIATION.test(label)
    ? /^[AEFHILMNORSX]/.test(label)
    : VOWEL_SOUND.test(label.normalize("NFD"));
  return `${isAn ? "an" : "a"} ${label}`;
}

export function listed(items: readonly string[]): string {
  return items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : items.join("");
}

export function nameOfTrigger(trigger: StepTrigger): string {
  switch (trigger.kind) {
    case "create":
      return `creating ${withArticle(trigger.entity.label)}`;
    case "update":
      return `editing ${withArticle(trigger.entity.label)}`;
    case "delete":
      return `deleting ${withArticle(trigger.entity.label)}`;
    case "action":
    case "timer":
      return `${trigger.action.label} on ${trigger.entity.label} (line ${trigger.row.line})`;
    case "call end":
      return `the ${trigger.succeeded ? "Then" : "Failing"} of ${trigger.call.label}`;
    case "receive":
      return `the webhook ${trigger.receiver.label}`;
    case "mail":
      return `a mail to ${trigger.receiver.label}`;
    case "schedule":
      return `the schedule ${trigger.schedule.label}`;
  }
}
