import type { FieldKind, FieldType, FieldTypeOf } from "../../common/protocol/field-type.ts";
import { BOOLEAN } from "./boolean.ts";
import { ANY_OF, CURRENCY, ONE_OF } from "./choice.ts";
import { DATE, DATE_TIME } from "./date.ts";
import type { FieldUi } from "./definition.ts";
import { DURATION } from "./duration.ts";
import { FILE, FILES } from "./file.ts";
import { DECIMAL, INTEGER, MONEY, MONEY_IN } from "./number.ts";
import { PERCENT } from "./percent.ts";
import { MANY, PART_OF, PARTS, REFERENCE, REFERRERS } from "./relation.ts";
import { EMAIL, LONG_TEXT, PHONE, SEQUENCE, TEXT, WEB_ADDRESS } from "./text.ts";

const FIELD_UI: { readonly [Kind in FieldKind]: FieldUi<FieldTypeOf<Kind>> } = {
  text: TEXT,
  "long text": LONG_TEXT,
  email: EMAIL,
  url: WEB_ADDRESS,
  phone: PHONE,
  boolean: BOOLEAN,
  date: DATE,
  "date-time": DATE_TIME,
  file: FILE,
  files: FILES,
  integer: INTEGER,
  decimal: DECIMAL,
  percent: PERCENT,
  money: MONEY,
  currency: CURRENCY,
  "money in": MONEY_IN,
  duration: DURATION,
  "one of": ONE_OF,
  "any of": ANY_OF,
  sequence: SEQUENCE,
  "part of": PART_OF,
  many: MANY,
  reference: REFERENCE,
  parts: PARTS,
  referrers: REFERRERS,
};

/** Its methods are to be given the same `type`. */
export function uiOf(type: FieldType): FieldUi {
  return FIELD_UI[type.kind];
}
