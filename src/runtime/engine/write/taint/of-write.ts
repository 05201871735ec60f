import { actionRowsOf } from "../../../../language/model/inventory.ts";
import { fieldOf } from "../../../../language/model/lookup.ts";
import type { Field } from "../../../../language/model/model.ts";
import type { Transaction } from "../transaction.ts";
import { Taint, type Unsaved } from "./taint.ts";

/** What an analysis needs to know of the request. Most writes are stored and never analysed. */
export interface Request extends Omit<Unsaved, "amongOthers" | "supplied"> {
  readonly supplied: readonly { readonly field: Field }[];
}

const taints = new WeakMap<Transaction, Taint>();

/** For a write that has made all its changes and will be undone. Null if it has changed nothing. */
export function taintOf(transaction: Transaction): Taint | null {
  const known = taints.get(transaction);
  const request = known ? null : (transaction.drafted ?? actionOrDelete(transaction));
  if (!request) return known ?? null;
  const supplied = new Set(request.supplied.map(({ field }) => field));
  const taint = new Taint(transaction, {
    ...request,
    supplied,
    amongOthers: transaction.actor.channel === "import",
  });
  taints.set(transaction, taint);
  return taint;
}

function actionOrDelete({ taken, touched }: Transaction): Request | null {
  const record = [...taken.keys(), ...touched].find(({ definition }) => !definition.parent);
  if (!record) return null;
  const action = taken.get(record)?.[0]?.name;
  const rows = actionRowsOf(record.definition).filter((each) => each.action.name === action);
  const asked = rows.flatMap(({ row }) =>
    row.asks.map(({ field }) => ({ field: fieldOf(record.definition, field) })),
  );
  return { record, action, supplied: asked };
}
