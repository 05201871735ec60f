import type { Writable } from "node:stream";
import { promisify } from "node:util";
import { piecesOf } from "../large-bytes.ts";

const BIND = Buffer.from("B");

function integer(bytes: 2 | 4, value: number): Buffer {
  const buffer = Buffer.alloc(bytes);
  buffer.writeIntBE(value, 0, bytes);
  return buffer;
}

/**
 * Sends the protocol's Bind message a piece at a time, where pg would copy all of it several times in one go.
 * As in pg's, a buffer goes in binary form, and all else, with the results, as text.
 */
export async function bindInPieces(
  stream: Writable,
  statement: string,
  values: readonly (Buffer | string | null)[],
): Promise<void> {
  const count = integer(2, values.length);
  const body = [
    // The portal has no name.
    Buffer.from(`\0${statement}\0`),
    count,
    ...values.map((value) => integer(2, Buffer.isBuffer(value) ? 1 : 0)),
    count,
    ...values.flatMap((value) => {
      const bytes = typeof value === "string" ? Buffer.from(value) : value;
      return bytes ? [integer(4, bytes.length), bytes] : [integer(4, -1)];
    }),
    integer(2, 0),
  ];
  const length = body.reduce((sum, each) => sum + each.length, 4);
  const write = promisify<Uint8Array, void>(stream.write).bind(stream);
  for await (const piece of piecesOf([BIND, integer(4, length), ...body])) await write(piece);
}
