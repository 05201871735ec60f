import { fieldOf } from "../../language/model/lookup.ts";
import type { Entity, UniqueKey } from "../../language/model/model.ts";
import { clashRule } from "../../language/model/unique.ts";
import { allOf, anyOf } from "../../language/rules/build.ts";
import type { Comparison, Question } from "./comparison.ts";
import type { RequestFootprint } from "./footprint.ts";
import { otherThan } from "./pairing.ts";
import type { Way } from "./permissions.ts";

/** For each Unique that the allowing version has too, but with `exactly`: can this write reach it? */
export function uniqueQuestions(comparison: Comparison, way: Way, write: RequestFootprint): Question[] {
  const { other, otherWays } = comparison;
  return [...other.model.entities.values()].flatMap((theirs) =>
    theirs.unique.flatMap((key): Question | [] => {
      const labels = madeExact(comparison, theirs, key);
      const isAsked =
        write.has("made", theirs) || (write.has("changed", theirs) && write.touches(clashRule(theirs, key)));
      if (labels.length === 0 || !isAsked) return [];
      return {
        goal: allOf([way.condition, anyOf(otherWays.map(({ condition }) => condition))]),
        variables: comparison.variables(),
        role: way.role,
        capability: { kind: "pass", line: key.line },
        paths: [null],
        line: null,
        doubt: `Only that Unique ignores letter case and spacing in ${labels.join(" and ")}, and the texts that a write can give are not followed.`,
      };
    }),
  );
}

/** The labels of the fields whose case the other version's Unique ignores, and the allowing version's does not. */
function madeExact({ data, allowing }: Comparison, theirs: Entity, key: UniqueKey): string[] {
  const version = otherThan(allowing);
  const ownName = (name: string): string =>
    data.pairing.field(version, theirs, fieldOf(theirs, name))?.name ?? "";
  const names = String(key.fields.map(ownName).toSorted());
  const own = data.pairing
    .entity(version, theirs.name)
    ?.unique.find(({ fields }) => String(fields.toSorted()) === names);
  if (!own) return [];
  return key.caseless.flatMap((name) =>
    own.caseless.includes(ownName(name)) ? [] : fieldOf(theirs, name).label,
  );
}
