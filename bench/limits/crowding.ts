import { setTimeout as sleep } from "node:timers/promises";
import type { HttpClient, HttpReply } from "../../test/support/http.ts";
import { idOf, type Server } from "./server.ts";

const WINDOW_MS = 4500;
const PAUSE_MS = 10;

/** A million times a million steps, which neither an index nor a hash join can spare. */
const SLOWEST = `/api/records/reading?${new URLSearchParams({
  where: "count(Reading[size * size + this.size < 0]) > 0",
})}`;

const ORDINARY: ((client: HttpClient) => Promise<HttpReply>)[] = [
  (client) => client.get(`/api/records/reading/${idOf(500_000)}`),
  (client) => client.get("/api/records/reading"),
  (client) => client.get("/api/records/product?where=stock>0&limit=10"),
  (client) => client.post("/api/records/order", { name: "Ordinary" }),
];

export interface Crowding {
  readonly name: string;
  readonly normalMs: number;
  readonly crowdedMs: number;
  /** When the first of the slow requests ended, other than by being turned away, and how. */
  readonly endedMs: number;
  readonly ending: string;
  readonly turnedAway: number;
}

/** Of three other users, who each get, list, filter and create in turn. */
async function p99({ users }: Server, milliseconds = WINDOW_MS): Promise<number> {
  const times: number[] = [];
  const end = performance.now() + milliseconds;
  async function work(client: HttpClient): Promise<void> {
    while (performance.now() < end) {
      for (const send of ORDINARY) {
        const began = performance.now();
        const { status, text } = await send(client);
        if (status >= 300) throw new Error(`An ordinary request failed: ${text}`);
        times.push(performance.now() - began);
        await sleep(PAUSE_MS);
      }
    }
  }
  await Promise.all([users.first, users.second, users.third].map(work));
  return times.sort((a, b) => a - b)[Math.floor(times.length * 0.99)] ?? Number.NaN;
}

export async function* crowdings(server: Server): AsyncGenerator<Crowding> {
  await p99(server, 1500);
  // The flood is last, since its queue outlasts the measurement.
  for (const [name, path, count] of [
    ["The slowest filter", SLOWEST, 1],
    ["A screen with no index, 10 at once", "/api/records/reading?screen=odd", 10],
    ["The slowest filter, 120 at once", SLOWEST, 120],
  ] as const) {
    const normalMs = await p99(server, 2500);
    const began = performance.now();
    let turnedAway = 0;
    const sent = Array.from({ length: count }, async () => {
      const { status, body } = await server.users.greedy.get(path);
      if (status !== 429) return { endedMs: performance.now() - began, ending: body.detail ?? "answered" };
      turnedAway++;
      throw new Error("Turned away");
    });
    const first = Promise.any(sent);
    const crowdedMs = await p99(server);
    yield { name, normalMs, crowdedMs, ...(await first), turnedAway };
    if (count < 100) await Promise.allSettled(sent);
  }
}
