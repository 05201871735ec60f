import type { FieldDescription } from "../../../common/protocol/app.ts";
import type { FormField } from "../../form/form-tree.ts";

/** What a form's input needs, for a field that stands outside a form. */
export function singleField(
  field: FieldDescription,
  state: Pick<FormField, "value" | "edit" | "error" | "set"> & Partial<FormField>,
): FormField {
  const { name, required } = field;
  return { field, path: name, slot: name, required, writable: true, hidden: false, parts: null, ...state };
}
