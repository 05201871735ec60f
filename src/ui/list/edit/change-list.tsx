import { IconAlertTriangle, IconArrowRight, IconCheck, IconMinus } from "@tabler/icons-react";
import { memo, type ReactNode } from "react";
import type { EntityDescription } from "../../../common/protocol/app.ts";
import { statusOf } from "../../data/api.ts";
import { useApp } from "../../data/app.ts";
import { read } from "../../data/values.ts";
import { typeIn } from "../../values/amounts.ts";
import { titleOf } from "../../values/title.ts";
import { outcomeText } from "../bulk/bulk-dialog.tsx";
import type { Outcome } from "../bulk/run-each.ts";
import { toolText } from "../messages.ts";
import type { PlannedChange } from "./plans.ts";

interface Props {
  readonly entity: EntityDescription;
  readonly changes: readonly PlannedChange[];
  /** By id; null before the writes. */
  readonly outcomes: ReadonlyMap<string, Outcome> | null;
}

const MARKS = {
  failed: [IconAlertTriangle, "red"],
  planned: [IconArrowRight, "accent"],
  done: [IconCheck, "green"],
  same: [IconMinus, "gray"],
} as const;

function statusOfChange(change: PlannedChange, outcomes: Props["outcomes"]): [keyof typeof MARKS, string] {
  const text = toolText().changes;
  if (change.problems.length > 0) return ["failed", change.problems.join(" ")];
  if (change.values.size === 0) return ["same", text.same];
  if (!outcomes) return ["planned", ""];
  const outcome = outcomes.get(change.row.id);
  if (outcome === null) return ["done", outcomeText(outcome)];
  return ["failed", statusOf(outcome?.error) === 412 ? text.stale : outcomeText(outcome)];
}

/** Each record with its old and new values, and what will or did become of it. Those that fail come first. */
export const ChangeList = memo(function ChangeList({ entity, changes, outcomes }: Props): ReactNode {
  const app = useApp();
  const items = changes
    .map((change) => ({ change, status: statusOfChange(change, outcomes) }))
    .sort((a, b) => Number(b.status[0] === "failed") - Number(a.status[0] === "failed"));
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <ul className="plain-list card outcomes change-list" tabIndex={0} aria-label={entity.plural}>
      {items.map(({ change: { row, values }, status: [status, said] }) => {
        const [Mark, tone] = MARKS[status];
        return (
          <li key={row.id} data-status={status}>
            <Mark size={15} color={`var(--${tone})`} aria-hidden />
            <strong>{titleOf(app, entity, row)}</strong>
            <span className="change-status">{said}</span>
            {[...values].map(([{ name, label, type }, value]) => (
              <p key={name} className="small">
                <span className="muted">{label}: </span>
                {app.formats.value(typeIn(type, row, name), read(row, name)) || "—"} →{" "}
                {app.formats.value(typeIn(type, row, name), value) || "—"}
              </p>
            ))}
          </li>
        );
      })}
    </ul>
  );
});
