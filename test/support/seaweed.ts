import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { AwsClient } from "aws4fetch";
import { vi } from "vitest";
import { findSeaweed } from "../../scripts/system-packages.js";
import { freePort } from "./postgres-server.ts";

const KEY = { accessKeyId: "test-key", secretAccessKey: "test-secret" };

/** A real S3 server with one bucket, on free loopback ports, in a temporary folder. */
export async function startSeaweed() {
  const folder = mkdtempSync(join(tmpdir(), "ninefold-s3-"));
  const credentials = [{ accessKey: KEY.accessKeyId, secretKey: KEY.secretAccessKey }];
  const identities = [{ name: "test", credentials, actions: ["Admin", "Read", "Write", "List"] }];
  writeFileSync(join(folder, "s3.json"), JSON.stringify({ identities }));
  const flags = ["master", "volume", "filer", "s3"].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const ports = new Map(await Promise.all(flags.map(async (flag) => [flag, await freePort()] as const)));
  const words = [
    ...["server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"],
    ...["-master.volumeSizeLimitMB=64", "-volume.max=20", "-volume.minFreeSpace=0", "-master.raftHashicorp"],
    ...["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"],
    ...["filer", "s3"].map((part) => `-${part}.localSocket=${join(folder, `${part}.sock`)}`),
    ...[...ports].map(([flag, port]) => `-${flag}=${port}`),
  ];
  const child = spawn(findSeaweed() ?? "weed", words, {
    cwd: folder,
    env: { HOME: folder, TMPDIR: folder },
    stdio: "ignore",
  });
  const exited = once(child, "exit");
  const bucket = `http://127.0.0.1:${ports.get("s3.port")}/files`;
  const client = new AwsClient({ ...KEY, service: "s3", region: "us-east-1", retries: 0 });

  async function close() {
    child.kill("SIGKILL");
    await exited;
    rmSync(folder, { recursive: true, force: true });
  }

  async function probe() {
    await client.fetch(bucket, { method: "PUT" });
    const { ok, status } = await client.fetch(`${bucket}/probe`, { method: "PUT", body: "x" });
    if (!ok) throw new Error(`SeaweedFS answers ${status}`);
  }

  await vi.waitFor(probe, { timeout: 90_000, interval: 200 }).catch(async (error) => {
    await close();
    throw error;
  });
  return {
    close,
    env: (prefix: string) => ({
      NINEFOLD_S3_URL: `${bucket}/${prefix}`,
      NINEFOLD_S3_ACCESS_KEY_ID: KEY.accessKeyId,
      NINEFOLD_S3_SECRET_ACCESS_KEY: KEY.secretAccessKey,
    }),
    /** The names of the objects under a prefix. */
    async objects(prefix: string) {
      const listing = await (await client.fetch(`${bucket}?list-type=2&prefix=${prefix}/`)).text();
      return [...listing.matchAll(/<Key>[^<]*\/([^<]+)<\/Key>/g)].map(([, name]) => name).sort();
    },
  };
}
