import { TimeSlice } from "../../runtime/storage/time-slice.ts";

// Files are read and written on the main thread, so in pieces that take well under a millisecond.

const PIECE_BYTES = 4096;

/** Gives way to other requests between two items, when their maker and their user have had the thread for a slice. */
export async function* givingWay<Item>(items: Iterable<Item> | AsyncIterable<Item>): AsyncGenerator<Item> {
  const slice = new TimeSlice();
  for await (const item of items) {
    if (slice.isOver) await slice.giveWay();
    yield item;
  }
}

export async function* bytesInPieces(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const slice = new TimeSlice();
  for await (const chunk of chunks) {
    for (let start = 0; start < chunk.length; start += PIECE_BYTES) {
      if (slice.isOver) await slice.giveWay();
      yield chunk.subarray(start, start + PIECE_BYTES);
    }
  }
}

/** Splits each page of records into runs of about `length` characters. */
export async function* recordsInPieces(
  pages: AsyncIterable<readonly string[]>,
  length: number,
): AsyncGenerator<readonly string[]> {
  for await (const page of pages) {
    let [start, size] = [0, 0];
    for (const [index, record] of page.entries()) {
      size += record.length;
      if (size < length && index < page.length - 1) continue;
      yield page.slice(start, index + 1);
      [start, size] = [index + 1, 0];
    }
  }
}
