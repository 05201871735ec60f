import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { EntityDescription } from "../../common/protocol/app.ts";
import type { JsonObject } from "../../common/protocol/json.ts";
import { Unloaded } from "../common/loaded.tsx";
import { api, DATA } from "../data/api.ts";
import { type App, fieldOf, useApp } from "../data/app.ts";
import { copyBack } from "../deleted/copy-back.ts";
import { draftOf } from "./draft.ts";
import { copyOf, editsOf } from "./prefill.ts";
import { RecordForm, type RecordFormProps } from "./record-form.tsx";
import type { Start } from "./use-record-form.ts";

export interface Prefill {
  /** Initial values, as the API takes them. Null if some were given but could not be parsed. */
  readonly set?: JsonObject | null;
  /** The id of a record to duplicate. */
  readonly copy?: string;
  /** The id of a deleted record to copy back. */
  readonly deleted?: string;
}

type Props = Omit<RecordFormProps, "record" | "start"> & Prefill;

async function loadStart(
  app: App,
  entity: EntityDescription,
  { set, copy, deleted }: Prefill,
  only: Props["only"],
): Promise<Start> {
  const [blank, source] = await Promise.all([
    api.preview(entity.name, {}),
    copy ? api.get(entity.name, copy) : null,
  ]);
  const given = Object.entries(set ?? {});
  // A link must not fill in a field that its reader is not shown.
  const isShown = (name: string): boolean => !only?.length || only.includes(name);
  const allowed = Object.fromEntries(
    given.filter(
      ([name]) =>
        isShown(name) && blank._view.writable.includes(name) && fieldOf(entity, name)?.type.kind !== "parts",
    ),
  );
  const preview = given.length > 0 ? await api.preview(entity.name, allowed) : blank;
  const edits = editsOf(allowed, preview);
  const copied = deleted ? await copyBack(app, entity, deleted, blank._view.writable) : null;
  const base = copied?.draft ?? (source ? copyOf(app, entity, source) : draftOf(null));
  return {
    draft: { ...base, edits: new Map([...base.edits, ...edits]) },
    writable: preview._view.writable,
    incomplete: set === null || edits.size < given.length || copied?.complete === false,
  };
}

/** The form for a new record, perhaps with some fields filled in. */
export function NewRecordForm({ set, copy, deleted, ...form }: Props): ReactNode {
  const app = useApp();
  const prefilled = set !== undefined || copy !== undefined || deleted !== undefined;
  const query = useQuery({
    queryKey: [DATA, "start", form.entity.name, form.only, set, copy, deleted],
    queryFn: () => loadStart(app, form.entity, { set, copy, deleted }, form.only),
    enabled: prefilled,
    staleTime: "static",
    gcTime: 0,
  });
  // Held here, so that the form outlives the cache when the session ends.
  const [start, setStart] = useState<Start>();
  if (!start && query.data) setStart(query.data);
  if (prefilled && !start) return <Unloaded query={query} />;
  return <RecordForm {...form} record={null} start={start} />;
}
