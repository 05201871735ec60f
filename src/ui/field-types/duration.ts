import { parseDuration } from "../../common/values/duration.ts";
import { formatHours } from "../../common/values/format.ts";
import { hoursText, isoHours, parseHours } from "../../common/values/hours.ts";
import { t } from "../i18n/index.ts";
import type { FieldUi } from "./definition.ts";
import { comparisons, DECIMAL } from "./number.ts";

/** A whole number is that many hours. `7.30` is refused, since some mean 7:30 by it and some 7:18. */
function parse(text: string): string | null {
  const ms = parseHours(text) ?? parseHours(`${text.trim()}:00`);
  return ms === null ? null : isoHours(ms);
}

function shown(value: unknown, show: (ms: number) => string = hoursText): string {
  const ms = parseDuration(String(value));
  return ms === null ? String(value) : show(ms);
}

const OPERATORS = comparisons(
  {
    control: "typed",
    name: "duration",
    attributes: { type: "text" },
    numeral: null,
    parse,
    print: (value) => shown(value),
    parseError: () => t.form.notHours,
  },
  "duration(¤)",
);

export const DURATION: FieldUi = {
  ...DECIMAL,
  format: (_, value) => shown(value, formatHours),
  input: () => ({
    kind: "parsed",
    // A phone's numeric keyboard has no colon.
    inputMode: "text",
    prefix: null,
    placeholder: "0:00",
    parse(text) {
      const value = parse(text);
      return value ? { value } : { parseError: t.form.notHours };
    },
    print: (value) => shown(value),
  }),
  operators: () => OPERATORS,
  equalsRule: (path, key) => `${path} = duration("${key}")`,
};
