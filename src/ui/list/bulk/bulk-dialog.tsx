import { Button } from "@mantine/core";
import { IconCheck, IconMinus, IconX } from "@tabler/icons-react";
import { type ReactNode, useRef } from "react";
import type { ActionDescription, EntityDescription } from "../../../common/protocol/app.ts";
import type { JsonObject } from "../../../common/protocol/json.ts";
import type { ActionOffer, RecordData, SingleRecord } from "../../../common/protocol/records.ts";
import { ConfirmDialog } from "../../common/confirm-dialog.tsx";
import { Dialog } from "../../common/dialog.tsx";
import { failuresOf } from "../../common/messages.ts";
import { api, statusOf } from "../../data/api.ts";
import { useApp } from "../../data/app.ts";
import { t } from "../../i18n/index.ts";
import { AskDialog } from "../../record/ask-dialog.tsx";
import type { ActionRequest } from "../../record/use-action.ts";
import { titleOf } from "../../values/title.ts";
import { useWrite } from "../../write/use-write.ts";
import { type Outcome, outcomeOf } from "./run-each.ts";
import { type Run, type Send, useRun } from "./use-bulk.ts";
import "./bulk.css";

interface Props {
  readonly entity: EntityDescription;
  readonly rows: readonly RecordData[];
  readonly samples: readonly SingleRecord[];
  readonly task: ActionDescription | "delete";
  onCancel(): void;
  onDone(): void;
}

/** Asks once, writes each record through the ordinary route, and shows what became of each. */
export function BulkDialog({ entity, rows, samples, task, onCancel, onDone }: Props): ReactNode {
  const { formats } = useApp();
  const run = useRun(entity, rows);
  const begun = useRef(false);
  const label = task === "delete" ? t.bulk.delete : task.label;
  const title = t.bulk.heading(label, rows.length, formats.count(rows.length));
  const offered = samples
    .flatMap((sample) => (sample._view?.actions ?? []).map((offer) => ({ sample, offer })))
    .filter(({ offer }) => task !== "delete" && offer.name === task.name)
    .toSorted((a, b) => Number(a.offer.refusal !== null) - Number(b.offer.refusal !== null));
  const asks = [
    ...new Map(offered.flatMap(({ offer }) => offer.asks.map((ask) => [ask.field, ask] as const))).values(),
  ];
  const lead = offered.find(({ offer }) => offer.asks.length > 0);

  /** The same action can ask for different fields in different states. */
  function offerFor(row: RecordData): ActionOffer | undefined {
    return (
      offered.find(({ sample }) => sample.id === row.id) ??
      offered.find(({ sample }) => sample.state === row.state)
    )?.offer;
  }

  function sender(answers: JsonObject): Send {
    return (row, options) => {
      if (task === "delete") return api.delete(entity.name, row.id, options);
      const input = Object.entries(answers).filter(([name]) =>
        offerFor(row)?.asks.some(({ field }) => field === name),
      );
      return api.act(entity.name, row.id, task.name, Object.fromEntries(input), options);
    };
  }

  // One record goes first, so that a wrong answer is corrected in the form and does not fail them all.
  const answering = useWrite({
    keyless: true,
    send: async ({ input }: ActionRequest): Promise<void> => {
      const first = rows.find(({ id }) => id === lead?.sample.id);
      if (!first) return;
      const outcome = await outcomeOf(run.writeOne(sender(input), first));
      if (outcome && failuresOf(outcome.error).some(({ field }) => asks.some((ask) => ask.field === field)))
        throw outcome.error;
      begun.current = true;
      run.start(sender(input), new Map([[first.id, outcome]]));
    },
  });

  if (run.phase !== "ready")
    return <Results title={title} entity={entity} rows={rows} run={run} onDone={onDone} />;
  if (lead) {
    // The dialog gets none of the first record's values, since they would be offered for all the records.
    const { id, version, created_at, created_by, updated_at, _can } = lead.sample;
    return (
      <AskDialog
        entity={entity}
        record={{ id, version, created_at, created_by, updated_at, _can }}
        offer={{ ...lead.offer, asks }}
        action={answering}
        several
        onClose={() => begun.current || onCancel()}
      />
    );
  }
  return (
    <ConfirmDialog
      title={title}
      label={label}
      destroys={task === "delete"}
      onConfirm={() => run.start(sender({}))}
      onClose={onCancel}
    >
      <p className="muted">{t.bulk.each}</p>
      {task === "delete" && <p>{t.deleted.kept}</p>}
    </ConfirmDialog>
  );
}

export function outcomeText(outcome: Outcome | undefined): string {
  if (!outcome) return outcome === null ? t.bulk.done : t.bulk.untried;
  if (statusOf(outcome.error) === 412) return t.bulk.stale;
  if (statusOf(outcome.error) === 0) return t.bulk.unknown;
  return failuresOf(outcome.error)
    .map(({ detail }) => detail)
    .join(" ");
}

function Results(props: Pick<Props, "entity" | "rows" | "onDone"> & { title: string; run: Run }): ReactNode {
  const { entity, rows, run } = props;
  const { outcomes } = run;
  const app = useApp();
  const { count } = app.formats;
  const over = run.phase === "over";
  const leave = over ? props.onDone : run.stop;
  const done = rows.filter(({ id }) => outcomes.get(id) === null);
  const failedFirst = over ? [...rows.filter(({ id }) => outcomes.get(id) !== null), ...done] : rows;
  return (
    <Dialog title={props.title} onClose={leave}>
      <div className="stack">
        <p role="status">
          {over
            ? t.bulk.summary(count(done.length), count(rows.length))
            : t.bulk.progress(count(outcomes.size), count(rows.length))}
        </p>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
        <ul className="plain-list card outcomes" tabIndex={0} aria-label={t.bulk.title}>
          {failedFirst.map((row) => {
            const outcome = outcomes.get(row.id);
            const [Mark, tone] = outcome
              ? [IconX, "red"]
              : outcome === null
                ? [IconCheck, "green"]
                : [IconMinus, "gray"];
            return (
              <li key={row.id}>
                <Mark size={15} color={`var(--${tone})`} aria-hidden />
                <strong>{titleOf(app, entity, row)}</strong>
                <span className="muted">{outcomeText(outcome)}</span>
              </li>
            );
          })}
        </ul>
        <div className="row dialog-foot">
          {over && run.retry && (
            <Button variant="default" onClick={run.retry}>
              {t.common.retry}
            </Button>
          )}
          <Button className="push" variant={over ? "filled" : "default"} data-autofocus onClick={leave}>
            {over ? t.bulk.done : t.bulk.stop}
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
