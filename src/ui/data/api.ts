import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import { ApiError } from "../../client/api-error.ts";
import { Client } from "../../client/client.ts";
import { LINK_PATH } from "../../common/protocol/links.ts";
import { setOffline } from "./connection.ts";

/** On the page of a private link, its token stands in for any session. */
export const linkToken: string | undefined =
  globalThis.location?.pathname === LINK_PATH ? location.hash.slice(1) : undefined;

export const api = new Client({ token: linkToken });

export const APP_KEY = ["app"] as const;

/** The first part of the key of everything that was read as the present user. */
export const DATA = "data";

export function statusOf(error: unknown): number | null {
  return error instanceof ApiError ? error.status : null;
}

export function isRateLimit(error: unknown): error is ApiError & { readonly status: 429 } {
  return statusOf(error) === 429;
}

export function isRefusal(error: unknown): boolean {
  return [401, 403, 404].includes(statusOf(error) ?? 0);
}

/** No reply at all, or a proxy's 502 or 504. */
export function isUnreachable(error: unknown): boolean {
  return [0, 502, 504].includes(statusOf(error) ?? -1);
}

/** Finds out whether the server is there, and who is signed in. */
export function probe(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: APP_KEY }, { cancelRefetch: false });
}

/** A failure may mean that the session has ended, the user's roles have changed, or the server is away. */
export function recheckSession(error: unknown): void {
  if (isRefusal(error) || isUnreachable(error)) void probe();
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({
    onError: (error, query) => {
      if (query.queryKey[0] === DATA) recheckSession(error);
    },
    onSettled: (_data, error, query) => {
      if (query.queryKey[0] === APP_KEY[0]) setOffline(isUnreachable(error) || statusOf(error) === 503);
    },
  }),
  mutationCache: new MutationCache({ onError: recheckSession }),
  // "always": a server on this machine or network can be reached while the browser says it is offline.
  defaultOptions: {
    queries: {
      networkMode: "always",
      retry: (failures, error) => failures < 1 && [0, 503].includes(statusOf(error) ?? -1),
    },
    mutations: { networkMode: "always" },
  },
});

/** Through effects and formulas, any write may change any record. */
export function refreshData(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: [DATA] });
}

/** Drops what was read, for when it must not be shown again even for a moment. */
export function forgetData(): void {
  queryClient.removeQueries({ queryKey: [DATA] });
}
