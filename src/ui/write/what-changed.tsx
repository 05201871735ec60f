import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { EntityDescription } from "../../common/protocol/app.ts";
import { Callout } from "../common/notice.tsx";
import { api, DATA } from "../data/api.ts";
import { ownFields } from "../data/app.ts";
import { isSame } from "../data/values.ts";
import { t } from "../i18n/index.ts";
import { Changes, differenceOf } from "../record/changes.tsx";
import { headlineOf } from "../record/history.tsx";
import type { RecordChange } from "./use-seen-version.ts";

const MOST_ENTRIES = 5;

interface Props {
  readonly entity: EntityDescription;
  readonly change: RecordChange;
}

/** Who did what between two versions of a record, and how they differ. */
export function WhatChanged({ entity, change: { before, after } }: Props): ReactNode {
  const history = useQuery({
    queryKey: [DATA, "since", entity.name, after.id, after.version],
    queryFn: () => api.history(entity.name, after.id),
  });
  const entries = (history.data?.items ?? [])
    .filter(({ at }) => Date.parse(at) > Date.parse(before.updated_at))
    .filter(({ at }) => Date.parse(at) <= Date.parse(after.updated_at))
    .slice(0, MOST_ENTRIES)
    .reverse();
  const names = [...(entity.workflow ? ["state"] : []), ...ownFields(entity).map(({ name }) => name)];
  const changes = names
    .map((name) => [name, differenceOf(name, before, after)] as const)
    .filter(([, { from, to }]) => !isSame(from, to));
  return (
    <>
      {entries.map((entry) => (
        <p key={`${entry.at} ${entry.operation} ${entry.via}`}>{headlineOf(entity, entry)}</p>
      ))}
      <Changes entity={entity} changes={new Map(changes)} />
    </>
  );
}

/** For a dialog whose write was refused because the record had changed. */
export function ChangedMeanwhile(props: Props): ReactNode {
  return (
    <Callout tone="amber" title={t.record.changedMeanwhile}>
      <WhatChanged {...props} />
      <p>{t.record.confirmAgain}</p>
    </Callout>
  );
}
