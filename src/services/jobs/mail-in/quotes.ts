// No standard marks what a reply quotes. Most programs put `>` before each line, under a line that says who wrote it.
// Outlook puts a block of headers above it, and leaves the rest as it was.

const REPLY_SUBJECT = /^(?:re|aw|sv|antw|odp|r|res|rif)\s?:/i;
const FORWARD_SUBJECT = /^(?:\[[^\]]*\]\s?)?(?:fwd?|wg|rv|tr|enc|doorst|vb|pd|i)\s?:/i;
const FORWARD_MARK =
  /^(?:> ?)?(?:-+ ?(?:forwarded message|weitergeleitete nachricht|mensaje reenviado|message transféré)|begin forwarded message|anfang der weitergeleiteten|inicio del mensaje reenviado)/i;

const FROM_HEADER = /^\*?(?:from|von|de|van|da|od|från|fra)\s?:/i;
const DATE_HEADER =
  /^\*?(?:sent|date|gesendet|datum|enviado(?: el)?|enviada em|fecha|envoyé|verzonden|inviato|data|skickat|sendt)\s?:/i;
const SUBJECT_HEADER = /^\*?(?:subject|betreff|asunto|assunto|objet|onderwerp|oggetto|temat|ämne|emne)\s?:/i;
/** A rule, or words between dashes, as in `-----Original Message-----`. */
const SEPARATOR = /^(?:_{5,}|-{5,}(?:[^-]+-{5,})?)$/;

/** From, the date, To, Cc and Subject, some of which may be wrapped. */
const HEADER_LINES = 10;

function isQuoted(line: string): boolean {
  return line.startsWith(">");
}

function beginsHeaders(lines: readonly string[], index: number): boolean {
  if (!FROM_HEADER.test(lines[index] ?? "")) return false;
  const block = lines.slice(index, index + HEADER_LINES);
  return [DATE_HEADER, SUBJECT_HEADER].every((header) => block.some((line) => header.test(line)));
}

function dropLast(lines: string[], isDropped: (line: string) => boolean): void {
  while (lines.length > 0 && isDropped((lines.at(-1) as string).trim())) lines.pop();
}

/** `On 2 March 2026 at 09:00, Ann wrote:`, in any language: a year, a time or an address, and a colon. Gmail wraps it. */
function dropAttribution(lines: string[]): void {
  const end = lines.findLastIndex((line) => line.trim() !== "");
  if (!/[:：]$/.test(lines[end]?.trim() ?? "")) return;
  const isDated = (line = ""): boolean => /\d[:.]\d\d/.test(line) && /\d{4}|\d[./]\d\d?[./]\d/.test(line);
  const hasAddress = (line = ""): boolean => /@[\w.-]+>/.test(line);
  if (isDated(lines[end])) lines.length = end;
  else if (isDated(lines[end - 1]) && hasAddress(`${lines[end - 1]}${lines[end]}`)) lines.length = end - 1;
  else if (hasAddress(lines[end])) lines.length = end;
}

/** A reply's own words, those between the quotations too. Any other message, and what is forwarded, stays whole. */
export function withoutQuoted(text: string, subject: string, namesEarlierMail: boolean): string {
  if (FORWARD_SUBJECT.test(subject) || !(namesEarlierMail || REPLY_SUBJECT.test(subject))) return text;
  // Gmail may wrap an attribution just before the `>` that closes its address.
  const lines = text.replace(/(@[\w.-]{1,253})\n(>(?: \S{1,20})?:)$/gm, "$1$2").split("\n");
  let kept: string[] = [];
  for (const [index, line] of lines.entries()) {
    // Apple Mail quotes what it forwards. Further into a quotation, the mark belongs to an earlier mail.
    if (FORWARD_MARK.test(line) && !isQuoted(lines[index - 1] ?? "")) {
      kept = kept.concat(lines.slice(index));
      break;
    }
    if (beginsHeaders(lines, index)) {
      dropLast(kept, (last) => last === "" || SEPARATOR.test(last));
      break;
    }
    if (!isQuoted(line)) kept.push(line);
    else if (!isQuoted(lines[index - 1] ?? "")) {
      dropLast(kept, (last) => last === "");
      dropAttribution(kept);
      kept.push("");
    }
  }
  return kept
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}
