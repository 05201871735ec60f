import { Button, NativeSelect, Radio } from "@mantine/core";
import { type ReactNode, type SyntheticEvent, useState } from "react";
import type { EntityDescription } from "../../../common/protocol/app.ts";
import { Dialog } from "../../common/dialog.tsx";
import { api } from "../../data/api.ts";
import { useApp } from "../../data/app.ts";
import type { Edit } from "../../form/draft.ts";
import { FieldInput } from "../../form/field-input.tsx";
import { readCell } from "../../form/paste/cell-text.ts";
import { ChoiceSource, type FindChoices } from "../../form/picker.tsx";
import { t } from "../../i18n/index.ts";
import { toolText } from "../messages.ts";
import { type Change, editableField } from "./changes.ts";
import { ChangesDialog } from "./changes-dialog.tsx";
import { loadRecords, MAX_CHANGED, type Plan, type Planning, planSet } from "./plans.ts";
import { singleField } from "./single-field.ts";
import type { SetTask } from "./tasks.ts";

interface Props {
  readonly entity: EntityDescription;
  readonly task: SetTask;
  onCancel(): void;
  onDone(changes: readonly Change[]): void;
}

/** Asks for a field and its value, for the selected records or for all that match. */
export function SetFieldDialog({ entity, task, onCancel, onDone }: Props): ReactNode {
  const { selected, samples, matching } = task;
  const app = useApp();
  const { count } = app.formats;
  const text = toolText().set;
  const sampleFor = (name: string): string | undefined =>
    samples.find(({ _can }) => _can.update.includes(name))?.id;
  const fields = entity.fields.filter(({ name }) => sampleFor(name) && editableField(app, entity, name));
  const [field, setField] = useState(fields[0]);
  const [edit, setEdit] = useState<Edit>();
  const [scope, setScope] = useState("selected");
  const [step, setStep] = useState<"asking" | "refused" | "previewing">("asking");
  const value = edit ? edit.value : field && readCell(field.type, "", app.formats)?.value;
  const findChoices: FindChoices = (name, search, signal, after) =>
    api.choices(entity.name, { field: name, search, after, id: sampleFor(name) }, signal);

  async function plan(planning: Planning): Promise<Plan> {
    const rows = scope === "all" ? await loadRecords(planning, matching.query, MAX_CHANGED + 1) : selected;
    if (!field || rows.length > MAX_CHANGED)
      return { changes: [], notes: [text.tooMany(count(MAX_CHANGED))] };
    return planSet(planning, rows, field, value);
  }

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    setStep(edit?.parseError ? "refused" : "previewing");
  }

  if (field && step === "previewing") {
    const title = text.heading(field.label);
    return (
      <ChangesDialog
        entity={entity}
        title={title}
        plan={plan}
        onCancel={() => setStep("asking")}
        onDone={onDone}
      />
    );
  }
  const all = matching.count ?? 0;
  return (
    <Dialog title={text.title} onClose={onCancel}>
      <form className="stack" noValidate onSubmit={submit}>
        {field ? (
          <>
            <NativeSelect
              label={t.filter.field}
              value={field.name}
              data={fields.map(({ name, label }) => ({ value: name, label }))}
              onChange={({ currentTarget }) => {
                setField(fields.find(({ name }) => name === currentTarget.value));
                setEdit(undefined);
                setStep("asking");
              }}
            />
            <ChoiceSource value={findChoices}>
              <FieldInput
                key={field.name}
                state={singleField(field, {
                  value,
                  edit,
                  set: setEdit,
                  error: step === "refused" ? edit?.parseError : undefined,
                })}
              />
            </ChoiceSource>
          </>
        ) : (
          <p>{toolText().paste.locked}</p>
        )}
        {all > selected.length && (
          <Radio.Group label={text.scope} value={scope} onChange={setScope}>
            <div className="set-scope">
              <Radio value="selected" label={t.bulk.selected(count(selected.length))} />
              <Radio
                value="all"
                label={text.all(count(all))}
                disabled={all > MAX_CHANGED}
                description={all > MAX_CHANGED && text.tooMany(count(MAX_CHANGED))}
              />
            </div>
          </Radio.Group>
        )}
        <div className="row dialog-foot">
          <Button variant="default" className="push" onClick={onCancel}>
            {t.common.cancel}
          </Button>
          <Button type="submit" disabled={!field}>
            {text.preview}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
