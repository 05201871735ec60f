import { IconMailOff } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { createContext, type ReactNode, use } from "react";
import type { Job } from "../../common/protocol/jobs.ts";
import { api, DATA } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";

const SOON_MS = 2000;
const MINUTE_MS = 60_000;

/** Of the page's record, and of the messages in its threads. */
export const UnsentMail = createContext<readonly Job[]>([]);

/** A mail that was queued a moment ago is most likely on its way. */
function isOnItsWay({ status, since }: Job): boolean {
  return status === "waiting" && Date.now() - Date.parse(since) < MINUTE_MS;
}

export function useUnsentMail(entity: string, id: string): readonly Job[] {
  const { data } = useQuery({
    queryKey: [DATA, "unsent mail", entity, id],
    queryFn: () => api.call("unsentMail", { params: { entity, id } }),
    enabled: useApp().user !== null,
    // Sending changes no record, so no live update tells of it.
    refetchInterval({ state }) {
      const jobs = state.data?.items ?? [];
      return jobs.some(isOnItsWay) ? SOON_MS : jobs.some(({ dueAt }) => dueAt) && MINUTE_MS;
    },
  });
  return data?.items.filter((job) => !isOnItsWay(job)) ?? [];
}

/** Says which of one record's mails did not go. */
export function UnsentNotes({ id }: { id: string }): ReactNode {
  return use(UnsentMail).map(
    ({ id: job, label, status, record }) =>
      record?.id === id &&
      status !== "done" && (
        <p key={job} className="row unsent unprinted">
          <IconMailOff size={15} aria-hidden />
          {t.unsent[status](label)}
        </p>
      ),
  );
}
