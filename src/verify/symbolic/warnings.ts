import { memoized } from "../../common/values/cache.ts";
import type { Entity } from "../../language/model/model.ts";
import { not } from "../../language/rules/build.ts";
import type { Check } from "./checks.ts";

/**
 * Whoever is warned learns as much as from a refusal, so a `read` proof asks these as it does the checks. They are
 * not among `checksOf`, since a person can go past them: no proof takes one as a fact, and no search obeys it.
 */
export const warningChecksOf: (entity: Entity) => readonly Check[] = memoized((entity: Entity) =>
  entity.warnings.map(
    ({ rule, on, line }): Check => ({
      entity,
      fails: not(rule),
      when: on.length > 0 ? on : "on change",
      name: `the warning on line ${line}`,
    }),
  ),
);
