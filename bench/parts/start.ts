import { inTurns, printHeader, printRow, whole } from "../support/figures.ts";
import { seededTickets, TICKETS } from "../support/seed.ts";
import { read, type Server, startNinefold, startPeer } from "../support/servers.ts";

const ROUNDS = 7;

const { copy, token } = await seededTickets();
const database = copy("start.db");

async function toFirstReply(start: () => Promise<Server>): Promise<number> {
  const began = performance.now();
  await using server = await start();
  await read(server, "ticket", token);
  return performance.now() - began;
}

const [ours = 0, limit = 0] = await inTurns(
  [
    () => toFirstReply(() => startNinefold(TICKETS, database)),
    () => toFirstReply(() => startPeer("by-hand-sqlite", database)),
  ],
  { rounds: ROUNDS },
);
printHeader("Start to first reply", "By hand", "Ratio");
printRow(`${whole(ours)} ms`, `${whole(limit)} ms`, (ours / limit).toFixed(2));
