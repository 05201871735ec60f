import type { Decimal } from "../../../src/common/values/decimal.ts";
import type { Value } from "../../../src/common/values/value.ts";
import type { Field } from "../../../src/language/model/model.ts";
import type { Data, Handle } from "./data.ts";
import type { Write } from "./write.ts";

// docs/language.md, "Currencies". The generator's paths lead through stored fields alone.

const PLACES: Readonly<Record<string, number>> = { JPY: 0, KWD: 3 };

function placesOf(currency: Value): number {
  return PLACES[currency as string] ?? 2;
}

export function amountJson(amount: Decimal, currency: Value): string {
  return amount.toFixed(Math.max(placesOf(currency), amount.toString().split(".")[1]?.length ?? 0));
}

/** Null from the first field that is empty, or that does not show. */
export function along(
  data: Data,
  id: string,
  [name = "", ...rest]: readonly string[],
  shows = (_id: string, _field: string): boolean => true,
): Value {
  const value = data.rows.has(id) && shows(id, name) ? data.get(id, name) : null;
  return value === null || rest.length === 0 ? value : along(data, (value as Handle).id, rest, shows);
}

/** The code with which a write is refused for this field of this record, if any. */
export function currencyFailure({ data, before }: Write, id: string, field: Field): string | null {
  const { type, name, formula } = field;
  const amount = type.kind === "money in" ? (data.get(id, name) as Decimal | null) : null;
  if (type.kind !== "money in" || amount === null) return null;
  const [was, currency] = [along(before, id, type.path), along(data, id, type.path)];
  const fits = amount.fitsPlaces(placesOf(currency));
  // A formula that does not fit is made from an amount that does not, which refuses the write.
  if (formula && !formula.frozenWhen) return null;
  const isHeld = !formula || data.holds(formula.frozenWhen, { this: data.handle(id) });
  let [holder, steps] = [data.row(id).entity, 1];
  for (; holder.parent?.field === type.path[steps - 1]; steps++)
    holder = data.spec.entities.get(holder.parent?.entity ?? "") ?? holder;
  const own = (at: Data): string => {
    const value = along(at, id, type.path.slice(0, steps));
    return String((value as Handle | null)?.id ?? value);
  };
  const wasHeld = isHeld && was !== null && (!formula || before.isFrozen(id, field));
  if (wasHeld && was !== currency && own(before) === own(data)) return "IN_USE";
  return fits ? null : "INVALID";
}
