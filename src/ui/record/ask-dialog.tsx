import { Button } from "@mantine/core";
import { type ReactNode, type SyntheticEvent, useState } from "react";
import type { EntityDescription } from "../../common/protocol/app.ts";
import type { ActionOffer, SingleRecord } from "../../common/protocol/records.ts";
import { Dialog } from "../common/dialog.tsx";
import { failuresOf } from "../common/messages.ts";
import { Callout } from "../common/notice.tsx";
import { api } from "../data/api.ts";
import { fieldOf } from "../data/app.ts";
import { isEmpty, read } from "../data/values.ts";
import { type Edit, wireValue } from "../form/draft.ts";
import { FieldInput } from "../form/field-input.tsx";
import { useUploading } from "../form/file-field.tsx";
import type { FormField } from "../form/form-tree.ts";
import { LeaveDialog, LeaveGuard } from "../form/leave-guard.tsx";
import { ChoiceSource, type FindChoices } from "../form/picker.tsx";
import { t } from "../i18n/index.ts";
import { typeIn } from "../values/amounts.ts";
import { StatePill } from "../values/badges.tsx";
import { useSeenVersion } from "../write/use-seen-version.ts";
import { ChangedMeanwhile } from "../write/what-changed.tsx";
import { sentence } from "./sentence.tsx";
import { type ActionWrite, actionLabel } from "./use-action.ts";

interface Props {
  readonly entity: EntityDescription;
  readonly record: SingleRecord;
  readonly offer: ActionOffer;
  readonly action: ActionWrite;
  /** The answers are for several records, each of which has its own version. */
  readonly several?: boolean;
  onClose(): void;
}

export function AskDialog({ entity, record, offer, action, several, onClose }: Props): ReactNode {
  const [edits, setEdits] = useState<ReadonlyMap<string, Edit>>(new Map());
  const [tried, setTried] = useState(false);
  const uploading = useUploading();
  const [leaving, setLeaving] = useState(false);
  const seen = useSeenVersion(entity.name, record);
  const failures = action.error && !seen.change && !seen.checking ? failuresOf(action.error) : [];
  const typed = [...edits.values()].some(({ value, text }) => text || !isEmpty(value));

  const fields = offer.asks.flatMap(({ field: name, optional }): FormField | [] => {
    const field = fieldOf(entity, name);
    if (!field) return [];
    const edit = edits.get(name);
    // A required answer is given afresh; an optional one keeps what is stored.
    const blank = field.type.kind === "boolean" ? false : null;
    return {
      field: { ...field, type: typeIn(field.type, record, name) },
      edit,
      path: name,
      slot: name,
      value: edit ? edit.value : optional ? read(record, name) : blank,
      required: !optional,
      writable: true,
      hidden: false,
      parts: null,
      error: (tried && edit?.parseError) || failures.find((failure) => failure.field === name)?.detail,
      set: (next) => setEdits((now) => new Map(now).set(name, next)),
    };
  });
  const answered = fields.filter(({ edit, value, required }) => edit || (required && value !== null));
  const input = Object.fromEntries(
    answered.map(({ field, value }) => [field.name, wireValue(field.type, value)]),
  );
  const general = failures.filter((failure) => !fields.some(({ path }) => path === failure.field));
  const findChoices: FindChoices = (field, search, signal, after) =>
    api.choices(entity.name, { field, search, after, input, id: record.id, action: offer.name }, signal);

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    setTried(true);
    if (seen.checking || fields.some(({ edit }) => edit?.parseError)) return;
    action.start(
      { name: offer.name, input, version: seen.version },
      { onSuccess: onClose, onError: several ? undefined : seen.check },
    );
  }

  const label = actionLabel(entity, offer.name);
  // Beside "Cancel order", a plain "Cancel" could mean either.
  const soundsLikeCancel = label.toLowerCase().includes(t.common.cancel.toLowerCase());
  return (
    <>
      <Dialog title={label} onClose={() => (typed ? setLeaving(!leaving) : onClose())}>
        <form className="stack" noValidate onSubmit={submit}>
          {seen.change && <ChangedMeanwhile entity={entity} change={seen.change} />}
          {general.length > 0 && <Callout>{general.map(({ detail }) => detail).join(" ")}</Callout>}
          <ChoiceSource value={findChoices}>
            {fields.map((state) => (
              <FieldInput key={state.path} state={state} />
            ))}
          </ChoiceSource>
          <div className="row wrap dialog-foot">
            {offer.to && (
              <span className="row muted small">
                {sentence(t.record.movesTo, <StatePill entity={entity} state={offer.to} />)}
              </span>
            )}
            <Button variant="default" className="push" onClick={onClose}>
              {soundsLikeCancel ? t.record.goBack : t.common.cancel}
            </Button>
            <Button type="submit" loading={action.pending || seen.checking} disabled={uploading}>
              {label}
            </Button>
          </div>
        </form>
      </Dialog>
      {leaving && <LeaveDialog onStay={() => setLeaving(false)} onLeave={onClose} />}
      <LeaveGuard isUnsaved={() => typed && !action.pending} />
    </>
  );
}
