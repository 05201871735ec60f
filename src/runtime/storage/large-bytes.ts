import { TimeSlice } from "./time-slice.ts";

// To copy or hash a file of 25 MB in one go holds up every other request for tens of milliseconds.

/** A value of this length takes about a millisecond to store. */
export const LARGE_BYTES: number = 256 * 1024;

export const PIECE_BYTES: number = 64 * 1024;

/** The bytes in order. It gives way to other requests in between. */
export async function* piecesOf(chunks: readonly Uint8Array[]): AsyncGenerator<Uint8Array> {
  const slice = new TimeSlice();
  for (const chunk of chunks) {
    for (let start = 0; start < chunk.length; start += PIECE_BYTES) {
      if (slice.isOver) await slice.giveWay();
      yield chunk.subarray(start, start + PIECE_BYTES);
    }
  }
}

/** The result has a buffer of its own, which can be transferred to a thread. */
export async function concatInSlices(chunks: readonly Uint8Array[]): Promise<Buffer<ArrayBuffer>> {
  const whole = Buffer.allocUnsafeSlow(chunks.reduce((sum, { length }) => sum + length, 0));
  let filled = 0;
  for await (const piece of piecesOf(chunks)) {
    whole.set(piece, filled);
    filled += piece.length;
  }
  return whole;
}

export function isLargeBytes(value: unknown): value is Uint8Array<ArrayBuffer> {
  return value instanceof Uint8Array && value.length > LARGE_BYTES;
}
