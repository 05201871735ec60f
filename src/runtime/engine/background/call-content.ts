import { recordPath } from "../../../common/protocol/app.ts";
import type { Json, JsonObject } from "../../../common/protocol/json.ts";
import { LINK_PATH } from "../../../common/protocol/links.ts";
import type { RecordValue, Value } from "../../../common/values/value.ts";
import { entityOf } from "../../../language/model/lookup.ts";
import type { Delivery } from "../../../language/model/model.ts";
import { readsOf } from "../../../language/model/reads.ts";
import type { Scope } from "../../../language/rules/scope.ts";
import { showValue } from "../../../language/rules/show.ts";
import type { Rule, Template, TemplatePiece } from "../../../language/rules/tree.ts";
import type { Type } from "../../../language/rules/types.ts";
import type { Work } from "../../storage/database.ts";
import { TemplateFiller } from "../documents/content.ts";
import { fullReader } from "../documents/readers.ts";
import { Problem } from "../problem.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import { apiValue, fullTitleOf, type NumberWriter, plainText, wholeRecord } from "./api-values.ts";
import { attachedFiles } from "./attachments.ts";
import { withLinkPlaceholders, withMarkedLinks } from "./body-links.ts";
import { numberPlaceholder, piecesOf, placeholderText, withPlaceholders } from "./placeholders.ts";

/** What a queued call will send. Any text in it may hold placeholders. */
export type CallContent =
  | {
      readonly kind: "request";
      readonly method: string;
      readonly url: string;
      readonly headers: readonly (readonly [string, string])[];
      readonly body?: Json;
      /** JSON if left out. */
      readonly sendAs?: "form";
    }
  | {
      readonly kind: "email";
      /** Those who have yet to get it. */
      readonly to: readonly string[];
      /** Those whom the mail server has refused for good, while others are still being tried. */
      readonly refused?: readonly string[];
      readonly replyTo: readonly string[];
      /** The id of the record whose thread it belongs to. */
      readonly thread?: string;
      readonly subject: string;
      readonly body: string;
      /** The ids of its files, which `_call_file` keeps. */
      readonly attachments?: readonly string[];
    }
  | { readonly kind: "run"; readonly input: Json }
  /** Mail that came in and was not taken. `file` holds it or, unless it `isWhole`, its headers. Erasing looks for `addresses`. */
  | {
      readonly kind: "message";
      readonly file: string;
      readonly isWhole: boolean;
      readonly from: string | null;
      readonly subject: string;
      readonly addresses: readonly string[];
    }
  | { readonly kind: "notice"; readonly data: JsonObject };

type Format = (value: Value, type: Type) => string;

