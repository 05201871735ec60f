import type { CellSettings } from "../../../common/field-types/definition.ts";
import { MAX_PLACES } from "../../../common/field-types/number.ts";
import type { FieldType } from "../../../common/protocol/field-type.ts";
import { loosely } from "../../../common/values/cells/words.ts";
import { CURRENCIES } from "../../../common/values/currencies.ts";
import type { Decimal } from "../../../common/values/decimal.ts";
import { magnitude, powerOfTen } from "../../../common/values/decimal.ts";
import { PERCENT_PLACES } from "../../../common/values/percent.ts";
import { caselessKey } from "../../../common/values/text.ts";
import { hasPercentSign } from "../import/percent-columns.ts";
import { type ColumnForm, cellText, lettersOf, linkOf, readCellAs } from "../sheets/cell-values.ts";
import type { Cell } from "../sheets/sheet.ts";
import { isSignOf, MONEY_HEADER, signOfCell, signOfHeader } from "./currency.ts";

/** How the column would be read as numbers, and as dates. Null where its cells leave that open. */
export interface Forms {
  readonly number: ColumnForm | null;
  readonly moment: ColumnForm | null;
}

export interface Guess {
  /** As the specification writes it. */
  readonly type: string;
  /** Whether every row has a value of its own. */
  readonly isDistinct: boolean;
  /** Whether it is distinct, and its header or its cells are like a key's. */
  readonly isKey: boolean;
}

const KEY_HEADER =
  /\b(id|key|code|number|no|nr|ref|reference|sku|isbn|e ?mail|tag|serial|barcode|ean|vin|plate|username|login|código|número)$|nummer$/i;
/** Such as `AT-0042`. */
const KEY_LIKE = /^\p{Lu}{1,6}[-_/]?\d{2,}[\d\p{Lu}/-]*$/u;
/** What people type for want of a value. */
const PLACEHOLDER = /^(n\/?a|n\.a\.|k\.a\.|null|none|tbd|tbc|unknown|[-–—?]+)$/i;
const CODE_HEADER = /\b(zip|post(al)? ?code|plz|phone|tel|telephone|mobile|fax|iban|ean|isbn|sku|code)\b/i;
const PHONE_HEADER = /\b(phone|tel|telephone|mobile|fax)\b/i;
const HOURS_HEADER = /\b(hours?|hrs|duration|spent|worked|overtime|length|stunden|dauer|horas|duración)\b/i;

/** A leading zero or plus, or an E, is part of a code. */
const CODE_LIKE = /^(\+|0\d)|^\d+e\d+$/i;
/** Digits that a format has parted, as in (202) 555-0123. */
const MASKED = /^[^/]*\d[ ()-]+\d[^/]*$/;
const YES_OR_NO = /^(yes|no|y|n|true|false|ja|nein|wahr|falsch|sí|si|oui|non|x|✓)$/i;
/** What a list of choices would need quotes or escapes for is left out. */
const CHOICE_LIKE = /^\p{L}[\p{L}\p{M}\p{N} &/+-]{0,39}$/u;

const MOST_CHOICES = 12;

const LONG_TEXT = 120;

/** With fewer rows than this, cells that all differ may do so by chance. */
const FEWEST_KEYS = 3;

/** Bounds the memory for a column whose header is not like a key's. */
const MOST_KEYS = 100_000;

/**
 * Infers a column's type by elimination: it reads each cell as an import would, and drops the types that
 * fail.
 */
