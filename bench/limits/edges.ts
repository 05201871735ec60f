import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { HttpClient, HttpReply } from "../../test/support/http.ts";
import { CLI, idOf, PRODUCTS, type Server, SPEC } from "./server.ts";

const MB = 1024 * 1024;

export interface Edge {
  readonly name: string;
  readonly limit: number;
  /** What a refusal must say. */
  readonly names: RegExp;
  /** Builds an input of this size, and gives the function that sends it, which alone is timed. */
  prepare(size: number): () => Promise<Pick<HttpReply, "status" | "text">>;
}

export function requestEdges({ users: { sender } }: Server): Edge[] {
  const post = (entity: string, json: string): (() => Promise<HttpReply>) => {
    const bytes = Buffer.from(json);
    return () => sender.post(`/api/records/${entity}`, bytes, { "content-type": "application/json" });
  };
  const list = (query: Record<string, string>) => (): Promise<HttpReply> =>
    sender.get(`/api/records/product?${new URLSearchParams(query)}`);
  const order = (count: number, products: number): (() => Promise<HttpReply>) => {
    const lines = Array.from({ length: count }, (_, at) => ({
      product: idOf(1 + (at % products)),
      quantity: 1,
    }));
    return post("order", JSON.stringify({ lines }));
  };
  const words = Array.from({ length: MB / 2 }, (_, at) => at.toString(36)).join(" ");
  const filled = (size: number, start: string, unit: string, end: string): string =>
    (start + unit.repeat((size - start.length - end.length) / unit.length) + end).padEnd(size);
  const body = { limit: 2 * MB, names: /MAX_BODY_MB/ };
  const parts = { limit: 2000, names: /MAX_PARTS/ };
  return [
    {
      name: "Body: different words to index",
      ...body,
      prepare: (size) => post("product", JSON.stringify({ name: words.slice(0, 99_000) }).padEnd(size)),
    },
    {
      name: "Body: exact numbers, previewed",
      ...body,
      prepare: (size) => post("product/preview", filled(size, '{"name":[[', "0.1,", "1]]}")),
    },
    {
      name: "Upload",
      limit: 25 * MB,
      names: /MAX_UPLOAD_MB/,
      prepare: (size) => () => sender.upload("scan.bin", Buffer.alloc(size, "\r\n--")),
    },
    { name: "Page size", limit: 500, names: /MAX_PAGE_SIZE/, prepare: (size) => list({ limit: `${size}` }) },
    { name: "Parts: a product each", ...parts, prepare: (size) => order(size, PRODUCTS) },
    { name: "Parts: all of one product", ...parts, prepare: (size) => order(size, 1) },
    {
      name: "Where: characters",
      limit: 2000,
      names: /2,?000/,
      prepare: (size) => list({ where: `${filled(size - 5, "", "stock*stock/7=1 or ", "")}false` }),
    },
    {
      name: "Where: levels",
      limit: 32,
      names: /32/,
      prepare: (size) => list({ where: `${"(".repeat(size)}stock${"+1)".repeat(size)} < 0` }),
    },
    {
      name: "Effects: depth",
      limit: 16,
      names: /16 deep/,
      prepare: (left) => post("echo", JSON.stringify({ left })),
    },
  ];
}

/** `ninefold check`, with the time that Node takes to start. */
export function specificationEdges(folder: string): Edge[] {
  const text = readFileSync(SPEC, "utf8");
  const edge = (name: string, before: string, start: string, unit: (at: number) => string): Edge => ({
    name: `Specification: ${name}`,
    limit: 5 * MB,
    names: /5 MB/,
    prepare(size) {
      let added = start;
      for (let at = 0; text.length + added.length < size - 1000; at++) added += unit(at);
      const file = join(folder, "large.md");
      writeFileSync(file, text.replace(before, `${added}\n${before}`).padEnd(size, "\n"));
      return async () => {
        const { status, stdout, stderr } = spawnSync(process.execPath, [...CLI, "check", file], {
          encoding: "utf8",
          maxBuffer: 100 * MB,
        });
        return { status: status === 0 ? 200 : status === 1 ? 400 : 500, text: stdout + stderr };
      };
    },
  });
  return [
    edge("marked-up prose", "## 2.", "", () => "*a* [b](/c) `d` **e _f_**\n\n"),
    edge(
      "starting rows",
      "### Order",
      "#### Starts with\n\n| Name | Stock |\n| - | - |\n",
      (at) => `| p${at} | ${at} |\n`,
    ),
  ];
}

/** Sends requests until one is refused. */
export async function untilRefused(
  client: HttpClient,
): Promise<{ allowed: number; ms: number; text: string }> {
  let allowed = 0;
  async function keepSending(): Promise<{ ms: number; text: string }> {
    while (allowed < 20_000) {
      const began = performance.now();
      const { status, text } = await client.get("/api/records/nothing");
      if (status === 429) return { ms: performance.now() - began, text };
      allowed++;
    }
    return { ms: Number.NaN, text: "" };
  }
  const [refusal] = await Promise.all([keepSending(), ...Array.from({ length: 15 }, keepSending)]);
  return { allowed, ...refusal };
}
