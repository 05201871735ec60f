import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { Waiting } from "../../common/protocol/collaboration.ts";
import { api, DATA } from "../data/api.ts";
import { useApp } from "../data/app.ts";

export function useWaiting(): UseQueryResult<Waiting["items"]> {
  return useQuery({
    queryKey: [DATA, "waiting"],
    queryFn: async () => (await api.collaboration.waiting()).items,
    enabled: useApp().user !== null,
  });
}
