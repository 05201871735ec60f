import { randomBytes, randomInt } from "node:crypto";

const ID = /^[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}$/;
const COUNTER_VALUES = 0x1000;

export function isId(text: unknown): text is string {
  return typeof text === "string" && ID.test(text);
}

const RANDOM_DIGITS = 16;
let random = { digits: "", used: 0 };

/** The variant and 62 random bits. They are fetched for many ids at once, which is several times quicker than `randomUUID`. */
function randomEnd(): string {
  if (random.used === random.digits.length)
    random = { digits: randomBytes(64 * RANDOM_DIGITS).toString("hex"), used: 0 };
  const { digits, used } = random;
  random.used += RANDOM_DIGITS;
  const variant = "89ab"[Number.parseInt(digits.charAt(used), 16) % 4];
  return `-${variant}${digits.slice(used + 1, used + 4)}-${digits.slice(used + 4, used + RANDOM_DIGITS)}`;
}

function prefixOf(time: number): string {
  const hex = time.toString(16).padStart(12, "0");
  return `${hex.slice(0, 8)}-${hex.slice(8)}-7`;
}

/**
 * Makes UUIDv7s that sort in the order they were made, by a counter within each millisecond
 * (RFC 9562, section 6.2, method 1).
 */
export function idMaker(clock: () => number): () => string {
  let time = 0;
  let counter = 0;
  let lastReading = 0;
  let printed = { time, prefix: prefixOf(time) };
  return () => {
    const reading = clock();
    if (reading > time || reading < lastReading) {
      time = reading;
      counter = randomInt(COUNTER_VALUES / 2);
    } else if (++counter === COUNTER_VALUES) {
      time++;
      counter = 0;
    }
    lastReading = reading;
    if (printed.time !== time) printed = { time, prefix: prefixOf(time) };
    return `${printed.prefix}${counter.toString(16).padStart(3, "0")}${randomEnd()}`;
  };
}
