import type {
  Job,
  JobKind,
  JobStatus,
  OperationsSummary,
  OutboxMail,
  RecordJobs,
} from "../common/protocol/jobs.ts";
import type { Page } from "../common/protocol/records.ts";
import { BaseClient } from "./base-client.ts";

interface PageQuery {
  readonly after?: string;
  readonly limit?: number;
}

interface JobsQuery extends PageQuery {
  readonly status?: JobStatus;
  readonly search?: string;
}

const JOB_ROUTES = {
  call: { list: "listCalls", retry: "retryCall", cancel: "cancelCall" },
  timer: { list: "listTimers", retry: "retryTimer", cancel: "cancelTimer" },
  schedule: { list: "listSchedules", retry: "retrySchedule", cancel: "cancelSchedule" },
} as const;

/** Timers, calls and the outbox. */
export class OperationsClient extends BaseClient {
  summary(): Promise<OperationsSummary> {
    return this.call("operationsSummary");
  }

  jobs(kind: JobKind, query: JobsQuery = {}): Promise<Page<Job>> {
    return this.call(JOB_ROUTES[kind].list, { query });
  }

  recordJobs(entity: string, id: string): Promise<RecordJobs> {
    return this.call("recordJobs", { params: { entity, id } });
  }

  /** Gives nothing for a timer that has fired by the time of the reply. */
  retryJob(kind: JobKind, id: string): Promise<Job | undefined> {
    return this.call(JOB_ROUTES[kind].retry, { params: { id } });
  }

  cancelJob(kind: JobKind, id: string): Promise<Job | undefined> {
    return this.call(JOB_ROUTES[kind].cancel, { params: { id } });
  }

  outbox(query: PageQuery = {}): Promise<Page<OutboxMail>> {
    return this.call("listOutbox", { query });
  }
}
