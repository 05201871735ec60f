import type { FastifyRequest } from "fastify";
import type { Engine } from "../runtime/engine/index.ts";
import { type Directory, openDirectory } from "../services/accounts/directory.ts";
import { readSsoSettings, type SsoSettings } from "../services/accounts/sso/settings.ts";
import type { JobOptions, Jobs } from "../services/jobs/api.ts";
import { INBOX, MENTION } from "../services/jobs/notices.ts";
import { openJobs } from "../services/jobs/open.ts";
import { accountNotices } from "./account-mail.ts";
import { inboxNotice } from "./inbox-mail.ts";
import { type Logger, textLogger } from "./logger.ts";
import { mentionNotice } from "./mention-mail.ts";
import { RequestMetrics } from "./metrics.ts";
import { OutageLog } from "./outage-log.ts";

export interface AppOptions {
  readonly engine: Engine;
  /** The origin that people use, when a proxy stands in front. */
  readonly publicUrl?: URL;
  /** Turns demo mode on: anyone who reaches the server can sign in as one of these users. */
  readonly demoUserIds?: readonly string[];
  /** Whether the studio shows the pages in a frame. */
  readonly framed?: boolean;
  /** What section 7's `Run` calls name. */
  readonly functions?: JobOptions["functions"];
  /** The built React app; by default, this package's own. */
  readonly uiDirectory?: string;
  /** Takes every entry, requests too. */
  readonly logger?: Logger;
  /** Without a `logger`, takes each warning and error as text; by default, standard error does. */
  readonly log?: (entry: string) => void;
}

/** What every route works with. */
export interface ServerContext extends AppOptions {
  readonly directory: Directory;
  /** Null without single sign-on. */
  readonly sso: SsoSettings | null;
  readonly jobs: Jobs;
  readonly logger: Logger;
  readonly outages: OutageLog;
  /** Both are null while metrics are off. */
  readonly metrics: RequestMetrics | null;
  readonly metricsToken: string | null;
  /** Whether the server has been told to stop. */
  draining: boolean;
  /** What links in mail begin with: the public URL, or else where the server listens. */
  origin: string;
}

export function openServerContext(options: AppOptions): ServerContext {
  const { engine, functions, publicUrl, logger = textLogger(options.log ?? console.error) } = options;
  const log: JobOptions["log"] = (entry, level) => logger.write(level, entry);
  const metricsToken = engine.env("NINEFOLD_METRICS_TOKEN");
  const notices = new Map(accountNotices(engine))
    .set(MENTION, mentionNotice(engine))
    .set(INBOX, inboxNotice(engine));
  const context: ServerContext = {
    ...options,
    logger,
    outages: new OutageLog(logger),
    metrics: metricsToken === null ? null : new RequestMetrics(),
    metricsToken,
    draining: false,
    directory: openDirectory(engine),
    sso: readSsoSettings(engine),
    jobs: openJobs({
      engine,
      functions,
      log,
      notices,
      isDemo: options.demoUserIds !== undefined,
      origin: () => context.origin,
    }),
    origin: publicUrl?.origin ?? "http://localhost",
  };
  return context;
}

/** Whether the browser's side of the connection is https. */
export function isSecure(context: ServerContext, request: FastifyRequest): boolean {
  return context.publicUrl ? context.publicUrl.protocol === "https:" : request.protocol === "https";
}
