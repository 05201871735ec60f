import { type ReactNode, useCallback, useState } from "react";
import type { EntityDescription } from "../../../common/protocol/app.ts";
import { CellEditor } from "./cell-editor.tsx";
import type { Change } from "./changes.ts";
import { ChangesDialog } from "./changes-dialog.tsx";
import { planPaste } from "./plans.ts";
import { SetFieldDialog } from "./set-field-dialog.tsx";
import type { EditTask } from "./tasks.ts";
import { UndoBar } from "./undo-bar.tsx";
import "./edit.css";

interface Props {
  readonly entity: EntityDescription;
  readonly task: EditTask | null;
  onTask(task: null): void;
}

/** Carries out a list's edit, and remembers the last one to undo. */
export function ListEditor({ entity, task, onTask }: Props): ReactNode {
  const [last, setLast] = useState<{ number: number; changes: readonly Change[] }>({
    number: 0,
    changes: [],
  });
  const forget = useCallback(() => setLast((now) => ({ ...now, changes: [] })), []);
  const close = (): void => onTask(null);

  function remember(changes: readonly Change[]): void {
    if (changes.length > 0) setLast(({ number }) => ({ number: number + 1, changes }));
  }

  function finish(changes: readonly Change[]): void {
    remember(changes);
    close();
    if (task?.kind === "set") task.onDone();
  }

  function editor(open: EditTask): ReactNode {
    switch (open.kind) {
      case "cell":
        return (
          <CellEditor entity={entity} task={open} onStored={(change) => remember([change])} onClose={close} />
        );
      case "paste":
        return (
          <ChangesDialog
            entity={entity}
            title={open.title}
            plan={(planning) => planPaste(planning, open)}
            onCancel={close}
            onDone={finish}
          />
        );
      case "set":
        return <SetFieldDialog entity={entity} task={open} onCancel={close} onDone={finish} />;
    }
  }

  return (
    <>
      {last.changes.length > 0 && (
        <UndoBar key={last.number} entity={entity} changes={last.changes} onEnd={forget} />
      )}
      {task && editor(task)}
    </>
  );
}