/** Text in which a URL's host is still open: what follows it may not be percent-encoded. */
const BEFORE_PATH = /^(https?:\/\/[^/?#]*)?$/i;

const ENDS_STEP = /^([/?#]|$)/;

export function* contentOf(
  unitOfWork: UnitOfWork,
  delivery: Delivery,
  scope: Scope,
  record: RecordValue | null,
): Work<CallContent> {
  function evaluate(rule: Rule): Value {
    requireEnv(unitOfWork, withPlaceholders(rule));
    return unitOfWork.evaluate(withPlaceholders(rule), scope);
  }
  const { locale, timeZone, currency } = unitOfWork.model;
  const forPeople: Format = (value, type) =>
    showValue(value, type, { locale, timeZone, currency, namesZone: true }, (named) =>
      fullTitleOf(unitOfWork, named),
    );

  function textOf(piece: TemplatePiece, format: Format): string {
    if (piece.kind === "text") return piece.text;
    // Each recipient's token is made as their mail goes.
    if (piece.kind === "link" && piece.isPrivate) return placeholderText({ path: LINK_PATH });
    const value = evaluate(piece.rule);
    return piece.kind === "link"
      ? linkTo(unitOfWork, value as RecordValue | null)
      : format(value, piece.rule.type);
  }
  const filled = (template: Template, format: Format): string =>
    template.map((piece) => textOf(piece, format)).join("");

  function urlOf(template: Template): string {
    return template.reduce((url, piece, index) => {
      const text = textOf(piece, plainText);
      const asItIs = piece.kind === "text" || (piece.rule.kind === "env" && BEFORE_PATH.test(url));
      // An empty step would send the request to the collection; the sender refuses "." instead.
      const isEmptyStep = text === "" && /^[^?#]*\/$/.test(url) && ENDS_STEP.test(textAfter(template, index));
      return url + (asItIs ? text : percentEncoded(isEmptyStep ? "." : text));
    }, "");
  }

  function addressesOf(rule: Rule | null): string[] {
    const people = rule ? ([evaluate(rule)].flat() as Value[]) : [];
    const addresses = people.map((each) =>
      typeof each === "object" && each ? unitOfWork.field(each as RecordValue, "email") : each,
    );
    return [...new Set(addresses.filter((address) => typeof address === "string"))];
  }

  function* jsonOf(rule: Rule, writeNumber?: NumberWriter): Work<Json> {
    const value = yield* unitOfWork.resolve(() => evaluate(withMarkedLinks(rule)));
    return withLinkPlaceholders(yield* apiValue(unitOfWork, value, rule.type, record, writeNumber));
  }

  switch (delivery.kind) {
    case "request": {
      const { url, headers } = yield* unitOfWork.resolve(() => ({
        url: urlOf(delivery.url),
        headers: delivery.headers.map(({ name, value }) => [name, filled(value, plainText)] as const),
      }));
      const { method, sendAs, numbers } = delivery;
      const writeNumber = numbers === "plain" ? numberPlaceholder : undefined;
      const body = delivery.body ? { body: yield* jsonOf(delivery.body, writeNumber) } : {};
      return { kind: "request", method, url, headers, ...body, ...(sendAs === "form" && { sendAs }) };
    }
    case "email": {
      const heading = yield* unitOfWork.resolve(() => ({
        to: addressesOf(delivery.to),
        replyTo: addressesOf(delivery.replyTo),
        thread: (delivery.thread ? (evaluate(delivery.thread) as RecordValue | null) : record)?.id,
        subject: filled(delivery.subject, forPeople),
      }));
      const filler = new TemplateFiller(unitOfWork, fullReader(unitOfWork));
      let body = "";
      for (const piece of delivery.body) {
        body +=
          piece.kind === "table of"
            ? placeholderText({ table: yield* filler.table(piece, scope) })
            : yield* unitOfWork.resolve(() => textOf(piece, forPeople));
      }
      const attachments = yield* attachedFiles(unitOfWork, delivery.attach, scope);
      return { kind: "email", ...heading, body, ...(attachments.length > 0 && { attachments }) };
    }
    case "run":
      if (delivery.body) return { kind: "run", input: yield* jsonOf(delivery.body) };
      return { kind: "run", input: record && (yield* wholeRecord(unitOfWork, record)) };
  }
}

/** What cannot wait as a placeholder would be worked out from null, and sent wrong. */
function requireEnv(unitOfWork: UnitOfWork, rule: Rule): void {
  const missing = [...readsOf(unitOfWork.model, rule).settings].find((name) => unitOfWork.env(name) === null);
  if (missing === undefined) return;
  throw Problem.of("BUSY", `This needs the setting ${missing}, which the server has not been given.`);
}

/** A part has no page but its parent's. */
function linkTo(unitOfWork: UnitOfWork, record: RecordValue | null): string {
  if (!record) return "";
  const { parent } = entityOf(unitOfWork.model, record.entity);
  if (parent) return linkTo(unitOfWork, unitOfWork.field(record, parent.field) as RecordValue | null);
  return placeholderText({ path: recordPath(record.entity, record.id) });
}

/** A value counts as some text. */
function textAfter(template: Template, index: number): string {
  const next = template[index + 1];
  if (!next) return "";
  return next.kind === "text" ? next.text : "value";
}

function percentEncoded(text: string): string {
  return piecesOf(text)
    .map((piece) =>
      typeof piece === "string" ? encodeURIComponent(piece) : placeholderText({ ...piece, encoded: true }),
    )
    .join("");
}
