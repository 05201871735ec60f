import { Decimal } from "../../../common/values/decimal.ts";
import type { Model, Renamed } from "../../../language/model/model.ts";

/** Text that two pieces of a model share if they do the same, however they are worded or renamed. */
export type Fingerprint = (piece: unknown) => string;

/** Where a piece stands and how it is worded. A rule's `type` follows from the rest of it. */
const IGNORED: ReadonlySet<string> = new Set([
  "line",
  "label",
  "plural",
  "help",
  "who",
  "meaning",
  "was",
  "choicesWere",
  "constant",
  "type",
  "ruleType",
]);

/** What a model says with `(was …)`: where, the former name or label, and the present one. */
type Rename = readonly [place: string, was: string, name: string];

function renamesIn(model: Model): Rename[] {
  const among = (place: string, all: Iterable<Renamed & { readonly name: string }>): Rename[] =>
    [...all].flatMap(({ name, was }) => (was === null ? [] : [[place, was, name] as const]));
  return [
    ...among("", [
      ...model.entities.values(),
      ...model.calls.values(),
      ...model.receivers,
      ...model.mailReceivers,
      ...model.schedules,
      ...model.screens,
    ]),
    ...[...model.entities.values()].flatMap(({ name: entity, fields, workflow }) => [
      ...among(entity, fields.values()),
      ...among(entity, workflow?.actions.values() ?? []),
      ...[...fields.values()].flatMap(({ choicesWere }) =>
        [...choicesWere].map(([label, was]): Rename => [entity, was, label]),
      ),
    ]),
  ];
}

/**
 * For pieces of either model. Only a field that a rule or effect names is known by its entity. Any other text
 * that spells a former name is taken for it, which is near enough to describe an edit or to spot a look-alike.
 */
export function fingerprintsFor(former: Model | null, model: Model): Fingerprint {
  // A `(was …)` that has stayed in the file renames nothing, and must hide no edit.
  const applied = new Set((former ? renamesIn(former) : []).map(String));
  const renames = renamesIn(model).filter((each) => !applied.has(String(each)));
  const anywhere = new Map(renames.map(([, was, name]) => [was, name]));
  const inEntity = new Map(renames.map(([place, was, name]) => [`${place}.${was}`, name]));
  const step = (name: string): string => anywhere.get(name) ?? name;
  const renamed = (text: string): string => anywhere.get(text) ?? text.split(".").map(step).join(".");

  function replace(this: { readonly entity?: unknown }, key: string, value: unknown): unknown {
    if (IGNORED.has(key)) return undefined;
    if (key === "field" && typeof this.entity === "string")
      return inEntity.get(`${step(this.entity)}.${value}`) ?? value;
    if (typeof value === "string") return renamed(value);
    if (value instanceof Decimal) return value.toString();
    if (value instanceof Set) return [...value].map((item) => renamed(String(item))).sort();
    return value instanceof Map ? [...value] : value;
  }
  return (piece) => JSON.stringify(piece ?? null, replace);
}
