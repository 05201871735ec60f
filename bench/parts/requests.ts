import { deepStrictEqual } from "node:assert";
import { execFileSync } from "node:child_process";
import pg from "pg";
import { startPostgres } from "../../test/support/postgres-server.ts";
import { inTurns, printHeader, printRow, whole } from "../support/figures.ts";
import { inProject, scratch } from "../support/files.ts";
import { type Load, requestsPerSecond, TURNS, WARM_UP_SECONDS } from "../support/load.ts";
import { type Seeded, seededTickets, TICKETS } from "../support/seed.ts";
import { read, type Server, startNinefold, startPeer } from "../support/servers.ts";

const MEASURES = ["list", "get", "create", "update"];

const REMULT = "Remult";

/** It differs from the other only in its writes, and is timed for creates. */
const UNINDEXED = "With no search index";

/** The comparison is fair only while both give the same records. */
async function requireSameReplies(servers: readonly Server[], { token, firstId }: Seeded): Promise<void> {
  const [ours, other] = await Promise.all(
    servers.map(async (server) => [
      (await read(server, "ticket?sort=-id", token)).items,
      await read(server, `ticket/${firstId}`, token),
    ]),
  );
  deepStrictEqual(ours, other);
}

async function compare(title: string, ours: Server, peers: Readonly<Record<string, Server>>): Promise<void> {
  const seeded = await seededTickets();
  for (const [name, peer] of Object.entries(peers)) {
    if (name !== REMULT) await requireSameReplies([ours, peer], seeded);
  }
  printHeader(title, "Ninefold", ...Object.keys(peers).flatMap((name) => [name, "Ratio"]));
  for (const measure of MEASURES) {
    const servers = [ours, ...Object.values(peers)].filter(
      (server) => measure === "create" || server !== peers[UNINDEXED],
    );
    const rate = (server: Server, seconds: number): Promise<number> => {
      const load: Load = { ...seeded, measure, ...(server === peers[REMULT] && { dialect: "remult" }) };
      return requestsPerSecond(server, seconds, load);
    };
    for (const server of servers) await rate(server, WARM_UP_SECONDS);
    const [own = 0, ...others] = await inTurns(
      servers.map((server) => () => rate(server, 1)),
      { turns: TURNS },
    );
    printRow(measure, whole(own), ...others.flatMap((other) => [whole(other), (own / other).toFixed(2)]));
  }
}

export async function onSqlite(): Promise<void> {
  const { copy } = await seededTickets();
  await using ours = await startNinefold(TICKETS, copy("ninefold.db"));
  await using byHand = await startPeer("by-hand-sqlite", copy("by-hand.db"));
  await using unindexed = await startPeer("by-hand-sqlite", copy("unindexed.db"), "no search index");
  await using remult = await startPeer("remult", copy("remult.db"));
  await compare("SQLite, a second", ours, { "By hand": byHand, [REMULT]: remult, [UNINDEXED]: unindexed });
}

async function command(url: string, sql: string): Promise<void> {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(sql).finally(() => client.end());
}

export async function onPostgres(): Promise<void> {
  const { copy } = await seededTickets();
  const postgres = await startPostgres({ durable: true });
  const urlOf = (name: string): string => new URL(name, postgres.url).href;
  const ninefold = (...args: string[]): unknown =>
    execFileSync(process.execPath, [inProject("dist/cli/main.js"), ...args], { stdio: "pipe" });
  try {
    await command(postgres.url, "CREATE DATABASE ninefold");
    ninefold("backup", TICKETS, scratch("tickets.backup"), "--db", copy("moved.db"));
    ninefold("restore", TICKETS, scratch("tickets.backup"), "--db", urlOf("ninefold"));
    await command(urlOf("ninefold"), "VACUUM ANALYZE");
    for (const name of ["by_hand", "unindexed"])
      await command(postgres.url, `CREATE DATABASE ${name} TEMPLATE ninefold`);
    await command(postgres.url, "CHECKPOINT");
    await using ours = await startNinefold(TICKETS, urlOf("ninefold"));
    await using byHand = await startPeer("by-hand-postgres", urlOf("by_hand"));
    await using unindexed = await startPeer("by-hand-postgres", urlOf("unindexed"), "no search index");
    await compare("PostgreSQL, a second", ours, { "By hand": byHand, [UNINDEXED]: unindexed });
  } finally {
    await postgres.close();
  }
}
