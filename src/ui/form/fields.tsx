import { Button, Input } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { type KeyboardEvent, type ReactNode, useRef } from "react";
import { flushSync } from "react-dom";
import { uiOf } from "../field-types/index.ts";
import { t } from "../i18n/index.ts";
import { toolText } from "../list/messages.ts";
import { FieldInput } from "./field-input.tsx";
import type { FormField, FormParts, FormRow } from "./form-tree.ts";
import { controlsIn, isPlainEnter } from "./keys.ts";
import { PartTools } from "./part-tools.tsx";
import { useLinePaste } from "./paste/use-line-paste.ts";

/** Parts with more fields than this get a card each, not a line. */
const MAX_LINE_FIELDS = 6;

const MOVES = new Map(Object.entries({ ArrowUp: -1, ArrowDown: 1 }));

function trackOf({ field }: FormField): string | null {
  return uiOf(field.type).layout.formTrack;
}

export function Fields({ fields }: { fields: readonly FormField[] }): ReactNode {
  return (
    <div className="fields">
      {fields
        .filter((state) => !state.hidden)
        .map((state) => (
          <div
            key={state.field.name}
            data-field={state.field.name}
            data-wide={trackOf(state) === null || undefined}
          >
            {state.parts ? <Parts state={state} parts={state.parts} /> : <FieldInput state={state} />}
          </div>
        ))}
    </div>
  );
}

function Parts({ state, parts }: { state: FormField; parts: FormParts }): ReactNode {
  const list = useRef<HTMLDivElement>(null);
  const adder = useRef<HTMLButtonElement>(null);
  const tracks = parts.rows[0]?.fields.map(trackOf) ?? [];
  const asLines = tracks.length <= MAX_LINE_FIELDS && !tracks.includes(null);
  const columns = tracks.join(" ");
  const pasting = useLinePaste(state.path, parts);

  function add(spare: boolean): void {
    flushSync(() => parts.add(spare));
    controlsIn(list.current?.lastElementChild)[0]?.focus();
  }

  function onEnter(event: KeyboardEvent, row: FormRow): void {
    if (!isPlainEnter(event) || event.shiftKey || !parts.resizable || row.unused) return;
    if (event.target !== controlsIn(list.current).at(-1)) return;
    event.preventDefault();
    add(true);
  }

  function onArrow(event: KeyboardEvent, row: FormRow): void {
    const by = MOVES.get(event.key);
    const own = (event.target as Element).closest(".part") === event.currentTarget;
    if (!by || !event.altKey || !own || !parts.resizable) return;
    event.preventDefault();
    event.stopPropagation();
    row.move(by);
  }

  return (
    <fieldset className="parts">
      <legend>{state.field.label}</legend>
      {state.field.help && <p className="muted small">{state.field.help}</p>}
      <div ref={list} className={asLines ? "part-lines" : "part-cards"}>
        {parts.rows.map((row, index) => {
          const name = t.form.part(parts.entity.label, index + 1);
          return (
            <fieldset
              key={row.key}
              className="part"
              aria-label={name}
              onKeyDown={(event) => onEnter(event, row)}
              onPaste={(event) => pasting.onPaste(event, index)}
              onKeyDownCapture={(event) => onArrow(event, row)}
            >
              {asLines ? (
                <div className="fields" style={{ gridTemplateColumns: columns }}>
                  {row.fields.map((cell) => (
                    <div key={cell.field.name} data-field={cell.field.name}>
                      {!cell.hidden && <FieldInput state={cell} />}
                    </div>
                  ))}
                </div>
              ) : (
                <Fields fields={row.fields} />
              )}
              {parts.resizable && (
                <PartTools
                  name={name}
                  first={index === 0}
                  last={index === parts.rows.length - 1}
                  onMove={row.move}
                  onRemove={() => {
                    row.remove();
                    adder.current?.focus();
                  }}
                />
              )}
            </fieldset>
          );
        })}
      </div>
      {pasting.report && (
        <div className="row wrap paste-report">
          <p role="status">{pasting.report}</p>
          {pasting.undo && (
            <Button variant="default" onClick={pasting.undo}>
              {toolText().undo.label}
            </Button>
          )}
        </div>
      )}
      {state.error && <Input.Error>{state.error}</Input.Error>}
      {parts.resizable && (
        <Button
          ref={adder}
          variant="default"
          mt="xs"
          leftSection={<IconPlus size={15} />}
          onClick={() => add(false)}
        >
          {t.form.addPart(parts.entity.label)}
        </Button>
      )}
      {parts.resizable && parts.rows.length > 0 && (
        <span className="key-hint muted small">
          {t.form.lineKeys} {toolText().paste.hint}
        </span>
      )}
    </fieldset>
  );
}
