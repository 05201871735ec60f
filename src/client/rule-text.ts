/** Text as a literal for a `where` rule. Curly quotes are escaped too, since rules accept them as quotes. */
export function quote(text: string): string {
  return JSON.stringify(text).replace(/[\u2018-\u201f]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
}
