import { useEffect, useLayoutEffect, useRef, useState } from "react";
import type { ApiError } from "../../client/api-error.ts";
import type { WriteReply } from "../../client/client.ts";
import type { EntityDescription } from "../../common/protocol/app.ts";
import type { JsonObject } from "../../common/protocol/json.ts";
import type { Preview, SingleRecord } from "../../common/protocol/records.ts";
import { failuresOf } from "../common/messages.ts";
import { api, isRateLimit } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import { isSame } from "../data/values.ts";
import { Unanswered } from "../write/writer.ts";
import { type Draft, draftOf, inputOf, withoutUnused, withPartsOn } from "./draft.ts";
import { type ChangeDraft, errorsToShow, type FormField, formFields, visibleFields } from "./form-tree.ts";
import type { FindChoices } from "./picker.tsx";
import { type PlacedFailure, placed, previewResultsOf } from "./preview-result.ts";
import { useFollowingDefaults } from "./use-following-defaults.ts";
import { type PreviewState, usePreview } from "./use-preview.ts";
import { type Conflict, useSave } from "./use-save.ts";

/** What a new record's form opens with. */
export interface Start {
  readonly draft: Draft;
  readonly writable: readonly string[];
  /** Some of the values that were asked for could not be filled in. */
  readonly incomplete: boolean;
}

export interface RecordForm {
  readonly preview: PreviewState;
  /** A new record's form cannot be drawn before the first preview. */
  readonly ready: boolean;
  readonly fields: readonly FormField[];
  /** Failures that belong to no field on the screen. */
  readonly general: readonly PlacedFailure[];
  readonly conflict: Conflict | null;
  readonly draft: Draft;
  readonly change: ChangeDraft;
  /** The last save got no answer. */
  readonly unanswered: boolean;
  /** Set if the last save hit the rate limit. */
  readonly limited: ApiError | null;
  /** How many saves have failed. */
  readonly refusals: number;
  readonly saving: boolean;
  /** Whether leaving would lose something that the user did. */
  readonly changed: boolean;
  readonly findChoices: FindChoices;
  save(): void;
}

export function useRecordForm(
  entity: EntityDescription,
  opened: SingleRecord | null,
  only: readonly string[],
  onSaved: (reply: WriteReply) => void,
  start?: Start,
): RecordForm {
  const app = useApp();
  const [record, setRecord] = useState(opened);
  const [draft, setDraft] = useState(() => start?.draft ?? draftOf(opened));
  const [refusals, setRefusals] = useState(0);
  const [refused, setRefused] = useState<{ sent: Draft; failures: PlacedFailure[] } | null>(null);
  const current = useRef(draft);
  useLayoutEffect(() => {
    current.current = draft;
  });

  // For a stored record, the writable fields come from the record. Taken from the preview, an edit could lock
  // its own field.
  const writableBy = (last: Preview | undefined): readonly string[] =>
    (record ?? last)?._view?.writable ?? start?.writable ?? [];
  const input = (last: Preview | undefined): JsonObject => inputOf(app, entity, draft, writableBy(last));
  const preview = usePreview(entity.name, draft, (last) => ({
    ...(record && { id: record.id }),
    ...input(last),
  }));
  const previewed = preview.data;

  function refuse(sent: Draft, failures: PlacedFailure[]): void {
    setRefused({ sent, failures });
    setRefusals((count) => count + 1);
  }

  const saving = useSave(entity, {
    current: () => current.current,
    hasChanged: (body) => !isSame(body, inputOf(app, entity, withoutUnused(current.current), writable)),
    moveTo(latest, merged) {
      setRecord(latest);
      setDraft(merged);
    },
    onSaved,
    onRefused: (sent, error) =>
      refuse(sent, !error || isRateLimit(error) ? [] : placed(sent, failuresOf(error))),
  });

  // A failed save's errors stay until the user has changed something and the preview has caught up.
  const [dismissedFailure, setDismissedFailure] = useState<typeof refused>(null);
  if (refused && dismissedFailure !== refused && draft !== refused.sent && previewed?.sent === draft)
    setDismissedFailure(refused);
  // A part's id fails once someone else has removed the part. A save then offers the choice.
  const previewErrors = previewed?.reply._errors.filter(({ field }) => !field?.endsWith(".id")) ?? [];
  const previewFailures = previewed ? placed(previewed.sent, previewErrors) : [];
  const writable = writableBy(previewed?.reply);
  const failures = errorsToShow(
    refused && dismissedFailure !== refused ? refused.failures : previewFailures,
    writable,
  );

  const previewResults = previewed
    ? previewResultsOf(app, entity, previewed.sent, previewed.reply, previewed.reply._view)
    : record?._view && previewResultsOf(app, entity, draftOf(record), record, record._view);
  const context = {
    app,
    failures,
    previewResults: previewResults ?? new Map(),
    writable,
    tried: refusals > 0,
  };
  const all = formFields(context, entity, draft, setDraft);
  const fields =
    only.length > 0 ? only.flatMap((name) => all.filter(({ field }) => field.name === name)) : all;
  const visible = visibleFields(fields);
  const hasParseError = visible.some((field) => field.edit?.parseError);
  const untouched = start ? inputOf(app, entity, start.draft, writable) : {};

  function save(): void {
    if (hasParseError) return void refuse(draft, previewFailures);
    const sent = withoutUnused(draft);
    setDraft(sent);
    saving.start({ record, draft: sent, body: inputOf(app, entity, sent, writable) });
  }

  // A save waits for the defaults that follow the last change.
  const following = useFollowingDefaults(entity, draft, writable, setDraft);
  const [saveDue, setSaveDue] = useState(false);
  useEffect(() => {
    if (!saveDue || following) return;
    setSaveDue(false);
    save();
  });

  const findChoices: FindChoices = (field, search, signal, after) => {
    const given = withPartsOn(input(previewed?.reply), draft, field.split("."));
    return api.choices(entity.name, { field, search, after, id: record?.id, input: given }, signal);
  };

  return {
    preview,
    fields,
    conflict: saving.conflict,
    draft,
    change: setDraft,
    unanswered: saving.error instanceof Unanswered,
    refusals,
    limited: isRateLimit(saving.error) ? saving.error : null,
    ready: previewResults !== undefined,
    general: refusals > 0 ? failures.filter(({ slot }) => !visible.some((field) => field.slot === slot)) : [],
    saving: saving.pending || saveDue,
    changed:
      hasParseError ||
      saving.inDoubt() ||
      !isSame(inputOf(app, entity, withoutUnused(draft), writable), untouched),
    findChoices,
    save: () => (following ? setSaveDue(true) : save()),
  };
}
