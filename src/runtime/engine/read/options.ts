import { definitionOf, isComparable } from "../../../common/field-types/index.ts";
import type { Period } from "../../../common/protocol/app.ts";
import { PERIODS } from "../../../common/syntax/keywords.ts";
import { Decimal } from "../../../common/values/decimal.ts";
import { isStorableText } from "../../../common/values/text.ts";
import { problemWithBands } from "../../../language/model/bands.ts";
import { entityOf, fieldAt } from "../../../language/model/lookup.ts";
import type {
  Entity,
  Grouping,
  Measure,
  Model,
  Path,
  Screen,
  SortKey,
} from "../../../language/model/model.ts";
import { checkRule } from "../../../language/rules/check.ts";
import { nameOf } from "../../../language/rules/names.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { BOOLEAN } from "../../../language/rules/types.ts";
import type { RuleContext } from "../../../language/rules/vocabulary.ts";
import { masked } from "../../policy/mask.ts";
import { Problem } from "../problem.ts";
import { didYouMean, isSignedOut, mustSignIn, quote } from "../request-checks.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import { withComposedTexts } from "./composed-texts.ts";

// Reads what a caller asks of a list or a total.

const MAX_WHERE_LENGTH = 2000;
const MAX_WHERE_DEPTH = 32;
const MAX_SORT_KEYS = 8;
const MAX_PATH_LENGTH = 8;
const MAX_SEARCH_LENGTH = 500;
const MAX_SEARCH_WORDS = 16;
const DEFAULT_PAGE_SIZE = 50;

export function badParameter(name: string, detail: string): Problem {
  return Problem.of("BAD_REQUEST", `${name}: ${detail}`, name);
}

export function filterContext({ vocabulary }: Model, entity: Entity): RuleContext {
  return {
    vocabulary,
    entity: entity.name,
    place: "a filter",
    allows: ["me", "clock", "records"],
    expected: BOOLEAN,
    maxDepth: MAX_WHERE_DEPTH,
  };
}

/** The caller's rule, already masked. */
export function readWhere({ model, access }: UnitOfWork, entity: Entity, text: string | undefined): Rule[] {
  if (!text?.trim()) return [];
  if (text.length > MAX_WHERE_LENGTH) {
    throw badParameter("where", `a rule can be at most ${MAX_WHERE_LENGTH} characters long.`);
  }
  if (!isStorableText(text))
    throw badParameter("where", "a rule must be valid text without a NUL character.");
  const { result, mistakes } = checkRule(text, filterContext(model, entity));
  if (result) return [masked(access, withComposedTexts(result), { readable: true })];
  const told = mistakes.map(
    ({ message, suggestion, start }) => `${message} (at character ${start + 1}) ${suggestion}`,
  );
  throw badParameter("where", told.join(" "));
}

/** A path through single references to one value that has an order. */
function readPath(model: Model, entity: Entity, text: string, parameter: string): Path {
  const path = text.trim().split(".");
  if (path.length > MAX_PATH_LENGTH)
    throw badParameter(parameter, `a path has at most ${MAX_PATH_LENGTH} steps.`);
  let holder: Entity | null = entity;
  for (const name of path) {
    if (!holder)
      throw badParameter(parameter, `${quote(text)} goes through a field that is not a reference.`);
    const field = holder.fields.get(name);
    if (!field) {
      const hint = didYouMean(name, holder.fields.keys());
      throw badParameter(parameter, `${holder.label} has no field ${quote(name)}.${hint}`);
    }
    if (!isComparable(field.type)) {
      throw badParameter(parameter, `${quote(name)} holds a list or a file, which has no order.`);
    }
    holder = "entity" in field.type ? entityOf(model, field.type.entity) : null;
  }
  return path;
}

export function readSort(model: Model, entity: Entity, text: string | undefined): SortKey[] {
  const keys = text?.trim() ? text.split(",").map((key) => key.trim()) : [];
  if (keys.length > MAX_SORT_KEYS)
    throw badParameter("sort", `a list has at most ${MAX_SORT_KEYS} sort keys.`);
  return keys.map((key) => ({
    path: readPath(model, entity, key.replace(/^[-+]/, ""), "sort"),
    descending: key.startsWith("-"),
  }));
}

/** The space in `50 %` or `-€ 1,00`, whose sign says that the digits are an amount. */
const BESIDE_SIGN =
  /(?<=\p{N})\s+(?=\p{Cf}*[%\p{Sc}](?!\S))|(?<=(?<!\p{N}\s*)[-−]?[%\p{Sc}])\s+(?=[-−]?\p{N})/gu;

