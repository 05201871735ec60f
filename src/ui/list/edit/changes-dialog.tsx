import { Button } from "@mantine/core";
import { type ReactNode, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import type { EntityDescription } from "../../../common/protocol/app.ts";
import type { RecordData } from "../../../common/protocol/records.ts";
import type { WriteHeaders } from "../../../common/protocol/routes/route.ts";
import { Dialog } from "../../common/dialog.tsx";
import { messageOf } from "../../common/messages.ts";
import { Callout } from "../../common/notice.tsx";
import { api } from "../../data/api.ts";
import { useApp } from "../../data/app.ts";
import { t } from "../../i18n/index.ts";
import { Unanswered } from "../../write/writer.ts";
import { type Run, useRun } from "../bulk/use-bulk.ts";
import { toolText } from "../messages.ts";
import { ChangeList } from "./change-list.tsx";
import { asStored, bodyOf, type Change } from "./changes.ts";
import type { Plan, Planning } from "./plans.ts";

interface Props {
  readonly entity: EntityDescription;
  readonly title: string;
  plan(planning: Planning): Promise<Plan>;
  onCancel(): void;
  /** With those that were stored, or may have been. */
  onDone(changes: readonly Change[]): void;
}

/** Shows what would become of each record, writes each through the ordinary route, and shows what did. */
export function ChangesDialog({ entity, title, plan: makePlan, onCancel, onDone }: Props): ReactNode {
  const app = useApp();
  const { count } = app.formats;
  const text = toolText().changes;
  const [plan, setPlan] = useState<Plan | null>(null);
  const [progress, setProgress] = useState<string>(t.common.loading);
  const [error, setError] = useState<unknown>(null);
  const begin = useEffectEvent((signal: AbortSignal) => {
    const onProgress = (done: number, all: number): void =>
      setProgress(text.checking(count(done), count(all)));
    makePlan({ app, entity, signal, onProgress }).then(
      (made) => signal.aborted || setPlan(made),
      (failure: unknown) => signal.aborted || setError(failure),
    );
  });
  useEffect(() => {
    const control = new AbortController();
    begin(control.signal);
    return () => control.abort();
  }, []);

  const due = useMemo(
    () => plan?.changes.filter(({ values, problems }) => values.size > 0 && problems.length === 0) ?? [],
    [plan],
  );
  const run = useRun(
    entity,
    due.map(({ row }) => row),
  );
  const stored = useRef(new Map<string, Change>());
  const saveButton = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (due.length > 0) saveButton.current?.focus();
  }, [due]);

  function save(): void {
    const byId = new Map(due.map((change) => [change.row.id, change]));
    run.start(async ({ id }: RecordData, headers: WriteHeaders) => {
      const change = byId.get(id) as Change;
      stored.current.set(id, asStored(change, await api.update(entity.name, id, bodyOf(change), headers)));
    });
  }

  function finish(): void {
    const inDoubt = (id: string): boolean => run.outcomes.get(id)?.error instanceof Unanswered;
    onDone(
      due.flatMap((change) => stored.current.get(change.row.id) ?? (inDoubt(change.row.id) ? change : [])),
    );
  }

  const refused = plan?.changes.filter(({ problems }) => problems.length > 0).length ?? 0;
  const leave = { ready: onCancel, running: run.stop, over: finish }[run.phase];
  const planned = plan && text.planned(count(due.length), count(plan.changes.length), count(refused));
  return (
    <Dialog title={title} onClose={leave}>
      <div className="stack">
        {error ? (
          <Callout>{messageOf(error)}</Callout>
        ) : (
          <p role="status">
            {run.phase === "ready" ? (planned ?? progress) : runText(run, due.length + refused, count)}
          </p>
        )}
        {plan && plan.notes.length > 0 && <Callout tone="amber">{plan.notes.join(" ")}</Callout>}
        {plan && plan.changes.length > 0 && (
          <ChangeList
            entity={entity}
            changes={plan.changes}
            outcomes={run.phase === "over" ? run.outcomes : null}
          />
        )}
        <div className="row dialog-foot">
          {run.phase === "over" && run.retry && (
            <Button variant="default" onClick={run.retry}>
              {t.common.retry}
            </Button>
          )}
          {run.phase === "ready" ? (
            <Button key="cancel" variant="default" className="push" onClick={onCancel}>
              {t.common.cancel}
            </Button>
          ) : (
            <span className="push" />
          )}
          {/* One button throughout, so that it keeps the focus. A key that is held down does not press it again. */}
          <Button
            ref={saveButton}
            variant={run.phase === "running" ? "default" : "filled"}
            disabled={due.length === 0}
            onKeyDown={(event) => event.repeat && event.preventDefault()}
            onClick={run.phase === "ready" ? save : leave}
          >
            {
              { ready: text.save(due.length, count(due.length)), running: t.bulk.stop, over: t.bulk.done }[
                run.phase
              ]
            }
          </Button>
        </div>
      </div>
    </Dialog>
  );
}

export function runText({ phase, outcomes }: Run, all: number, count: (number: number) => string): string {
  const done = [...outcomes.values()].filter((outcome) => outcome === null).length;
  return phase === "over"
    ? t.bulk.summary(count(done), count(all))
    : t.bulk.progress(count(outcomes.size), count(all));
}
