import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findPostgres } from "../../scripts/system-packages.js";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** PostgreSQL refuses to run as root. */
export function owner() {
  if (process.getuid?.() !== 0) return {};
  const id = (flag: string) => Number(execFileSync("id", [flag, "postgres"]));
  return { uid: id("-u"), gid: id("-g") };
}

/**
 * A real server on a free loopback port, in a temporary folder. Without `durable` it skips fsync,
 * which matters only if the machine itself goes down.
 */
export async function startPostgres({ durable = false } = {}) {
  const programs = findPostgres();
  if (!programs) throw new Error("PostgreSQL's server programs are not installed");
  const folder = mkdtempSync(join(tmpdir(), "ninefold-postgres-"));
  const as = { ...owner(), cwd: folder };
  if (as.uid !== undefined) chownSync(folder, as.uid, as.gid);
  const data = join(folder, "data");
  // A collation that is not C, so that any sort which leans on the default shows up.
  const locale = ["--locale=C", "--locale-provider=icu", "--icu-locale=en-US", "--encoding=UTF8"];
  execFileSync(
    join(programs, "initdb"),
    ["-D", data, "-U", "postgres", "-A", "trust", "--no-sync", ...locale],
    as,
  );
  const port = await freePort();
  const settings = [
    "listen_addresses=127.0.0.1",
    "unix_socket_directories=",
    "max_connections=300",
    `fsync=${durable}`,
    `full_page_writes=${durable}`,
  ];
  const program = join(programs, "postgres");
  let server: ReturnType<typeof spawn> | undefined;

  async function start() {
    const words = ["-D", data, "-p", String(port), ...settings.flatMap((setting) => ["-c", setting])];
    const child = spawn(program, words, { ...as, stdio: ["ignore", "ignore", "pipe"] });
    server = child;
    await new Promise<void>((resolve, reject) => {
      let log = "";
      const read = (chunk: Buffer) => {
        log += chunk;
        if (!log.includes("ready to accept connections")) return;
        child.stderr.off("data", read).resume();
        resolve();
      };
      child.stderr.on("data", read);
      child.once("exit", () => reject(new Error(`PostgreSQL did not start:\n${log}`)));
    });
  }

  /** `immediate` stops it as a crash would, so that it must recover at its next start. */
  async function stop(mode: "fast" | "immediate" = "fast") {
    if (!server || server.exitCode !== null || server.signalCode !== null) return;
    const exited = once(server, "exit");
    server.kill(mode === "fast" ? "SIGINT" : "SIGQUIT");
    await exited;
  }

  await start();
  return {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    data,
    start,
    stop,
    async close() {
      await stop("immediate");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
