import type { FastifyRequest } from "fastify";
import { type Directory, openDirectory } from "../accounts/directory.ts";
import type { Engine } from "../engine/api.ts";

export interface AppOptions {
  readonly engine: Engine;
  /** The origin that people use, when a proxy stands in front. */
  readonly publicUrl?: URL;
  /** Turns demo mode on: anyone who reaches the server can sign in as one of these users. */
  readonly demoUserIds?: readonly string[];
  /** The built React app; by default, this package's own. */
  readonly uiDirectory?: string;
  /** Takes each log entry; by default, standard error does. */
  readonly log?: (entry: string) => void;
}

/** What every route works with. */
export interface Site extends AppOptions {
  readonly directory: Directory;
}

export function openSite(options: AppOptions): Site {
  return { ...options, directory: openDirectory(options.engine) };
}

/** Whether the browser's side of the connection is https. */
export function isSecure(site: Site, request: FastifyRequest): boolean {
  return site.publicUrl ? site.publicUrl.protocol === "https:" : request.protocol === "https";
}
