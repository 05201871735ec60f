/** A clock that stands still until it is moved: `startApp(text, { clock: clock.now })`. */
export function testClock(iso: string) {
  let time = Date.parse(iso);
  return {
    now: () => time,
    advance(milliseconds: number) {
      time += milliseconds;
    },
  };
}

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
