import type { FastifyRequest } from "fastify";
import { type Directory, openDirectory } from "../accounts/directory.ts";
import type { Engine } from "../engine/api.ts";
import type { JobOptions, Jobs } from "../jobs/api.ts";
import { openJobs } from "../jobs/open.ts";
import { accountNotices } from "./account-mail.ts";
import { MENTION, mentionNotice } from "./mention-mail.ts";

export interface AppOptions {
  readonly engine: Engine;
  /** The origin that people use, when a proxy stands in front. */
  readonly publicUrl?: URL;
  /** Turns demo mode on: anyone who reaches the server can sign in as one of these users. */
  readonly demoUserIds?: readonly string[];
  /** What section 7's `Run` calls name. */
  readonly functions?: JobOptions["functions"];
  /** The built React app; by default, this package's own. */
  readonly uiDirectory?: string;
  /** Takes each log entry; by default, standard error does. */
  readonly log?: (entry: string) => void;
}

/** What every route works with. */
export interface Site extends AppOptions {
  readonly directory: Directory;
  readonly jobs: Jobs;
  /** What links in mail begin with: the public URL, or else where the server listens. */
  origin: string;
}

export function openSite(options: AppOptions): Site {
  const { engine, functions, publicUrl, log = console.error } = options;
  const notices = new Map(accountNotices(engine)).set(MENTION, mentionNotice(engine));
  const site: Site = {
    ...options,
    directory: openDirectory(engine),
    jobs: openJobs({ engine, functions, log, notices, origin: () => site.origin }),
    origin: publicUrl?.origin ?? "http://localhost",
  };
  return site;
}

/** Whether the browser's side of the connection is https. */
export function isSecure(site: Site, request: FastifyRequest): boolean {
  return site.publicUrl ? site.publicUrl.protocol === "https:" : request.protocol === "https";
}
