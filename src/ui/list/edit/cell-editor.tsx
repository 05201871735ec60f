import { Button } from "@mantine/core";
import { useViewportSize } from "@mantine/hooks";
import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { EntityDescription } from "../../../common/protocol/app.ts";
import { api, refreshData } from "../../data/api.ts";
import { useApp } from "../../data/app.ts";
import { useRecordToEdit } from "../../data/queries.ts";
import { read } from "../../data/values.ts";
import { uiOf } from "../../field-types/index.ts";
import type { Edit } from "../../form/draft.ts";
import { FieldInput } from "../../form/field-input.tsx";
import { controlsIn, isPlainEnter } from "../../form/keys.ts";
import { LeaveGuard } from "../../form/leave-guard.tsx";
import { ChoiceSource, type FindChoices } from "../../form/picker.tsx";
import { holdKeysDuring } from "../../form/type-ahead.ts";
import { t } from "../../i18n/index.ts";
import { typeIn } from "../../values/amounts.ts";
import { titleOf } from "../../values/title.ts";
import { ChangedMeanwhile } from "../../write/what-changed.tsx";
import { toolText } from "../messages.ts";
import type { Change } from "./changes.ts";
import { singleField } from "./single-field.ts";
import type { CellTask, Exit } from "./tasks.ts";
import { useCellWrite } from "./use-cell-write.ts";

const STAY: Exit = { down: 0, right: 0 };
/** In pixels. */
const MIN_WIDTH = 280;
const MARGIN = 8;

interface Props {
  readonly entity: EntityDescription;
  readonly task: CellTask;
  onStored(change: Change): void;
  onClose(): void;
}

