import { useState } from "react";
import { isReadable } from "../../../client/client.ts";
import type { EntityDescription } from "../../../common/protocol/app.ts";
import { failuresOf } from "../../common/messages.ts";
import { api, refreshData, statusOf } from "../../data/api.ts";
import { t } from "../../i18n/index.ts";
import type { RecordChange } from "../../write/use-seen-version.ts";
import { useWrite } from "../../write/use-write.ts";
import { asStored, bodyOf, type Change, holds } from "./changes.ts";
import type { CellTask } from "./tasks.ts";

interface Request extends Change {
  settle(saved: boolean): void;
}

interface CellWrite {
  /** The record as the user last saw it. */
  readonly seen: CellTask["row"];
  /** What someone else did, if that is why the last try was refused. */
  readonly conflict: RecordChange | null;
  readonly error: string | undefined;
  readonly pending: boolean;
  /** Whether closing would drop a change, or leave one in doubt. */
  differs(value: unknown): boolean;
  /** Gives whether the record holds the value now. */
  save(value: unknown): Promise<boolean>;
  clearError(): void;
}

export function useCellWrite(
  entity: EntityDescription,
  { row, field, onWritten }: CellTask,
  onStored: (change: Change) => void,
): CellWrite {
  const [seen, setSeen] = useState(row);
  const [conflict, setConflict] = useState<RecordChange | null>(null);
  const [error, setError] = useState<string>();
  const write = useWrite({
    recover: true,
    version: (request: Request) => request.row.version,
    send: (request, headers) => api.update(entity.name, row.id, bodyOf(request), headers),
    onSuccess(reply, stored, request) {
      onStored(asStored({ row: stored.row, values: stored.values }, reply));
      void refreshData();
      if (isReadable(reply)) {
        onWritten({ ...row, ...reply });
        setSeen(reply);
      }
      if (stored !== request) setError(t.failure.arrivedEarlier);
      request.settle(stored === request);
    },
    async onError(failure, request) {
      const latest = statusOf(failure) === 412 ? await api.get(entity.name, row.id).catch(() => null) : null;
      if (latest) {
        setConflict({ before: request.row, after: latest });
        setSeen(latest);
        void refreshData();
      } else
        setError(
          failuresOf(failure)
            .map(({ detail }) => detail)
            .join(" "),
        );
      request.settle(false);
    },
  });

  const differs = (value: unknown): boolean => write.inDoubt() || !holds(seen, field, value);
  return {
    seen,
    conflict,
    error,
    pending: write.pending,
    differs,
    clearError: () => setError(undefined),
    save(value) {
      if (!differs(value)) return Promise.resolve(true);
      setConflict(null);
      setError(undefined);
      return new Promise((settle) => write.start({ row: seen, values: new Map([[field, value]]), settle }));
    },
  };
}
