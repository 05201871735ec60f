import type { FormField } from "./form-tree.ts";

export interface FieldProps {
  readonly state: FormField;
}

interface Labelling {
  readonly label: string;
  readonly description: string | undefined;
  readonly error: string | undefined;
  readonly required: boolean;
}

export function labelling({ field, error, required }: FormField): Labelling {
  return { label: field.label, description: field.help ?? undefined, error, required };
}
