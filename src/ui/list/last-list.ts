import { useMatches, useRouter } from "@tanstack/react-router";
import { useEffect } from "react";
import { type App, useApp } from "../data/app.ts";

const addresses = new Map<string, string>();

const keyOf = ({ user }: App, entity: string): string => `${user?.id} ${entity}`;

/** The address of the entity's list that the user saw last, with its filters. */
export function lastListOf(app: App, entity: string): string | undefined {
  return addresses.get(keyOf(app, entity));
}

export function useRememberList(entity: string): void {
  const router = useRouter();
  const key = keyOf(useApp(), entity);
  // The location would name the next page while this one is still drawn.
  const href = useMatches({
    select: (matches) => {
      const match = matches.at(-1);
      return match && match.pathname + router.options.stringifySearch(match.search);
    },
  });
  useEffect(() => {
    if (href) addresses.set(key, href);
  }, [key, href]);
}
