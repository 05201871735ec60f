import { RecentCache } from "../../common/values/cache.ts";
import { instant } from "../../common/values/time.ts";
import type { EndedActorLink } from "../../language/model/actor-links.ts";
import type { Model } from "../../language/model/model.ts";
import type { Evaluator } from "../../language/rules/evaluate.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { Access } from "../policy/access.ts";
import { effectiveRolesOf } from "../policy/permits.ts";
import type { Dialect } from "../storage/dialect.ts";
import type { Actor } from "./api.ts";
import { accessOfLink } from "./links/holders.ts";
import { evaluatorsFor } from "./unit-of-work/evaluators.ts";
import { idMaker } from "./unit-of-work/ids.ts";

/** What every request shares: the model, and all that has been compiled from it. */
export interface Runtime {
  readonly model: Model;
  readonly dialect: Dialect;
  readonly evaluator: (rule: Rule) => Evaluator;
  accessOf(actor: Actor): Access;
  now(): string;
  newId(): string;
  env(name: string): string | null;
}

const ROLE_SETS = 200;

/** Each has its record in its rules. */
const LINKS = 50;

export function createRuntime(
  model: Model,
  dialect: Dialect,
  clock: () => number,
  env: Runtime["env"],
  endedLinks: readonly EndedActorLink[] = [],
): Runtime {
  const byRoles = new RecentCache<Access>(ROLE_SETS);
  const byLink = new RecentCache<Access>(LINKS);
  const anonymous = new Access(model, effectiveRolesOf(model, null), endedLinks);
  const operator = new Access(model, { roles: new Set(), unlimited: true });
  return {
    model,
    dialect,
    evaluator: evaluatorsFor({ model, dialect }),
    accessOf({ user, operator: isOperator, link }) {
      if (link)
        return byLink.get(`${link.entity} ${link.record} ${link.role}`, () =>
          accessOfLink(model, link, endedLinks),
        );
      if (isOperator) return operator;
      return user
        ? byRoles.get(
            user.roles.join("\n"),
            () => new Access(model, effectiveRolesOf(model, user.roles), endedLinks),
          )
        : anonymous;
    },
    now: () => instant(clock()),
    newId: idMaker(clock),
    env,
  };
}
