import { Button } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { IconArrowBackUp } from "@tabler/icons-react";
import { type ReactNode, useEffect, useMemo } from "react";
import type { EntityDescription } from "../../../common/protocol/app.ts";
import { Dialog } from "../../common/dialog.tsx";
import { announce } from "../../common/messages.ts";
import { api } from "../../data/api.ts";
import { useApp } from "../../data/app.ts";
import { read } from "../../data/values.ts";
import { t } from "../../i18n/index.ts";
import { titleOf } from "../../values/title.ts";
import { useRun } from "../bulk/use-bulk.ts";
import { toolText } from "../messages.ts";
import { ChangeList } from "./change-list.tsx";
import { bodyOf, type Change, reversalOf } from "./changes.ts";
import { runText } from "./changes-dialog.tsx";

interface Props {
  readonly entity: EntityDescription;
  readonly changes: readonly Change[];
  onEnd(): void;
}

/** Names the last edit, and takes it back by ordinary writes. */
export function UndoBar({ entity, changes, onEnd }: Props): ReactNode {
  const app = useApp();
  const { count } = app.formats;
  const text = toolText().undo;
  const run = useRun(
    entity,
    changes.map(({ row }) => row),
  );

  function undo(): void {
    const byId = new Map(changes.map((change) => [change.row.id, change]));
    run.start(async ({ id }, headers) => {
      // Other fields may have changed since. What counts is the version in which these values are seen.
      const reversal = reversalOf(byId.get(id) as Change, await api.get(entity.name, id));
      if (!reversal) throw new Error(toolText().changes.stale);
      if (reversal.values.size > 0)
        await api.update(entity.name, id, bodyOf(reversal), { ...headers, ifMatch: reversal.row.version });
    });
  }

  useWindowEvent("keydown", (event) => {
    const { key, ctrlKey, metaKey, shiftKey, target } = event;
    const isTyping =
      target instanceof Element && target.closest("input:not([type=checkbox]), textarea, [role=dialog]");
    if (key.toLowerCase() !== "z" || !(ctrlKey || metaKey) || shiftKey || isTyping || run.phase !== "ready")
      return;
    event.preventDefault();
    undo();
  });

  const over = run.phase === "over";
  const whole = over && changes.every(({ row }) => run.outcomes.get(row.id) === null);
  useEffect(() => {
    if (!whole) return;
    announce(text.done);
    onEnd();
  }, [whole, text, onEnd]);

  const reversed = useMemo(
    () =>
      changes.map(({ row, values }) => ({
        row: { ...row, ...Object.fromEntries([...values].map(([{ name }, value]) => [name, value])) },
        values: new Map([...values.keys()].map((field) => [field, read(row, field.name)])),
        problems: [],
      })),
    [changes],
  );
  const [first] = changes;
  const labels = new Set(changes.flatMap(({ values }) => [...values.keys()].map(({ label }) => label)));
  const what =
    first && changes.length === 1
      ? titleOf(app, entity, first.row)
      : t.list.count(changes.length, count(changes.length));
  return (
    <div className="list-foot row">
      <span className="truncate" role="status">
        {run.phase === "ready"
          ? text.saved([...labels].join(", "), what)
          : runText(run, changes.length, count)}
      </span>
      <Button
        variant="default"
        className="push"
        flex="none"
        aria-keyshortcuts="Control+Z Meta+Z"
        leftSection={<IconArrowBackUp size={15} />}
        disabled={run.phase === "running"}
        onClick={undo}
      >
        {text.label}
      </Button>
      {/* A long undo holds the page, since another edit would take its place half way. */}
      {(over ? !whole : run.phase === "running" && changes.length > 1) && (
        <Dialog title={text.label} onClose={over ? onEnd : run.stop}>
          <div className="stack">
            <p role="status">{runText(run, changes.length, count)}</p>
            <ChangeList entity={entity} changes={reversed} outcomes={over ? run.outcomes : null} />
            <div className="row dialog-foot">
              {over && run.retry && (
                <Button variant="default" onClick={run.retry}>
                  {t.common.retry}
                </Button>
              )}
              <Button className="push" data-autofocus onClick={over ? onEnd : run.stop}>
                {over ? t.bulk.done : t.bulk.stop}
              </Button>
            </div>
          </div>
        </Dialog>
      )}
    </div>
  );
}
