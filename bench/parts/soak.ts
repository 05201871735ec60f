// Memory while idle, and then each minute under every kind of request, with live viewers listening.
import { setTimeout as sleep } from "node:timers/promises";
import { printHeader, printRow, whole } from "../support/figures.ts";
import { requestsPerSecond } from "../support/load.ts";
import { seededTickets, TICKETS } from "../support/seed.ts";
import { read, type Server, startNinefold } from "../support/servers.ts";

const VIEWERS = 500;
const MINUTES = Number(process.env.SOAK_MINUTES ?? 10);
const MEASURES = ["list", "get", "create", "update"];

const seeded = await seededTickets();
const leaving = new AbortController();
let listening = 0;
let heard = 0;

/** Watches the first page of the user's tickets, as the list screen does. */
async function view(server: Server, token: string): Promise<void> {
  const items = (await read(server, "ticket", token)).items as { id: string; version: number }[];
  const { ok, body } = await fetch(`${server.url}/api/events`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: JSON.stringify({
      records: { ticket: Object.fromEntries(items.map(({ id, version }) => [id, version])) },
    }),
    signal: leaving.signal,
  });
  if (!ok || !body) throw new Error("A viewer was refused");
  listening++;
  const count = (text: string): void => {
    heard += text.split("event: records").length - 1;
  };
  const gone = (): void => void listening--;
  body
    .pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: count }))
    .then(gone, gone);
}

await using server = await startNinefold(TICKETS, seeded.copy("soak.db"));
await read(server, "ticket", seeded.token);
await sleep(5000);
printHeader("Soak", "Most memory", "Requests", "Events heard");
printRow("Idle", `${whole(server.megabytes())} MB`, "", "");

for (let viewer = 0; viewer < VIEWERS; viewer++)
  await view(server, seeded.tokens[viewer % seeded.tokens.length] as string);
let most = 0;
const sampling = setInterval(() => {
  most = Math.max(most, server.megabytes());
}, 500).unref();
for (let minute = 1; minute <= MINUTES; minute++) {
  const seconds = 60 / MEASURES.length;
  let requests = 0;
  for (const measure of MEASURES)
    requests += seconds * (await requestsPerSecond(server, seconds, { ...seeded, measure }));
  if (listening < VIEWERS || heard === 0)
    throw new Error(`${listening} viewers are left, and heard ${heard} events`);
  printRow(`Minute ${minute}`, `${whole(most)} MB`, whole(requests), whole(heard));
  most = 0;
  heard = 0;
}
clearInterval(sampling);
leaving.abort();
