import { holdsFiles } from "../../../common/field-types/index.ts";
import type { ChoicesRequest } from "../../../common/protocol/records.ts";
import type { RECORD_ROUTES } from "../../../common/protocol/routes/records.ts";
import { entityOf, fieldAt } from "../../../language/model/lookup.ts";
import type { Entity, Model } from "../../../language/model/model.ts";
import { actionSchema, createSchema, updateSchema } from "../input-schemas.ts";
import { described, INTEGER, named, objectOf, type Schema, STRING } from "../json-schema.ts";
import { namesOf, type Shape, type Verb } from "../names.ts";
import type { Response } from "../openapi/types.ts";
import { actionText, documentText, recordTexts } from "../operation-text.ts";
import { type Audience, BYTES, type OperationDoc, type RouteDocs, type Variant } from "../route-docs.ts";
import { ATTACHMENT, CHOICES, ID, pageOf } from "../shared-schemas.ts";
import type { EntitySurface } from "../surface.ts";
import * as s from "../typed-schema.ts";

interface EntityContext extends EntitySurface {
  readonly audience: Audience;
  /** The entity's schema of this shape. */
  schema(shape: Shape): Schema;
}

type EntityVariant = Omit<Variant, "params"> & { readonly params: { readonly entity: string } };

function contextsOf(audience: Audience): EntityContext[] {
  const { type } = namesOf(audience.model);
  return audience.surfaces.map((surface) => ({
    ...surface,
    audience,
    schema: (shape) => named(type(surface.entity, shape)),
  }));
}

/** An operation for each entity of which `describe` gives one. */
export function perEntity(
  verb: Verb,
  describe: (context: EntityContext) => OperationDoc | null | false,
): (audience: Audience) => EntityVariant[] {
  return (audience) =>
    contextsOf(audience).flatMap((context) => {
      const { entity } = context;
      const doc = describe(context);
      const operationId = namesOf(audience.model).operation(entity, verb);
      return doc ? { ...doc, operationId, entity, params: { entity: entity.name } } : [];
    });
}

const RECORD_RESPONSE: Response = {
  description: "The record.",
  headers: { ETag: { description: "The version, for If-Match.", schema: STRING } },
};

const CREATED_RESPONSE: Response = {
  ...RECORD_RESPONSE,
  headers: { ...RECORD_RESPONSE.headers, Location: { schema: STRING } },
};

const CHOICES_REQUEST = s.object<ChoicesRequest>({
  field: s.described(s.string, "A field that refers to other records, perhaps of a part: lines.2.product"),
  search: s.optional(s.string),
  after: s.optional(s.described(s.string, "The `next` of the page before.")),
  id: s.optional(s.described(s.id, "The record that is edited or acted on; left out for a new one.")),
  action: s.optional(s.described(s.string, "The action that asks for the field, if one does.")),
  input: s.optional(s.unchecked({ type: "object", description: "The form's unsaved input." })),
});

function writeReply({ reads, schema }: EntityContext): Schema {
  return reads ? { anyOf: [schema(""), named("Unreadable")] } : named("Unreadable");
}

/** With nothing required, since a preview is for input that is not complete yet. */
function partial({ required: _, properties, items, anyOf, ...schema }: Schema): Schema {
  const members = Object.entries(properties ?? {}).map(([name, each]) => [name, partial(each)]);
  return {
    ...schema,
    ...(properties && { properties: Object.fromEntries(members) }),
    ...(items && { items: partial(items) }),
    ...(anyOf && { anyOf: anyOf.map(partial) }),
  };
}

function previewBody({ audience: { model }, entity, creates, updates }: EntityContext): Schema {
  const drafts: Schema[] = [];
  if (creates) drafts.push(described(partial(createSchema(model, entity, creates)), "A new record."));
  if (updates) {
    const { properties } = partial(updateSchema(model, entity, updates));
    drafts.push(described(objectOf({ id: ID, ...properties }, ["id"]), "A change to a record."));
  }
  return { anyOf: drafts };
}

function askedFields({ actions }: EntitySurface): string[] {
  return actions.flatMap(({ rows }) => rows.flatMap(({ asks }) => asks.map(({ field }) => field)));
}

function readsFiles(audience: Audience, entity: Entity): boolean {
  return (audience.surfaces.find((surface) => surface.entity === entity)?.reads ?? []).some(
    ({ field }) =>
      holdsFiles(field.type) ||
      (field.type.kind === "parts" && readsFiles(audience, entityOf(audience.model, field.type.entity))),
  );
}

