import { Button } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { ActionDescription, EntityDescription } from "../../../common/protocol/app.ts";
import type { SingleRecord } from "../../../common/protocol/records.ts";
import { useApp } from "../../data/app.ts";
import { t } from "../../i18n/index.ts";
import { toolText } from "../messages.ts";
import { MAX_SELECTED, type Selection } from "../use-selection.ts";
import { BulkDialog } from "./bulk-dialog.tsx";
import { useSamples } from "./use-bulk.ts";

export function BulkBar({
  entity,
  selection,
  matching,
  onSetField,
}: {
  entity: EntityDescription;
  selection: Selection;
  /** How many records the list has, if all that are loaded are selected and more are to come. */
  matching: number | undefined;
  onSetField(samples: readonly SingleRecord[]): void;
}): ReactNode {
  const { formats } = useApp();
  const rows = [...selection.chosen.values()];
  const { samples, pending } = useSamples(entity, rows);
  const [task, setTask] = useState<ActionDescription | "delete" | null>(null);
  // An action that one sample refuses is still offered, since other selected records may allow it.
  const offers = samples
    .flatMap((sample) => sample._view?.actions ?? [])
    .filter(({ refusal }) => refusal === null || samples.length < rows.length);
  const actions =
    entity.workflow?.actions.filter(({ name }) => offers.some((offer) => offer.name === name)) ?? [];
  const deletable = samples.some((sample) => sample._can.delete);
  const editable = samples.some((sample) => sample._can.update.length > 0);

  return (
    <section className="list-foot row wrap" aria-label={t.bulk.title}>
      <strong className="number" role="status">
        {t.bulk.selected(formats.count(rows.length))}
      </strong>
      {actions.map((action) => (
        <Button key={action.name} variant="default" disabled={pending} onClick={() => setTask(action)}>
          {action.label}
        </Button>
      ))}
      {editable && (
        <Button variant="default" disabled={pending} onClick={() => onSetField(samples)}>
          {toolText().set.title}
        </Button>
      )}
      {deletable && (
        <Button variant="default" c="var(--danger)" onClick={() => setTask("delete")}>
          {t.bulk.delete}
        </Button>
      )}
      {!pending && !deletable && !editable && actions.length === 0 && (
        <span className="muted">{t.bulk.nothing}</span>
      )}
      {matching !== undefined && rows.length < MAX_SELECTED && (
        <span className="muted small">{t.bulk.loadedOnly(formats.count(matching))}</span>
      )}
      {rows.length === MAX_SELECTED && (
        <span className="muted small">{t.bulk.limit(formats.count(MAX_SELECTED))}</span>
      )}
      <Button variant="default" className="push" onClick={selection.clear}>
        {t.bulk.clear}
      </Button>
      {task && (
        <BulkDialog
          entity={entity}
          rows={rows}
          samples={samples}
          task={task}
          onCancel={() => setTask(null)}
          onDone={selection.clear}
        />
      )}
    </section>
  );
}
