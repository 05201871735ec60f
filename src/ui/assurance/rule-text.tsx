import { type Context, createContext, type ReactNode, use } from "react";
import type { Assurance } from "../../common/protocol/assurance.ts";

export const Constants: Context<Assurance["constants"]> = createContext<Assurance["constants"]>([]);

/** The words of a rule, outside its quoted texts. */
function namesIn(rule: string): string[] {
  return rule.replace(/"(?:\\.|[^"\\])*"/g, "").match(/[\p{L}\p{N}_]+/gu) ?? [];
}

/** A rule as written, and under it the value of each constant that it depends on. */
export function RuleText({ rule }: { rule: string }): ReactNode {
  const constants = use(Constants);
  const names = new Set(namesIn(rule));
  const used: string[] = [];
  for (const name of names) {
    const value = constants.find((each) => each.name === name)?.value;
    if (value === undefined) continue;
    used.push(`${name} = ${value}`);
    for (const inner of namesIn(value)) names.add(inner);
  }
  return (
    <>
      <code>{rule}</code>
      {used.length > 0 && <div className="muted small">{used.join("; ")}</div>}
    </>
  );
}
