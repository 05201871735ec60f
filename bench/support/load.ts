import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { inProject } from "./files.ts";
import type { Server } from "./servers.ts";

const CONNECTIONS = 16;

export const WARM_UP_SECONDS = 6;
/** Of a second each, in every round. */
export const TURNS = 4;

export interface Load {
  /** One of those in load.lua. */
  readonly measure: string;
  readonly token: string;
  /** A file of the ids to take in turn, one a line. */
  readonly ids: string;
  /** Remult updates with PUT, and its replies are plainer. */
  readonly dialect?: "remult";
}

export async function requestsPerSecond({ url }: Server, seconds: number, load: Load): Promise<number> {
  const options = [
    "-t1",
    `-c${CONNECTIONS}`,
    `-d${seconds}s`,
    "--timeout=10s",
    "-s",
    inProject("bench/support/load.lua"),
  ];
  const { stdout } = await promisify(execFile)("wrk", [
    ...options,
    url,
    "--",
    load.measure,
    load.token,
    load.ids,
    load.dialect ?? "",
  ]);
  const { perSecond, wrong } = JSON.parse(stdout.slice(stdout.lastIndexOf("{")));
  if (wrong > 0) throw new Error(`${wrong} replies to ${load.measure} from ${url} were wrong`);
  if (perSecond === 0) throw new Error(`${url} did not answer ${load.measure}`);
  return perSecond;
}
