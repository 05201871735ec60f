import { surfaceOf } from "../interfaces/surface.ts";
import { typeScriptOf } from "../interfaces/typescript.ts";
import { Access } from "../policy/access.ts";
import { standingOf } from "../policy/permits.ts";
import { nameOf } from "../rules/names.ts";
import type { Model } from "../spec/model.ts";
import { InputError } from "./failures.ts";
import { loadModel } from "./load-spec.ts";

function roleLabel({ roles }: Model, given: string): string {
  const labels = [...roles.map(({ label }) => label), "Member", "Anyone"];
  const found = labels.find((label) => nameOf(label) === nameOf(given));
  if (found) return found;
  throw new InputError(`There is no role "${given}". There are: ${labels.join(", ")}.`);
}

/** Without `given` roles, the types serve every caller: what some cannot read is optional. */
export async function printTypes(specPath: string, given?: readonly string[]): Promise<number> {
  const model = await loadModel(specPath);
  if (!model) return 1;
  const accessOf = (roles: readonly string[]): Access =>
    new Access(model, standingOf(model, roles.every((role) => role === "Anyone") ? null : roles));
  const roles = given?.map((role) => roleLabel(model, role)) ?? model.roles.map(({ label }) => label);
  const readers = given ? undefined : [...roles, "Member", "Anyone"].map((role) => accessOf([role]));
  process.stdout.write(typeScriptOf(model, surfaceOf(accessOf(roles), readers)));
  return 0;
}
