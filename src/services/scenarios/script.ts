import { readFile } from "node:fs/promises";
import { isPlainObject } from "../../common/protocol/json.ts";
import { parseJson } from "../../runtime/engine/index.ts";
import { explain, InputError } from "../input-errors.ts";
import type { Calendar } from "./calendar.ts";

/** As a step's `by`: someone who is not signed in. */
export const ANYONE = "Anyone";

export type Values = Readonly<Record<string, unknown>>;

export type Operation =
  | { readonly kind: "create"; readonly entity: string; readonly name: string | null }
  | { readonly kind: "find"; readonly entity: string; readonly where: string; readonly name: string }
  | { readonly kind: "update"; readonly record: string }
  | { readonly kind: "action"; readonly action: string; readonly record: string }
  | { readonly kind: "receive"; readonly receiver: string; readonly headers: Values };

export interface Step {
  /** How an error names it. */
  readonly place: string;
  readonly at: number;
  /** An account's name or `ANYONE`; null for the operator. */
  readonly by: string | null;
  readonly operation: Operation;
  readonly values: Values;
}

export interface Script {
  readonly accounts: ReadonlyMap<string, Values>;
  /** In order of time, so that a file can tell one record's story at a time. */
  readonly steps: readonly Step[];
}

const KEYS = {
  create: ["create", "name", "values", "by"],
  find: ["find", "where", "name", "by"],
  update: ["update", "values", "by"],
  action: ["action", "on", "values", "by"],
  receive: ["receive", "values", "headers"],
} as const;

const KINDS = ["create", "find", "update", "action", "receive"] as const;

/** Runs one piece of the file, and says where it is if it fails. */
export async function within<Result>(place: string, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    const explanation = explain(error);
    throw explanation === null ? error : new InputError(`${place}: ${explanation}`);
  }
}

export function objectWith(value: unknown, what: string, keys?: readonly string[]): Values {
  if (!isPlainObject(value)) throw new InputError(`${what} must be an object.`);
  const unknown = keys && Object.keys(value).find((key) => !keys.includes(key));
  if (unknown !== undefined)
    throw new InputError(`"${unknown}" is unknown; the keys are ${keys?.join(", ")}.`);
  return value;
}

export function textAt(object: Values, key: string): string {
  const value = object[key];
  if (typeof value !== "string" || value === "") throw new InputError(`"${key}" must be text.`);
  return value;
}

function optionalTextAt(object: Values, key: string): string | null {
  return object[key] === undefined ? null : textAt(object, key);
}

function readOperation(step: Values): Operation {
  const kind = KINDS.find((each) => each in step);
  if (!kind) throw new InputError(`A step needs one of ${KINDS.join(", ")}.`);
  objectWith(step, "A step", [...KEYS[kind], "daysAgo", "time"]);
  const subject = textAt(step, kind);
  switch (kind) {
    case "create":
      return { kind, entity: subject, name: optionalTextAt(step, "name") };
    case "find":
      return { kind, entity: subject, where: textAt(step, "where"), name: textAt(step, "name") };
    case "update":
      return { kind, record: subject };
    case "action":
      return { kind, action: subject, record: textAt(step, "on") };
    case "receive":
      return { kind, receiver: subject, headers: objectWith(step.headers ?? {}, '"headers"') };
  }
}

function readMoment(step: Values, calendar: Calendar, previous: number): number {
  if (step.daysAgo === undefined && step.time === undefined) return previous;
  if (Number(step.daysAgo) < 0) throw new InputError("A step cannot be in the future.");
  return Math.min(calendar.moment(step.daysAgo, step.time ?? "09:00"), calendar.now);
}

async function readSteps(list: unknown, calendar: Calendar): Promise<Step[]> {
  if (!Array.isArray(list)) throw new InputError('"steps" must be a list.');
  const steps: Step[] = [];
  for (const [index, each] of list.entries()) {
    const place = `step ${index + 1}`;
    await within(place, () => {
      const step = objectWith(each, "A step");
      const operation = readOperation(step);
      steps.push({
        place: `${place} (${operation.kind} ${step[operation.kind]})`,
        at: readMoment(step, calendar, steps.at(-1)?.at ?? calendar.now),
        by: optionalTextAt(step, "by"),
        operation,
        values: objectWith(step.values ?? {}, '"values"'),
      });
    });
  }
  return steps.sort((first, second) => first.at - second.at);
}

export async function readDemoFile(path: string): Promise<Buffer> {
  return readFile(path).catch((error: NodeJS.ErrnoException) => {
    throw new InputError(`The file cannot be read (${error.code}).`);
  });
}

export async function readScript(path: string, calendar: Calendar): Promise<Script> {
  const file = objectWith(parseJson(await readDemoFile(path)), "The file", ["accounts", "steps"]);
  const accounts = Object.entries(objectWith(file.accounts, '"accounts"'));
  if (accounts.length === 0) throw new InputError("A demo needs at least one account.");
  return {
    accounts: new Map(accounts.map(([name, values]) => [name, objectWith(values, `The account "${name}"`)])),
    steps: await readSteps(file.steps ?? [], calendar),
  };
}
