// No standard marks what a reply quotes. Most programs put `>` before each line, under a line that says who wrote it.
// Outlook puts a block of headers above it, and leaves the rest as it was.

const REPLY_SUBJECT = /^(?:re|aw|sv|antw|odp|r|res|rif)\s?:/i;
const FORWARD_SUBJECT = /^(?:\[[^\]]*\]\s?)?(?:fwd?|wg|rv|tr|enc|doorst|vb|pd|i)\s?:/i;
const FORWARD_MARK =
  /^(?:> ?)?(?:-+ ?(?:forwarded message|weitergeleitete nachricht|mensaje reenviado|message transféré)|begin forwarded message|anfang der weitergeleiteten|inicio del mensaje reenviado)/i;

function header(names: string): RegExp {
  return new RegExp(`^\\*?(?:${names})\\s?[:：]`, "i");
}

const FROM_HEADER = header("from|von|de|van|da|od|från|fra|lähettäjä|от|差出人|发件人|寄件者|보낸 사람");
const DATE_HEADER = header(
  "sent|date|gesendet|datum|enviad[oa](?: el| em)?|fecha|envoyé|verzonden|inviato|data|skickat|sendt|wysłan[eo]|odesláno|" +
    "lähetetty|отправлено|送信日時|发送时间|寄件日期|보낸 날짜",
);
const SUBJECT_HEADER = header(
  "subject|betreff|asunto|assunto|objet|onderwerp|oggetto|temat|předmět|ämne|emne|aihe|тема|件名|主题|主旨|제목",
);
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
  return [DATE_HEADER, SUBJECT_HEADER].every((name) => block.some((line) => name.test(line)));
}

function dropLast(lines: string[], isDropped: (line: string) => boolean): void {
  while (lines.length > 0 && isDropped((lines.at(-1) as string).trim())) lines.pop();
}

function isDated(line = ""): boolean {
  return /\d[:.]\d\d/.test(line) && /\d{4}|\d[./]\d\d?[./]\d/.test(line);
}

function hasAddress(line = ""): boolean {
  return /@[\w.-]{1,253}>/.test(line);
}

function endsInColon(line = ""): boolean {
  return /[:：]$/.test(line.trim());
}

/** `On 2 March 2026 at 09:00, Ann wrote:`, in any language: a year, a time or an address, and a colon. Gmail wraps it. */
function dropAttribution(lines: string[]): void {
  const end = lines.findLastIndex((line) => line.trim() !== "");
  if (!endsInColon(lines[end])) return;
  if (isDated(lines[end])) lines.length = end;
  else if (isDated(lines[end - 1]) && hasAddress(`${lines[end - 1]}${lines[end]}`)) lines.length = end - 1;
  else if (hasAddress(lines[end])) lines.length = end;
}

/** A reply's own words, those between the quotations too. Any other message, and what is forwarded, stays whole. */
export function withoutQuoted(text: string, subject: string, namesEarlierMail: boolean): string {
  if (FORWARD_SUBJECT.test(subject) || !(namesEarlierMail || REPLY_SUBJECT.test(subject))) return text;
  // Gmail may wrap an attribution just before the `>` that closes its address.
  const lines = text.replace(/(@[\w.-]{1,253})\n(>(?: \S{1,20})?:)$/gm, "$1$2").split("\n");
  const lastQuoted = lines.findLastIndex(isQuoted);
  let kept: string[] = [];
  for (const [index, line] of lines.entries()) {
    // Apple Mail quotes what it forwards. Further into a quotation, the mark belongs to an earlier mail.
    if (FORWARD_MARK.test(line) && !isQuoted(lines[index - 1] ?? "")) {
      kept = kept.concat(lines.slice(index));
      break;
    }
    // Yahoo and Outlook for Mac say who wrote it, and mark no line.
    const beginsUnmarked = index > lastQuoted && endsInColon(line) && isDated(line) && hasAddress(line);
    if (beginsUnmarked || beginsHeaders(lines, index)) {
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
