import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { AppDescription } from "../../common/protocol/app.ts";
import { useWrite, type Write } from "../write/use-write.ts";
import { APP_KEY, api, forgetData, queryClient } from "./api.ts";

export interface Session {
  readonly description: AppDescription;
  /** The session ran out. `description` is still the user's, so that their open page survives. */
  readonly ended: boolean;
}

async function loadSession(): Promise<Session> {
  const description = await api.app();
  const before = queryClient.getQueryData<Session>(APP_KEY)?.description;
  if (before?.user && !description.user) {
    return { description: { ...before, signIn: description.signIn }, ended: true };
  }
  if (before?.user?.id !== description.user?.id) forgetData();
  return { description, ended: false };
}

export function useSession(): UseQueryResult<Session> {
  return useQuery({ queryKey: APP_KEY, queryFn: loadSession });
}

export function refreshSession(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: APP_KEY });
}

/** For any request that signs someone in. */
export function useSignIn<Request>(
  send: (request: Request) => Promise<void>,
  then?: () => void,
): Write<Request, void> {
  return useWrite({
    keyless: true,
    send,
    onSuccess: async () => {
      await refreshSession();
      then?.();
    },
  });
}

/** Loads the page afresh, so that nothing of the user's stays in memory. */
export async function signOut(): Promise<void> {
  await api.accounts.signOut();
  window.location.assign("/");
}
