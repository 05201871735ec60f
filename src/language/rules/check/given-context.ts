import { variable } from "../build.ts";
import type { Rule } from "../tree.ts";
import type { Type } from "../types.ts";
import { JSON_TYPE } from "./conform.ts";

/**
 * A variable with typed entries, as a message's `request` is. No back end reads a context, so its value is JSON, and
 * its name stands for a context that is written out, with each entry read from there.
 */
export function givenContext(name: string, type: Type & { readonly kind: "context" }): Rule {
  const items = [...type.entries].map(
    ([key, entry]): Rule => ({
      kind: "json-as",
      of: { kind: "json-get", of: variable(name, JSON_TYPE), key, type: JSON_TYPE },
      type: entry,
    }),
  );
  return { kind: "context", keys: [...type.entries.keys()], items, type };
}
