import { Button } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { Job } from "../../common/protocol/jobs.ts";
import { Dialog } from "../common/dialog.tsx";
import { announce } from "../common/messages.ts";
import { api, refreshData } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";
import { announceAndRefresh } from "../write/keyless.ts";
import { useWrite } from "../write/use-write.ts";

export function JobButtons({ job }: { job: Job }): ReactNode {
  const { isAdmin } = useApp();
  const [asking, setAsking] = useState(false);
  const { operations } = t;
  const retry = useWrite({
    keyless: true,
    send: () => api.operations.retryJob(job.kind, job.id),
    onSuccess: () => {
      announce(operations.retried(job.label));
      return refreshData();
    },
    onError: announceAndRefresh,
  });
  const cancel = useWrite({
    keyless: true,
    send: () => api.operations.cancelJob(job.kind, job.id),
    onSuccess: () => {
      announce(operations.cancelled(job.label));
      setAsking(false);
      return refreshData();
    },
    onError: (error) => {
      setAsking(false);
      announceAndRefresh(error);
    },
  });
  if (!isAdmin) return null;
  return (
    <div className="row job-buttons">
      {job.canRetry && (
        <Button
          variant="default"
          aria-label={operations.retryNamed(job.label)}
          loading={retry.pending}
          onClick={() => retry.start()}
        >
          {operations.retry}
        </Button>
      )}
      {job.canCancel && (
        <Button
          variant="default"
          aria-label={operations.cancelNamed(job.label)}
          onClick={() => setAsking(true)}
        >
          {t.common.cancel}
        </Button>
      )}
      {asking && (
        <Dialog title={operations.cancelTitle(job.label)} onClose={() => setAsking(false)}>
          <div className="stack">
            <p className="muted">{operations.cancelWhy[job.kind]}</p>
            <div className="row dialog-foot">
              <Button variant="default" className="push" data-autofocus onClick={() => setAsking(false)}>
                {operations.keep}
              </Button>
              <Button color="red.9" loading={cancel.pending} onClick={() => cancel.start()}>
                {operations.cancelKind[job.kind]}
              </Button>
            </div>
          </div>
        </Dialog>
      )}
    </div>
  );
}
