import { type Sections, specOf } from "../../runtime/engine/support.ts";

/** As `specOf`, in which `[[name]]` stands for a template. Its lines are kept as they are, in a block quote. */
export function specWith(sections: Sections, templates: Record<string, string>) {
  return specOf(sections).replace(/\[\[(\w+)\]\]/g, (_, name) =>
    (templates[name] ?? "").replace(/^/gm, "> "),
  );
}

export const ORDER = `
  ### Supplier
  Field | Type
  Name | text
  Rating | text
  ### Order
  Field | Type | Formula
  Name | text
  Note | long text
  Supplier | Supplier
  Secret | text
  Total | money | sum(lines.amount)
  Currency | currency
  Copy | file
  Papers | files
  ### Line
  Field | Type
  Order | part of Order as lines
  What | long text
  Amount | money
  Margin | integer
  Abroad | money in order.currency`;
