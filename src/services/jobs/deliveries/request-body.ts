import type { Json } from "../../../common/protocol/json.ts";
import { numberIn } from "../../../runtime/engine/index.ts";
import type { Settings } from "../settings.ts";
import { type Attempt, filledText } from "./delivery.ts";

export interface RequestBody {
  readonly contentType: string;
  readonly text: string;
  /** Each value in it, in each spelling that a refusal might quote. */
  readonly values: readonly string[];
}

type Field = [name: string, value: string];

export function bodyOf(
  settings: Settings,
  { body, sendAs }: Attempt<"request">["content"],
): RequestBody | null {
  if (body === undefined) return null;
  const fields = fieldsOf(settings, "", body);
  const values = fields.map(([, value]) => value);
  if (sendAs !== "form") return { contentType: "application/json", text: jsonText(settings, body), values };
  const text = String(new URLSearchParams(fields));
  const encoded = text.split("&").map((field) => field.slice(field.indexOf("=") + 1));
  return { contentType: "application/x-www-form-urlencoded", text, values: [...values, ...encoded] };
}

/** `JSON.stringify` cannot write a number with more digits than a double has. */
function jsonText(settings: Settings, json: Json): string {
  if (typeof json === "string") return numberIn(json) ?? JSON.stringify(filledText(settings, json));
  if (json === null || typeof json !== "object") return JSON.stringify(json);
  if (Array.isArray(json)) return `[${json.map((item) => jsonText(settings, item)).join(",")}]`;
  const members = Object.entries(json).map(
    ([key, value]) => `${JSON.stringify(key)}:${jsonText(settings, value as Json)}`,
  );
  return `{${members.join(",")}}`;
}

/** What is nested gets a name with brackets, `lines[0][price]`, and a list of single values repeats its name. */
function fieldsOf(settings: Settings, name: string, json: Json): Field[] {
  if (json === null) return [];
  if (typeof json === "string") return [[name, numberIn(json) ?? filledText(settings, json)]];
  if (typeof json !== "object") return [[name, String(json)]];
  return Object.entries(json).flatMap(([key, value]) => {
    if (Array.isArray(json) && typeof value !== "object") return fieldsOf(settings, name, value as Json);
    return fieldsOf(settings, name === "" ? key : `${name}[${key}]`, value as Json);
  });
}
