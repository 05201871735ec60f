import { Button, FileButton, NativeSelect, TextInput } from "@mantine/core";
import { IconFileSpreadsheet } from "@tabler/icons-react";
import { type DragEvent, type ReactNode, useRef, useState } from "react";
import type { EntityDescription } from "../../common/protocol/app.ts";
import { failuresOf } from "../common/messages.ts";
import { type App, useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";
import { EncodingSelect } from "./encoding-select.tsx";
import type { Import, Source } from "./use-import.ts";

/** The entity, and its parts at every level. */
function withParts(app: App, entity: EntityDescription): EntityDescription[] {
  const parts = app.entities.filter(({ parent, can }) => parent === entity.name && can.import);
  return [entity, ...parts.flatMap((part) => withParts(app, part))];
}

export function FileStep({ entity, state }: { entity: EntityDescription; state: Import }): ReactNode {
  const app = useApp();
  const { source, busy } = state;
  const [target, setTarget] = useState(entity.name);
  const [over, setOver] = useState(false);
  const resetChooser = useRef<() => void>(null);
  const refusesBytes = state.error !== null && failuresOf(state.error)[0]?.field === "encoding";
  const targets = withParts(app, entity);
  const reopen = (changes: Partial<Source>): void => source && state.open({ ...source, ...changes });

  function take(file: File | null | undefined): void {
    if (file && !busy) state.open({ entity: target, file, sheet: "", encoding: "" });
    // Otherwise choosing the file again, once it is mended, would go unnoticed.
    resetChooser.current?.();
  }

  function onDrag(event: DragEvent): void {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    setOver(event.type === "dragover");
    if (event.type === "drop") take(event.dataTransfer.files[0]);
  }

  return (
    <section aria-label={t.transfer.file} onDragOver={onDrag} onDragLeave={onDrag} onDrop={onDrag}>
      <div className="import-drop row wrap" data-over={over || undefined}>
        <span className="glyph">
          <IconFileSpreadsheet size={18} stroke={1.6} aria-hidden />
        </span>
        <div className="import-file">
          <strong className="truncate">{source?.file.name ?? t.transfer.drop}</strong>
          <span className="muted small">
            {source ? app.formats.bytes(source.file.size) : t.transfer.formats}
          </span>
        </div>
        <FileButton resetRef={resetChooser} accept=".csv,.tsv,.txt,.xlsx,.ods,.json" onChange={take}>
          {(chooser) => (
            <Button {...chooser} variant={source ? "default" : "filled"} disabled={busy}>
              {source ? t.transfer.chooseAnother : t.transfer.choose}
            </Button>
          )}
        </FileButton>
      </div>
      <div className="import-options">
        {targets.length > 1 && (
          <NativeSelect
            label={t.transfer.target}
            value={target}
            disabled={busy}
            data={targets.map(({ name, plural }) => ({ value: name, label: plural }))}
            onChange={({ currentTarget: { value } }) => {
              setTarget(value);
              reopen({ entity: value });
            }}
          />
        )}
        {source && (source.encoding || refusesBytes) && (
          <EncodingSelect
            file={source.file}
            value={source.encoding}
            disabled={busy}
            onChange={(encoding) => reopen({ encoding })}
          />
        )}
        {source && /\.(xls[xm]|ods)$/i.test(source.file.name) && (
          <TextInput
            key={source.file.lastModified}
            label={t.transfer.sheet}
            placeholder={t.transfer.automatic}
            disabled={busy}
            onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
            onBlur={({ currentTarget: { value } }) => value !== source.sheet && reopen({ sheet: value })}
          />
        )}
      </div>
    </section>
  );
}