/** Punctuation is not indexed, so it counts only where the text has nothing else, and finds nothing. */
export function readSearch(text: string | undefined): string[] {
  if (!text) return [];
  if (text.length > MAX_SEARCH_LENGTH)
    throw badParameter("search", `at most ${MAX_SEARCH_LENGTH} characters.`);
  const pieces = text
    .replace(BESIDE_SIGN, "")
    .split(/[\s\p{Cc}\p{Cs}\u200b]+/u)
    .filter((piece) => piece !== "");
  const words = pieces.filter((piece) => /[\p{L}\p{N}]/u.test(piece));
  if (words.length > MAX_SEARCH_WORDS) throw badParameter("search", `at most ${MAX_SEARCH_WORDS} words.`);
  return words.length > 0 ? words : pieces.slice(0, 1);
}

export function readLimit({ limits }: Model, limit: number | undefined): number {
  if (limit === undefined) return Math.min(DEFAULT_PAGE_SIZE, limits.maxPageSize);
  if (Number.isInteger(limit) && limit >= 0 && limit <= limits.maxPageSize) return limit;
  throw badParameter("limit", `a page holds from 0 to ${limits.maxPageSize} items (MAX_PAGE_SIZE).`);
}

export function requireScreen(unitOfWork: UnitOfWork, screen: Screen): void {
  if (unitOfWork.access.holds(screen.roles)) return;
  throw isSignedOut(unitOfWork)
    ? mustSignIn()
    : Problem.of("FORBIDDEN", (t) => t.forbidden.open(screen.label));
}

export function readScreen(unitOfWork: UnitOfWork, text: string | undefined): Screen | null {
  if (text === undefined) return null;
  const { screens } = unitOfWork.model;
  const name = nameOf(text);
  const screen = screens.find((each) => each.name === name);
  if (!screen) {
    const open = screens.filter((each) => unitOfWork.access.holds(each.roles)).map((each) => each.name);
    throw badParameter("screen", `there is no screen ${quote(text)}.${didYouMean(name, open)}`);
  }
  requireScreen(unitOfWork, screen);
  return screen;
}

export function readMeasure(model: Model, entity: Entity, text = "count"): Measure {
  if (text === "count") return { aggregate: "count" };
  const [, aggregate, field = ""] = /^(sum|mean|min|max):(.+)$/.exec(text) ?? [];
  if (!aggregate)
    throw badParameter("measure", "write count, or sum, mean, min or max and a field: sum:amount.");
  const path = readPath(model, entity, field, "measure");
  const taken = definitionOf(fieldAt(model, entity, path).type).measures.find((each) => each === aggregate);
  if (!taken) throw badParameter("measure", `${quote(field)} is not a number.`);
  return { aggregate: taken, path };
}

export function readGroupings(model: Model, entity: Entity, text: string | undefined): Grouping[] {
  const texts = text?.trim() ? text.split(",") : [];
  if (texts.length > 2) throw badParameter("by", "a total has at most two groupings.");
  return texts.map((each) => readGrouping(model, entity, each.trim()));
}

function readBands(model: Model, entity: Entity, text: string): Grouping {
  const [, field = "", ...bounds] = text.split(":");
  const path = readPath(model, entity, field, "by");
  const bands = bounds.flatMap((bound) => Decimal.parse(bound) ?? []);
  if (bands.length === 0 || bands.length < bounds.length)
    throw badParameter("by", "write a field and the lower bound of each band: bands:days_late:0:30:60.");
  const problem = problemWithBands(fieldAt(model, entity, path), bands);
  if (problem) throw badParameter("by", problem);
  return { path, period: null, bands };
}

export function readGrouping(model: Model, entity: Entity, text: string): Grouping {
  if (text.startsWith("bands:")) return readBands(model, entity, text);
  const colon = text.indexOf(":");
  const path = readPath(model, entity, text.slice(colon + 1), "by");
  if (colon < 0) return { path, period: null, bands: null };
  const period = text.slice(0, colon);
  if (!PERIODS.some((each) => each === period))
    throw badParameter("by", `${quote(period)} is not one of ${PERIODS.join(", ")}.`);
  if (!definitionOf(fieldAt(model, entity, path).type).isDate)
    throw badParameter("by", `only a date has a ${period}.`);
  return { path, period: period as Period, bands: null };
}
