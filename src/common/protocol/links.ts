import type { AppDescription } from "./app.ts";

/** The page of a private link. Its token follows in the fragment, which a browser sends to no server. */
export const LINK_PATH = "/_/link";

/** Tells a private link's token from an API token. */
export const LINK_TOKEN_PREFIX = "nfl_";

/** What the holder of a private link needs in order to show its record. */
export interface LinkDescription
  extends Pick<
    AppDescription,
    "name" | "locale" | "firstWeekday" | "timeZone" | "currency" | "entities" | "maxUploadBytes"
  > {
  readonly entity: string;
  readonly id: string;
  /** Where it was mailed to. */
  readonly address: string;
  readonly expires_at: string;
}

export interface Feed {
  readonly id: string;
  readonly screen: string;
  readonly created_at: string;
}

export interface NewFeed extends Feed {
  /** The secret address, which is given only this once. */
  readonly url: string;
}