/** The form's input for one field, over its cell. It is no child of the row, which can scroll or be filtered away. */
export function CellEditor({ entity, task, onStored, onClose }: Props): ReactNode {
  const { row, field } = task;
  const app = useApp();
  const text = toolText().cell;
  const box = useRef<HTMLFormElement>(null);
  const write = useCellWrite(entity, task, onStored);
  const [edit, setEdit] = useState<Edit>();
  // A picker sets its value and the same key then saves it, before another render.
  const latest = useRef(edit);
  const saving = useRef(false);
  // Enter or Tab in a list of choices takes one, perhaps after a search, and is then to save it too.
  const exitOnChoice = useRef<Exit>(null);
  const [tried, setTried] = useState(false);
  // Typing does not wait for this. If a save comes first, the server refuses it.
  const record = useRecordToEdit(entity.name, row.id).data;
  const writable = record?._can.update.includes(field.name) ?? true;

  useViewportSize();
  useLayoutEffect(() => placeOver(box.current, task.anchor()));
  // biome-ignore lint/correctness/useExhaustiveDependencies: the input goes when the field turns out to be locked
  useLayoutEffect(() => {
    const [input = box.current?.querySelector("button")] = controlsIn(box.current);
    input?.focus({ preventScroll: true });
    if (input instanceof HTMLInputElement || input instanceof HTMLTextAreaElement) input.select();
  }, [writable]);

  function close(exit: Exit): void {
    flushSync(() => {
      onClose();
      task.onClose(exit);
    });
  }

  function cancel(): void {
    if (saving.current) return;
    // A try that got no answer may have been stored.
    if (write.error) void refreshData();
    close(STAY);
  }

  function save(exit: Exit): void {
    const now = latest.current;
    exitOnChoice.current = null;
    if (saving.current) return;
    if (!now || !writable) return void close(exit);
    setTried(true);
    if (now.parseError) return;
    saving.current = true;
    // What is typed meanwhile is meant for the next cell.
    void holdKeysDuring(
      write.save(now.value).then((saved) => {
        saving.current = false;
        if (saved) close(exit);
        return saved;
      }),
    );
  }

  function beforeInput(event: KeyboardEvent): void {
    const { key, target, currentTarget } = event;
    const isOwn = target instanceof Element && currentTarget.contains(target);
    const chooses = isOwn && target instanceof HTMLInputElement && !uiOf(field.type).isList;
    exitOnChoice.current = chooses ? exitBy(event) : null;
    // Escape only closes the input's list or calendar, if that is open.
    if (key === "Escape" && isOwn && !target.matches("[data-expanded]")) cancel();
  }

  function onKeyDown(event: KeyboardEvent): void {
    const { key, shiftKey, ctrlKey, metaKey, target } = event;
    const exit = exitBy(event);
    const leavesField = target === controlsIn(box.current).at(shiftKey ? 0 : -1) || !writable;
    const leaves =
      key === "Tab" ? leavesField && !event.isDefaultPrevented() : isPlainEnter(event) || ctrlKey || metaKey;
    if (!exit || !leaves) return;
    event.preventDefault();
    save(exit);
  }

  const typed = { ...field, type: typeIn(field.type, write.seen, field.name) };
  const state = singleField(typed, {
    edit,
    writable,
    value: edit && writable ? edit.value : read(write.seen, field.name),
    required: field.required || (record?._view?.required.includes(field.name) ?? false),
    error: writable ? (tried && edit?.parseError) || write.error : text.locked,
    set(next) {
      if (saving.current) return;
      if (next.value !== edit?.value) write.clearError();
      latest.current = next;
      setEdit(next);
      if (exitOnChoice.current && !next.parseError) save(exitOnChoice.current);
    },
  });
  const findChoices: FindChoices = (name, search, signal, after) =>
    api.choices(entity.name, { field: name, search, after, id: row.id }, signal);
  const name = text.name(field.label, titleOf(app, entity, row));

  return (
    <>
      <div
        className="cell-backdrop"
        aria-hidden
        onClick={({ clientX: x, clientY: y, detail }) => detail < 2 && save({ x, y })}
      />
      <form
        ref={box}
        className="cell-editor card"
        role="dialog"
        aria-label={name}
        noValidate
        onKeyDownCapture={beforeInput}
        onPointerDownCapture={() => {
          exitOnChoice.current = null;
        }}
        onKeyDown={onKeyDown}
        onSubmit={(event) => {
          event.preventDefault();
          save(STAY);
        }}
      >
        <ChoiceSource value={findChoices}>
          <FieldInput state={state} />
        </ChoiceSource>
        {write.conflict && <ChangedMeanwhile entity={entity} change={write.conflict} />}
        <div className="row">
          <span className="muted small truncate">{name}</span>
          <Button variant="default" className="push" tabIndex={writable ? -1 : 0} onClick={cancel}>
            {t.common.cancel}
          </Button>
          {writable && (
            <Button type="submit" loading={write.pending}>
              {t.form.save}
            </Button>
          )}
        </div>
      </form>
      <LeaveGuard isUnsaved={() => writable && !!edit && (!!edit.parseError || write.differs(edit.value))} />
    </>
  );
}

function exitBy({ key, shiftKey, nativeEvent }: KeyboardEvent): Exit | null {
  const step = shiftKey ? -1 : 1;
  if (nativeEvent.isComposing) return null;
  return key === "Tab" ? { down: 0, right: step } : key === "Enter" ? { down: step, right: 0 } : null;
}

/** Keeps the box within the window, and where it was if the cell has gone. */
function placeOver(box: HTMLElement | null, cell: Element | null): void {
  if (!box) return;
  const { left, top, width } = (cell ?? box).getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  const within = (start: number, size: number, room: number): string =>
    `${Math.max(Math.min(start, room - size - MARGIN), MARGIN)}px`;
  box.style.width = `${Math.min(Math.max(width, MIN_WIDTH), clientWidth - 2 * MARGIN)}px`;
  box.style.left = within(left, box.offsetWidth, clientWidth);
  box.style.top = within(top, box.offsetHeight, clientHeight);
}
