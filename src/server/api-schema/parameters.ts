import type { RouteName, Routes } from "../../common/protocol/routes/index.ts";
import type {
  ParameterKind,
  ParamsOf,
  QueryOf,
  Route,
  WriteHeaders,
} from "../../common/protocol/routes/route.ts";
import type { Model } from "../../language/model/model.ts";
import { BOOLEAN, described, type Properties, type Schema, STRING } from "./json-schema.ts";
import { ID } from "./shared-schemas.ts";

// What OpenAPI and MCP say of each parameter in the route table.

type QueryName = { [Name in RouteName]: keyof QueryOf<Routes[Name]> }[RouteNameWithQuery];

type RouteNameWithQuery = {
  [Name in RouteName]: [QueryOf<Routes[Name]>] extends [never] ? never : Name;
}[RouteName];

type PathName = { [Name in RouteName]: keyof ParamsOf<Routes[Name]> }[RouteName];

const QUERY_TEXTS: Readonly<Record<QueryName, string>> = {
  where:
    'A rule over field names, with = != < <= > >=, and, or, not(…), in […] and contains(text, "part"). Text, states and choices go in double quotes. For example: created_by = me and created_at > now() - duration("P7D")',
  search: "Words to find in the record's text.",
  screen: "A screen's name, which adds its Where and Sort.",
  tile: "A tile's name, which adds its Where. screen then says which dashboard.",
  waiting: "True keeps the unfinished records on which you can take an action now.",
  unread: "True keeps the items that you have not read.",
  sort: "Field names with commas between; a minus reverses one. For example: -created_at",
  limit: "The most items to give.",
  after: "The next of the page before.",
  count: "True adds count, the number of matches on all pages.",
  lane: "One lane of the board that screen names, as JSON: a choice or an id in double quotes, true, false, or null for the empty lane.",
  view: "True adds _view to the reply.",
  confirm:
    "The codes of the warnings to go past, with commas between. An UNCONFIRMED reply has them in its errors.",
  measure: "count; or sum, mean, min or max, a colon and a field.",
  by: "A field; or day, week, month or year, a colon and a field; or bands of a number, as in bands:days_late:0:30:60. A comma and a second one may follow.",
  format: "csv unless given.",
  status: "Keeps the jobs that have this status.",
  next: "The path of the page to show after signing in.",
};

export const PATH_PARAMETERS: Readonly<Record<PathName, Schema>> = {
  entity: described(STRING, "The entity's name."),
  id: described(ID, "The record's id."),
  action: described(STRING, "The action's name."),
  screen: described(STRING, "The name of a screen whose View is document."),
  file: described(ID, "The file's id."),
  comment: described(ID, "The comment's id."),
  secret: described(STRING, "The secret in the feed's address."),
  "*": described(STRING, "The rest of the path."),
};

export const HEADER_PARAMETERS: Readonly<Record<keyof WriteHeaders, Properties>> = {
  ifMatch: {
    "If-Match": described(
      STRING,
      'A version in double quotes, such as "3". If the record has changed since, the write fails with STALE.',
    ),
  },
  idempotencyKey: { "Idempotency-Key": described(STRING, "Requests with the same key take effect once.") },
};

function schemaOf(kind: ParameterKind): Schema {
  if (typeof kind !== "string") return { type: "string", enum: kind };
  switch (kind) {
    case "text":
      return STRING;
    case "number":
      return { type: "integer", minimum: 0 };
    case "boolean":
      return BOOLEAN;
    case "scalar":
      return { type: "string", pattern: '^(true|false|null|".*")$' };
  }
}

export function queryParameters({ limits }: Model, { query = {} }: Route): Properties {
  const parameters = Object.entries(query === "ignored" ? {} : query).map(([name, kind]) => {
    const schema = { ...schemaOf(kind), ...(name === "limit" && { maximum: limits.maxPageSize }) };
    return [name, described(schema, QUERY_TEXTS[name as QueryName])];
  });
  return Object.fromEntries(parameters);
}
