import { isComparable } from "../../common/field-types/index.ts";
import type { Field, Model } from "../../language/model/model.ts";
import { errorCatalogue } from "./error-catalogue.ts";
import { named, nameIn, objectOf, type Schema, type TypeName } from "./json-schema.ts";
import { namesOf, type Shape } from "./names.ts";
import { entitySchemas } from "./record-schemas.ts";
import { SHARED_SCHEMAS } from "./shared-schemas.ts";
import type { EntitySurface } from "./surface.ts";

const HEADER = "// Written by `ninefold types`. Run it again when the specification changes.";
const MOST_ON_A_LINE = 8;

/** A module of types alone, printed from the schemas that OpenAPI has. `Schema` is for `createClient`. */
export function typeScriptOf(model: Model, surfaces: readonly EntitySurface[]): string {
  const { Reference, Attachment, RecordView } = SHARED_SCHEMAS;
  const entities = surfaces.map((surface) => [surface.entity.name, entityTypes(model, surface, surfaces)]);
  const schemas: [string, Schema][] = [
    ["Schema", objectOf(Object.fromEntries(entities))],
    ...surfaces.flatMap((surface) => [...entitySchemas(model, surface)]),
    ["ErrorCode", { enum: errorCatalogue(model).map(({ code }) => code) }],
    ...Object.entries({ Reference, Attachment, RecordView }),
  ];
  const declarations = schemas.map(
    ([name, schema]) => `${comment(schema, "")}export type ${name} = ${typeOf(schema, "")};`,
  );
  return `${[HEADER, ...declarations].join("\n\n")}\n`;
}

/** What the roles cannot do is left out. The client's `EntityTypes` says what each member is for. */
function entityTypes(model: Model, surface: EntitySurface, all: readonly EntitySurface[]): Schema {
  const { entity, reads, creates, updates, deletes, actions, documents } = surface;
  const { type } = namesOf(model);
  const shape = (suffix: Shape): Schema => named(type(entity, suffix));
  const asks = actions.map(({ action }) => [action.name, named(type(entity, action))]);
  return objectOf({
    ...(reads && { record: shape(""), row: shape("Row"), path: { enum: pathsOf(surface, all) } }),
    ...(creates && { create: shape("Create") }),
    ...(updates && { update: shape("Update") }),
    ...(deletes && { delete: { const: true } }),
    ...(asks.length > 0 && { actions: objectOf(Object.fromEntries(asks)) }),
    ...(documents.length > 0 && { documents: { enum: documents.map(({ name }) => name) } }),
  });
}

function orderedFields(surface: EntitySurface | undefined): Field[] {
  const fields = (surface?.reads ?? []).map(({ field }) => field);
  return fields.filter(({ type }) => isComparable(type));
}

/** What can be sorted or grouped by, to one reference away. */
function pathsOf(surface: EntitySurface, all: readonly EntitySurface[]): string[] {
  return orderedFields(surface).flatMap(({ name, type }) => {
    const target = "entity" in type ? all.find(({ entity }) => entity.name === type.entity) : undefined;
    return [name, ...orderedFields(target).map((field) => `${name}.${field.name}`)];
  });
}

function comment({ description }: Schema, indent: string): string {
  return description ? `${indent}/** ${description.replace(/\s+/g, " ").replaceAll("*/", "*\\/")} */\n` : "";
}

function typeOf(schema: Schema, indent: string): string {
  const alternatives = alternativesOf(schema, indent);
  return alternatives.join(alternatives.length > MOST_ON_A_LINE ? `\n${indent}  | ` : " | ");
}

function alternativesOf(schema: Schema, indent: string): string[] {
  const name = nameIn(schema);
  if (name) return [name];
  if (schema.anyOf) return schema.anyOf.flatMap((each) => alternativesOf(each, indent));
  if (schema.const !== undefined) return [JSON.stringify(schema.const)];
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value));
  return schema.type ? [schema.type].flat().map((type) => plainType(type, schema, indent)) : ["unknown"];
}

function plainType(type: TypeName, schema: Schema, indent: string): string {
  if (type === "object") return objectType(schema, indent);
  if (type !== "array") return type === "integer" ? "number" : type;
  const items = schema.maxItems === 0 ? ["never"] : alternativesOf(schema.items ?? {}, indent);
  return items.length === 1 ? `readonly ${items[0]}[]` : `readonly (${items.join(" | ")})[]`;
}

function objectType(
  { properties = {}, required = [], additionalProperties }: Schema,
  indent: string,
): string {
  const inner = `${indent}  `;
  const members = Object.entries(properties).map(([name, schema]) => {
    const key = /^[a-z_]\w*$/i.test(name) ? name : JSON.stringify(name);
    const mark = required.includes(name) ? "" : "?";
    return `${comment(schema, inner)}${inner}readonly ${key}${mark}: ${typeOf(schema, inner)};\n`;
  });
  if (members.length > 0) return `{\n${members.join("")}${indent}}`;
  // `{}` would accept any field.
  const rest = typeof additionalProperties === "object" ? typeOf(additionalProperties, indent) : "never";
  return `{ readonly [name: string]: ${rest} }`;
}