function writesFiles(model: Model, surface: EntitySurface): boolean {
  const { entity, creates, updates } = surface;
  return [...(creates ?? []), ...(updates ?? []), ...askedFields(surface)].some((path) =>
    holdsFiles(fieldAt(model, entity, path.split(".")).type),
  );
}

export const RECORD_DOCS: RouteDocs<typeof RECORD_ROUTES> = {
  listRecords: perEntity(
    "list",
    ({ entity, reads, schema }) =>
      reads && {
        ...recordTexts(entity).list,
        reply: pageOf(s.unchecked(schema("Row")), { count: INTEGER }),
        responses: { 200: { description: "A page." } },
      },
  ),

  getRecord: perEntity(
    "get",
    ({ entity, reads, schema }) =>
      reads && { ...recordTexts(entity).get, reply: schema(""), responses: { 200: RECORD_RESPONSE } },
  ),

  createRecord: perEntity(
    "create",
    (context) =>
      context.creates && {
        ...recordTexts(context.entity).create,
        body: context.schema("Create"),
        reply: writeReply(context),
        responses: { 201: CREATED_RESPONSE },
      },
  ),

  updateRecord: perEntity(
    "update",
    (context) =>
      context.updates && {
        ...recordTexts(context.entity).update,
        body: context.schema("Update"),
        reply: writeReply(context),
        responses: { 200: RECORD_RESPONSE },
      },
  ),

  deleteRecord: perEntity(
    "delete",
    ({ entity, deletes }) =>
      deletes && {
        ...recordTexts(entity).delete,
        responses: { 204: { description: "The record is gone." } },
      },
  ),

  takeAction: (audience) =>
    contextsOf(audience).flatMap((context) => {
      const { entity, actions } = context;
      const { operation, type } = namesOf(audience.model);
      return actions.map((each) => ({
        ...actionText(entity, each),
        operationId: operation(entity, each.action),
        entity,
        params: { entity: entity.name, action: each.action.name },
        body: named(type(entity, each.action)),
        needsBody: actionSchema(audience.model, entity, each).required !== undefined,
        reply: writeReply(context),
        responses: { 200: RECORD_RESPONSE },
      }));
    }),

  history: perEntity(
    "history",
    ({ entity, reads }) =>
      reads &&
      !entity.parent && {
        summary: `History of ${entity.label}`,
        description: "The changes to the fields that you may read, newest first.",
        reply: named("History"),
        responses: { 200: { description: "A page." } },
      },
  ),

  totals: perEntity(
    "totals",
    ({ entity, reads }) =>
      reads && {
        summary: `Totals of ${entity.plural}`,
        description: "Counts or adds up the records that you may read.",
        reply: named("Totals"),
        responses: { 200: { description: "A value for each group." } },
      },
  ),

  preview: perEntity(
    "preview",
    (context) =>
      (context.creates ?? context.updates) && {
        summary: `Preview ${context.entity.label}`,
        description:
          "Works out defaults, formulas and failures for a create or an update, and stores nothing.",
        body: previewBody(context),
        reply: named("Preview"),
        responses: { 200: { description: "The record as it would be." } },
      },
  ),

  choices: perEntity(
    "choices",
    (context) =>
      (context.creates ?? context.updates ?? askedFields(context).length > 0) && {
        summary: `Choices for ${context.entity.label}`,
        description: "The records that a field may be set to.",
        body: CHOICES_REQUEST,
        reply: CHOICES,
        responses: { 200: { description: "The first of them." } },
      },
  ),

  download: perEntity(
    "download",
    ({ audience, entity }) =>
      !entity.parent &&
      readsFiles(audience, entity) && {
        summary: `Download a file of ${entity.label}`,
        description: "A file of the record or of one of its parts.",
        responses: { 200: { description: "The file.", content: { "*/*": { schema: BYTES } } } },
      },
  ),

  document: perEntity(
    "document",
    ({ entity, documents }) =>
      documents.length > 0 && {
        ...documentText(entity),
        parameters: { screen: `One of: ${documents.map(({ name }) => name).join(", ")}.` },
        responses: { 200: { description: "The PDF.", content: { "application/pdf": { schema: BYTES } } } },
      },
  ),

  upload({ model, surfaces }) {
    if (!surfaces.some((surface) => writesFiles(model, surface))) return [];
    return [
      {
        operationId: "upload",
        params: {},
        summary: "Upload a file",
        description: "Write the reply's id to a file field. Only you can attach it, and only once.",
        body: objectOf({ file: BYTES }),
        reply: ATTACHMENT,
        responses: { 201: { description: "The upload." } },
      },
    ];
  },
};
