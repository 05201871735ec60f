import { type Json, jsonText } from "../../../common/protocol/json.ts";
import { checkpoint, type Work } from "../../storage/database.ts";
import { STEPS } from "../unit-of-work/budget.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";

/** A part as history has it, and the same as JSON text. */
interface Part {
  readonly value: Json;
  readonly text: string;
}

/** Two lists of parts, less those that are the same in both. Null if that leaves none. */
export function* partsThatDiffer(
  unitOfWork: UnitOfWork,
  from: Json,
  to: Json,
): Work<{ from: Part[]; to: Part[] } | null> {
  const [before, after] = [yield* withTexts(unitOfWork, from), yield* withTexts(unitOfWork, to)];
  const change = {
    from: before.parts.filter(({ text }) => !after.texts.has(text)),
    to: after.parts.filter(({ text }) => !before.texts.has(text)),
  };
  return change.from.length + change.to.length > 0 ? change : null;
}

function* withTexts({ budget }: UnitOfWork, values: Json): Work<{ parts: Part[]; texts: Set<string> }> {
  const parts: Part[] = [];
  const texts = new Set<string>();
  for (const value of values as readonly Json[]) {
    const text = jsonText(value);
    parts.push({ value, text });
    texts.add(text);
    if (budget.spend(STEPS.row)) yield* checkpoint();
  }
  return { parts, texts };
}
