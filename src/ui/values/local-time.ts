const MINUTE_MS = 60_000;

/** An instant on the viewer's clock, as a `datetime-local` input holds it. */
export function toLocalTime(instant: string | Date): string {
  const date = new Date(instant);
  return new Date(date.getTime() - date.getTimezoneOffset() * MINUTE_MS).toISOString().slice(0, 16);
}

/** Null for a time that the viewer's clock never shows, such as one skipped in spring. */
export function fromLocalTime(text: string): string | null {
  const date = new Date(text);
  return Number.isNaN(date.getTime()) || toLocalTime(date) !== text.slice(0, 16) ? null : date.toISOString();
}

/** The viewer's calendar day at an instant. */
export function localDay(instant: string | Date): string {
  return toLocalTime(instant).slice(0, 10);
}