export class ColumnGuess {
  /** The texts such as `N/A` that it holds. */
  readonly placeholders: Set<string> = new Set();
  /** The currencies that its amounts are written with. */
  readonly signs: Set<string> = new Set();
  readonly #header: string;
  readonly #settings: CellSettings;
  readonly #label: string;
  readonly #forms: Forms;
  readonly #possible = new Set([
    "boolean",
    "percent",
    "number",
    "duration",
    "date",
    "date-time",
    "email",
    "url",
    "phone",
    "currency",
  ]);
  /** The distinct texts, by their normalized spelling. Null once they cannot be a list of choices. */
  #choices: Map<string, string> | null = new Map();
  #keys: Set<string> | null = new Set();
  #allKeyLike = true;
  #filled = 0;
  #typed = 0;

  #places = 0;
  #largest = 0n;
  /** Whether something shows that `9:30` is a length of time, and no time of day. */
  #countsHours: boolean;
  /** Of the cells with links. A url keeps the link alone, so it must be all that tells them apart. */
  #linkText: string | undefined;
  /** Whether a number is shown with letters, such as `kg`, that are not the currency's. */
  #hasOtherUnit = false;
  #isLong = false;
  #onlyDigits = true;

  constructor(header: string, label: string, forms: Forms, settings: CellSettings) {
    this.#header = header;
    this.#settings = settings;
    this.#countsHours = HOURS_HEADER.test(label);
    this.#label = label;
    this.#forms = forms;
    if (CODE_HEADER.test(label)) this.#possible.delete("number");
    if (!PHONE_HEADER.test(label)) this.#possible.delete("phone");
    if (!/\b(currency|ccy|währung|moneda)\b/i.test(label)) this.#possible.delete("currency");
  }

  /** Null for an empty cell. */
  see(cell: Cell | null): void {
    const text = cell === null ? "" : cellText(cell).trim();
    const key = caselessKey(loosely(text));
    const isPlaceholder = PLACEHOLDER.test(text);
    if (key === "" || isPlaceholder || this.#keys?.has(key)) this.#keys = null;
    if (cell === null || key === "") return;
    this.#keys?.add(key);
    this.#allKeyLike &&= KEY_LIKE.test(text);
    if (this.#filled++ === MOST_KEYS && !this.#looksLikeKey) this.#keys = null;
    this.#isLong ||= text.length > LONG_TEXT || text.includes("\n");
    if (!this.#choices?.has(key)) this.#choices?.set(key, text.replace(/\s+/g, " "));
    if (!CHOICE_LIKE.test(text) || (this.#choices?.size ?? 0) > MOST_CHOICES) this.#choices = null;
    if (isPlaceholder) {
      this.placeholders.add(text);
      // An empty boolean is false, which is not what was meant.
      this.#possible.delete("boolean");
      return;
    }
    this.#typed++;
    const sign = signOfCell(cell, this.#header);
    if (sign) this.signs.add(sign);
    const letters = sign ? undefined : lettersOf(cell);
    if (letters) this.#hasOtherUnit ||= !isSignOf(letters, this.#settings);
    this.#countsHours ||=
      (typeof cell === "object" && cell.kind === "hours") || /^(-\d+|2[5-9]|[3-9]\d|\d{3,}):/.test(text);
    this.#onlyDigits &&= /^\d+$/.test(text);
    for (const kind of this.#possible) if (!this.#fits(kind, cell, text)) this.#possible.delete(kind);
  }

  get #looksLikeKey(): boolean {
    return KEY_HEADER.test(this.#label) || (this.#allKeyLike && this.#filled >= FEWEST_KEYS);
  }

  /** The kind that fits all cells but the placeholders, if those are not the most. */
  get kind(): string | undefined {
    const possible = this.#typed > 0 && this.#typed * 2 >= this.#filled ? [...this.#possible] : [];
    return possible.find((kind) => kind !== "duration" || this.#countsHours);
  }

  /** Null unless its texts could be a list of choices. */
  get choices(): readonly string[] | null {
    return this.#choices && this.#choices.size > 1 ? [...this.#choices.values()] : null;
  }

  #fits(kind: string, cell: Cell, text: string): boolean {
    const { number, moment } = this.#forms;
    if (kind === "boolean") return YES_OR_NO.test(text);
    if (kind === "currency") return CURRENCIES.includes(text);
    if (kind === "percent") {
      const places = hasPercentSign(cell)
        ? PERCENT_PLACES
        : hasPercentSign(this.#header) && this.signs.size === 0 && PERCENT_PLACES - 2;
      return (
        !!number && !!places && "value" in readCellAs({ ...number, type: { kind: "decimal", places } }, cell)
      );
    }
    if (kind === "number") {
      const isCode =
        CODE_LIKE.test(text) ||
        (typeof cell === "object" && MASKED.test(text) && !number?.convention?.readings(text).some(Boolean));
      return number !== null && !isCode && !hasPercentSign(cell) && this.#seeNumber(number, cell, text);
    }
    if (kind === "url" && linkOf(cell) && !text.startsWith("www.")) {
      this.#linkText ??= text;
      if (this.#linkText !== text) return false;
    }
    const type = { kind } as FieldType;
    // Eight digits may spell a date, but are far more often a number.
    if (kind.startsWith("date"))
      return !!moment && !/^\d+$/.test(text) && "value" in readCellAs({ ...moment, type }, cell);
    return "value" in readCellAs({ type, timeZone: "UTC", convention: null, side: 0 }, cell);
  }

  #seeNumber(form: ColumnForm, cell: Cell, text: string): boolean {
    for (let places = this.#places; places <= MAX_PLACES; places++) {
      const reading = readCellAs({ ...form, type: { kind: "decimal", places } }, cell);
      if (!("value" in reading)) continue;
      const whole = magnitude((reading.value as Decimal).units) / powerOfTen(places);
      // `5.00` shows that the column has cents, though this cell needs none.
      const shown = /[.,](\d\d)\D*$/.exec(text)?.[1]?.length ?? 0;
      this.#places = Math.max(places, shown);
      if (whole > this.#largest) this.#largest = whole;
      return this.#largest < powerOfTen(Math.min(15, 18 - this.#places));
    }
    return false;
  }

  /** `moneyPlaces` is the currency's. `nulls` are the placeholders that the import will read as empty. */
  guess(moneyPlaces: number, nulls: ReadonlySet<string>): Guess {
    const isDistinct = this.#keys !== null && this.#filled > 1;
    const isKey = isDistinct && this.#looksLikeKey;
    const kind = [...this.placeholders].every((text) => nulls.has(text)) ? this.kind : undefined;
    return { type: this.#typeOf(kind, isKey, moneyPlaces), isDistinct, isKey };
  }

  #typeOf(kind: string | undefined, isKey: boolean, moneyPlaces: number): string {
    // The keys 1.1 and 1.10 are the same number.
    if (kind === "number" && isKey && !this.#onlyDigits) return "text";
    if (kind === "number") {
      const sign = [...this.signs][0] ?? signOfHeader(this.#header);
      const isAmount = sign ? isSignOf(sign, this.#settings) : MONEY_HEADER.test(this.#label);
      const isMoney = isAmount && this.#places <= moneyPlaces && !hasPercentSign(this.#header);
      if (isMoney && !isKey && !this.#hasOtherUnit) return "money";
      return this.#places === 0 ? "integer" : `decimal(${this.#places})`;
    }
    if (kind) return kind;
    const { choices } = this;
    const repeats = choices && this.#filled >= choices.length * 2;
    if (repeats && !/\bname\b/i.test(this.#label)) return `one of ${choices.join(", ")}`;
    return this.#isLong ? "long text" : "text";
  }
}

/**
 * The placeholders to read as empty. An import empties them in every column, so one is left alone if a column of text
 * has it too, where `NA` may be Namibia.
 */
export function nullsOf(columns: readonly ColumnGuess[]): Set<string> {
  const nulls = new Set(columns.flatMap(({ placeholders }) => [...placeholders]));
  for (let size = -1; size !== nulls.size; ) {
    size = nulls.size;
    for (const { kind, placeholders } of columns) {
      const texts = [...placeholders];
      if (!kind || !texts.every((text) => nulls.has(text))) for (const text of texts) nulls.delete(text);
    }
  }
  return nulls;
}
