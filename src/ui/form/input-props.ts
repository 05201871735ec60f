import { t } from "../i18n/index.ts";
import type { FormField } from "./form-tree.ts";

export interface FieldProps {
  readonly state: FormField;
}

interface Labelling {
  readonly label: string;
  readonly description: string | undefined;
  readonly error: string | undefined;
  readonly required: boolean;
  readonly "data-slot": string;
}

export function labelling({ field, edit, error, required, slot }: FormField): Labelling {
  const description = edit?.followed ? t.form.followed : (field.help ?? undefined);
  return { label: field.label, description, error, required, "data-slot": slot };
}
