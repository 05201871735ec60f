import { parentPort } from "node:worker_threads";
import { readMessage } from "./read.ts";

parentPort?.on("message", async (source: Uint8Array) => {
  const reading = await readMessage(source);
  const files = reading.mail?.files.map(({ bytes }) => bytes) ?? [];
  // Handed over and not copied, unless it shares its memory with others, as a small Buffer does.
  const owned = [reading.safeSource ?? [], files]
    .flat()
    .filter((each) => each.length === each.buffer.byteLength);
  parentPort?.postMessage(
    reading,
    owned.map(({ buffer }) => buffer as ArrayBuffer),
  );
});
