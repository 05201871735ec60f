import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Field, Model } from "../../language/model/model.ts";
import { orFailure, TaskFailure, type TaskRunner } from "../tasks.ts";
import type { Change, Subject } from "./changes.ts";
import { otherThan, Pairing, type Version } from "./pairing.ts";
import { subjectsOfLinks } from "./private-links.ts";

export interface Difference {
  readonly gained: readonly Change[];
  readonly lost: readonly Change[];
}

/** Who can do what under the new version that they could not under the former, and the reverse. */
export async function diff(former: Model, model: Model, runner: TaskRunner): Promise<Difference> {
  const pairing = new Pairing(former, model);
  async function onlyIn(allowing: Version): Promise<Change[]> {
    const subjects = [...subjectsOf(pairing, allowing), ...subjectsOfLinks(pairing[allowing], allowing)];
    const comparing = subjects.map(async (subject) => {
      const outcome = await orFailure(runner.run("diff", subject));
      if (!(outcome instanceof TaskFailure)) return outcome;
      const roles = subject.link
        ? [subject.link.role]
        : ["Anyone", "Member", ...pairing[allowing].roles.map(({ label }) => label)];
      const unknown = { capability: { kind: "do" }, paths: [null], line: null, example: null } as const;
      return roles.map((role): Change => ({ ...subject, ...unknown, roles: [role], doubt: outcome.message }));
    });
    return [...signUpChanges(pairing, allowing), ...(await Promise.all(comparing)).flat()];
  }
  const [gained, lost] = await Promise.all([onlyIn("new"), onlyIn("old")]);
  return { gained, lost };
}

function subjectsOf(pairing: Pairing, allowing: Version): Subject[] {
  return [...pairing[allowing].entities.values()]
    .filter(({ parent }) => !parent)
    .flatMap(({ name, workflow }) =>
      ["read", "create", "update", "delete", ...(workflow?.actions.keys() ?? [])].map((can) => ({
        allowing,
        entity: name,
        can,
      })),
    );
}

/** Open sign-up lets anyone create a User, and with a role, set its roles. */
function signUpChanges(pairing: Pairing, allowing: Version): Change[] {
  const [role, otherRole] = [pairing[allowing].signUpAs, pairing[otherThan(allowing)].signUpAs];
  if (role === null) return [];
  const [before, after] = [pairing.old, pairing.new].map((model) =>
    fieldOf(entityOf(model, "user"), "roles"),
  ) as [Field, Field];
  const isSameRole =
    pairing.old.signUpAs !== null &&
    pairing.choice(before, after, pairing.old.signUpAs) === pairing.new.signUpAs;
  const paths = [
    ...(otherRole === null ? [null] : []),
    ...(role === "Member" || (isSameRole && otherRole) ? [] : ["roles"]),
  ];
  if (paths.length === 0) return [];
  const example = {
    who: "Someone who is not signed in",
    record: "",
    facts: `They can then do all that ${role} can.`,
  };
  const capability = { kind: "sign up", role } as const;
  return [
    {
      allowing,
      entity: "user",
      can: "create",
      roles: ["Anyone"],
      capability,
      paths,
      line: null,
      doubt: null,
      example,
    },
  ];
}
