import { createHash } from "node:crypto";
import type { Assurance, CheckedPromise } from "../../common/protocol/assurance.ts";
import { compileSpec } from "../../language/compiler/compile.ts";
import type { Diagnostic } from "../../language/compiler/diagnostics.ts";
import { entityOf } from "../../language/model/lookup.ts";
import type { Model } from "../../language/model/model.ts";
import { rightsOf } from "./rights.ts";
import { readWording } from "./wording.ts";

/** What the assurance report says that needs no solver. */
export interface SpecDescription
  extends Pick<Assurance, "name" | "sha256" | "roles" | "constants" | "entities"> {
  /** For each promise, in the file's order. */
  readonly terms: readonly Pick<CheckedPromise, "entity" | "never" | "when">[];
  /** The compiler's. */
  readonly warnings: readonly Diagnostic[];
}

export function describeSpec(model: Model): SpecDescription {
  const wording = readWording(model);
  return {
    name: model.name,
    sha256: createHash("sha256").update(model.source).digest("hex"),
    terms: model.promises.map((promise) => ({
      entity: entityOf(model, promise.entity).label,
      never: wording.cell(promise, "Never") ?? "",
      when: wording.cell(promise, "When"),
    })),
    warnings: compileSpec(model.source).diagnostics,
    roles: [
      { name: "Anyone", who: "" },
      { name: "Member", who: "" },
      ...model.roles.map(({ label, who }) => ({ name: label, who })),
    ],
    constants: [...model.constants].flatMap(([name, constant]) => {
      const value = wording.cell(constant, "Value");
      return value === null ? [] : { name, value };
    }),
    entities: rightsOf(model, wording),
  };
}
