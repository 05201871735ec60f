import { isImplied } from "../../../common/field-types/index.ts";
import type { Message } from "../../../common/i18n/server.ts";
import { isPlainObject } from "../../../common/protocol/json.ts";
import { entityOf } from "../../../language/model/lookup.ts";
import type { Entity, Field, Model } from "../../../language/model/model.ts";
import type { Permit } from "../../policy/permits.ts";
import { type Failure, failure, Problem } from "../problem.ts";
import { isSignedOut, mustSignIn } from "../request-checks.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";

export type Input = Readonly<Record<string, unknown>>;

/** A known field that the input names. */
export interface Supplied {
  readonly field: Field;
  /** As a grant names it: `lines.amount`. */
  readonly path: string;
  /** As an error names it: `lines.2.amount`. */
  readonly place: string;
}

export function asInput(body: unknown): Input {
  if (isPlainObject(body)) return body;
  throw Problem.of("BAD_REQUEST", "The body must be a JSON object of fields.");
}

/** Each known field once, with those of parts. */
export function suppliedFields(model: Model, entity: Entity, input: Input): Supplied[] {
  const found: Supplied[] = [];
  const partPaths = new Set<string>();
  let parts = 0;
  function visit(holder: Entity, values: Input, pathPrefix: string, placePrefix: string): void {
    for (const name of Object.keys(values)) {
      const value = values[name];
      const field = holder.fields.get(name);
      if (!field || (name === "id" && holder !== entity)) continue;
      const path = pathPrefix + name;
      const place = placePrefix + name;
      if (holder === entity || partPaths.size < partPaths.add(path).size) found.push({ field, path, place });
      if (!Array.isArray(value)) continue;
      parts += field.type.kind === "parts" ? value.length : 0;
      if (Math.max(parts, value.length) > model.limits.maxParts) throw tooManyParts(model, field, place);
      if (field.type.kind !== "parts") continue;
      const partEntity = entityOf(model, field.type.entity);
      value.forEach((item: unknown, index) => {
        if (isPlainObject(item)) visit(partEntity, item, `${path}.`, `${place}.${index}.`);
      });
    }
  }
  visit(entity, input, "", "");
  return found;
}

export function tooManyParts({ limits }: Model, field: Field, place: string | null): Problem {
  return Problem.of("TOO_LARGE", (t) => t.record.tooManyItems(field.label, limits.maxParts), place);
}

export function requireWhole({ model }: UnitOfWork, { label, parent }: Entity): void {
  if (!parent) return;
  const holder = entityOf(model, parent.entity).label;
  throw Problem.of(
    "FORBIDDEN",
    `Each ${label} is written through its ${holder}, as an item of "${parent.list}".`,
  );
}

export function forbidden(unitOfWork: UnitOfWork, detail: Message): Problem {
  return isSignedOut(unitOfWork) ? mustSignIn() : Problem.of("FORBIDDEN", detail);
}

/** A refusal that names each field that none of the grants covers; null if there is none. */
export function uncovered(
  permits: readonly Pick<Permit, "fields">[],
  supplied: readonly Supplied[],
): Problem | null {
  const lacking = supplied.filter(({ path }) => !permits.some(({ fields }) => fields.has(path)));
  if (lacking.length === 0) return null;
  const [first, ...rest] = lacking;
  return first ? new Problem([unwritable(first), ...rest.map(unwritable)]) : null;
}

export function requireCovered(
  permits: readonly Pick<Permit, "fields">[],
  supplied: readonly Supplied[],
): void {
  const refusal = uncovered(permits, supplied);
  if (refusal) throw refusal;
}

function unwritable({ field, path, place }: Supplied): Failure {
  const reshapes = field.type.kind === "parts" && path.endsWith(".id");
  return failure(
    "FORBIDDEN",
    reshapes ? (t) => t.forbidden.reshape(field.label) : whyUnwritable(field),
    place,
  );
}

function whyUnwritable({ name, label, system, formula, sequence, type }: Field): Message {
  if (system && name === "state") return `${label} cannot be written: only an action changes it.`;
  if (formula) return `${label} cannot be written: it is a formula.`;
  if (system || sequence) return `${label} cannot be written: it is given automatically.`;
  if (isImplied(type)) return `${label} cannot be written from this side.`;
  return (t) => t.forbidden.write(label);
}
