import { ROUTES } from "../../../common/protocol/routes/index.ts";
import { rootOf } from "../../../language/model/lookup.ts";
import type { Action, Model } from "../../../language/model/model.ts";
import type {
  Actor,
  Engine,
  FileContent,
  JsonText,
  ListOptions,
  WriteOptions,
} from "../../../runtime/engine/index.ts";
import { confirmedCodes } from "../../input.ts";
import { actionSchema, createSchema, updateSchema } from "../input-schemas.ts";
import { described, INTEGER, type Properties, type Schema } from "../json-schema.ts";
import { namesOf, type Verb } from "../names.ts";
import { actionText, documentText, type OperationText, recordTexts } from "../operation-text.ts";
import { queryParameters } from "../parameters.ts";
import { paragraphs, plainText } from "../plain-text.ts";
import { ID } from "../shared-schemas.ts";
import type { EntitySurface, ReadField } from "../surface.ts";
import { type Arguments, type Signature, signatureOf } from "./arguments.ts";

export interface Tool {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly inputSchema: Schema;
  readonly annotations: { readonly readOnlyHint: boolean; readonly destructiveHint: boolean };
  /** Throws a `Problem` for a refusal. */
  call(engine: Engine, actor: Actor, given: Arguments): Promise<JsonText | FileContent>;
}

type Run = (
  engine: Engine,
  actor: Actor,
  own: Arguments,
  fields: Arguments,
) => Promise<JsonText | FileContent>;

// No field that can be written has one of these names.
const RECORD = { id: described(ID, "The record's id.") };
const VERSIONED = {
  ...RECORD,
  version: described(
    INTEGER,
    "The version that you read. If the record has changed since, the call fails with STALE.",
  ),
};
const ONCE = {
  _idempotency_key: {
    type: "string",
    pattern: "^[ -~]{1,255}$",
    description: "Calls with the same key take effect once.",
  },
} as const;

const CONFIRM = {
  _confirm: {
    type: "string",
    description:
      "After an UNCONFIRMED refusal: the codes of its warnings, with commas between. Give them only once the person has seen the warnings and agrees.",
  },
} as const;

function writeOptions({ version, _idempotency_key, _confirm }: Arguments): WriteOptions {
  return {
    ifMatch: version as number | undefined,
    idempotencyKey: _idempotency_key as string | undefined,
    confirm: confirmedCodes(_confirm as string | undefined),
  };
}

/** Those of the API's list, less the ones that name a part of a screen. */
function listParameters(model: Model): Properties {
  const { screen: _screen, tile: _tile, lane: _lane, ...others } = queryParameters(model, ROUTES.listRecords);
  return others;
}

/** For writing a `where` or a `sort`. */
function fieldList(reads: readonly ReadField[]): string {
  const lines = reads.map(({ field: { name, type, help } }) => {
    const choices =
      "choices" in type ? ` ${type.choices.map((choice) => JSON.stringify(choice)).join(", ")}` : "";
    return `- ${name}: ${type.kind}${choices}${"entity" in type ? ` (${type.entity})` : ""}${help ? `. ${help}` : ""}`;
  });
  return ["Fields:", ...lines].join("\n");
}

export function toolsOf(model: Model, surface: EntitySurface): Tool[] {
  const { entity, reads, creates, updates, deletes, actions, documents } = surface;
  const { name } = entity;
  const texts = recordTexts(entity);
  const tools: Tool[] = [];
  const warns = [...model.entities.values()].some(
    (each) => each.warnings.length > 0 && rootOf(model, each).root === entity,
  );
  const confirm: Properties = warns ? CONFIRM : {};

  function add(what: Verb | Action, text: OperationText, signature: Signature, run: Run, more = ""): void {
    const readOnlyHint = what === "list" || what === "get" || what === "document";
    tools.push({
      name: namesOf(model).operation(entity, what),
      title: text.summary,
      description: paragraphs(`${text.summary}. ${text.description}`, plainText(entity.help), more),
      inputSchema: signature.schema,
      annotations: { readOnlyHint, destructiveHint: !readOnlyHint && what !== "create" },
      async call(engine, actor, given) {
        const { own, fields } = signature.read(given);
        return run(engine, actor, own, fields);
      },
    });
  }

  if (reads) {
    const list: Run = (engine, actor, own) => engine.list(actor, name, own as ListOptions);
    add("list", texts.list, signatureOf(listParameters(model)), list, fieldList(reads));
    const get: Run = async (engine, actor, { id }) => (await engine.get(actor, name, String(id))).json;
    add("get", texts.get, signatureOf(RECORD), get);
  }
  if (documents.length > 0) {
    const names = documents.map((each) => each.name);
    const which = described({ type: "string", enum: names }, `Which document; ${names[0]} unless given.`);
    add("document", documentText(entity), signatureOf({ ...RECORD, document: which }), (engine, actor, own) =>
      engine.documents.open(actor, name, String(own.id), String(own.document ?? names[0])),
    );
  }
  if (creates) {
    const create: Run = async (engine, actor, own, fields) =>
      (await engine.create(actor, name, fields, writeOptions(own))).json;
    add(
      "create",
      texts.create,
      signatureOf({ ...ONCE, ...confirm }, createSchema(model, entity, creates)),
      create,
    );
  }
  if (updates) {
    const update: Run = async (engine, actor, own, fields) =>
      (await engine.update(actor, name, String(own.id), fields, writeOptions(own))).json;
    add(
      "update",
      texts.update,
      signatureOf({ ...VERSIONED, ...confirm }, updateSchema(model, entity, updates)),
      update,
    );
  }
  if (deletes) {
    add("delete", texts.delete, signatureOf(VERSIONED), async (engine, actor, own) => {
      await engine.delete(actor, name, String(own.id), writeOptions(own));
      return JSON.stringify({ id: own.id, deleted: true });
    });
  }
  for (const each of actions) {
    const act: Run = async (engine, actor, own, fields) =>
      (await engine.act(actor, name, String(own.id), each.action.name, fields, writeOptions(own))).json;
    const signature = signatureOf({ ...VERSIONED, ...ONCE, ...confirm }, actionSchema(model, entity, each));
    add(each.action, actionText(entity, each), signature, act, plainText(entity.workflow?.help ?? []));
  }
  return tools;
}
