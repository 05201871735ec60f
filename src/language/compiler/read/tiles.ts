import { definitionOf, isComparable } from "../../../common/field-types/index.ts";
import type { Chart } from "../../../common/protocol/app.ts";
import { CHARTS, MOST_GROUPINGS, PERIODS } from "../../../common/syntax/keywords.ts";
import { cut, type Snippet, slice, trim } from "../../../common/syntax/markdown/snippet.ts";
import { Decimal } from "../../../common/values/decimal.ts";
import { problemWithBands } from "../../model/bands.ts";
import type { Grouping, Measure, Tile } from "../../model/model.ts";
import { nameOf } from "../../rules/names.ts";
import type { Draft, EntityDraft } from "../draft.ts";
import type { Row } from "../outline/tables.ts";
import { either, quote } from "../report.ts";
import { Namespace } from "./labels.ts";
import { findEntity, findPath, findWord } from "./resolve.ts";
import { readCondition } from "./rules.ts";

export function readTiles(draft: Draft, rows: readonly Row[]): Tile[] {
  const names = new Namespace(draft, "tile");
  return rows.flatMap((row) => {
    const label = names.declare(row.need("Tile", "Give the tile a label."));
    const chart = findWord(draft, row.need("Chart", `Write ${either(CHARTS)}.`), CHARTS, "a chart");
    const entity = findEntity(draft, row.need("Of", "Name the entity that the tile counts."));
    const isSingleNumber = chart !== null && MOST_GROUPINGS[chart] === 0;
    if (isSingleNumber) row.refuse("By", "for a single number");
    else if (chart) row.need("By", `Name the field that the ${chart} chart goes by.`);
    if (!entity) return [];
    const measure = readMeasure(draft, entity, row.get("Measure"));
    const by = isSingleNumber ? [] : readGroupings(draft, entity, chart, row.get("By"));
    const where = readCondition(draft, row.get("Where"), { place: "a screen", entity: entity.name });
    if (!label || !chart || !measure) return [];
    const line = draft.report.lineOf(label.at);
    return { name: label.name, label: label.label, line, chart, entity: entity.name, measure, by, where };
  });
}

function readMeasure(draft: Draft, entity: EntityDraft, at: Snippet | null): Measure | null {
  if (!at || at.text.toLowerCase() === "count") return { aggregate: "count" };
  const [word, fieldAt] = cut(at, / of /i);
  if (!fieldAt) {
    const suggestion = 'Write "count", or sum, mean, min or max, then "of" and a field.';
    draft.report.add("bad-value", at, `${quote(at.text)} is not a measure.`, suggestion);
    return null;
  }
  const aggregate = findWord(draft, word, ["sum", "mean", "min", "max"], "a measure of a field");
  const path = findPath(draft, entity, fieldAt, "references");
  if (!aggregate || !path) return null;
  if (!definitionOf(path.field.type).measures.includes(aggregate)) {
    const takesDates = aggregate === "min" || aggregate === "max";
    const suggestion = `Name a field that holds a number${takesDates ? " or a date" : ""}.`;
    draft.report.add("wrong-type", fieldAt, `${path.field.label} has no ${aggregate}.`, suggestion);
  }
  return { aggregate, path: path.names };
}

/** At each comma that is neither within brackets nor in a field's label. */
function splitAtCommas(draft: Draft, at: Snippet): Snippet[] {
  const labels = [...draft.fieldRows.keys()].flatMap(({ label }) => (label.includes(",") ? label : []));
  const blank = (text: string): string => "_".repeat(text.length);
  const text = labels
    .reduce((rest, label) => rest.replaceAll(label, blank), at.text)
    .replace(/\([^)]*\)/g, blank);
  const ends = [...text.matchAll(/,|$/g)].map(({ index }) => index);
  return ends.map((end, place) => trim(slice(at, (ends[place - 1] ?? -1) + 1, end)));
}

function readGroupings(
  draft: Draft,
  entity: EntityDraft,
  chart: Chart | null,
  at: Snippet | null,
): Grouping[] {
  const written = at ? splitAtCommas(draft, at).filter(({ text }) => text !== "") : [];
  const most = MOST_GROUPINGS[chart ?? "table"];
  const extra = written[most];
  if (extra) {
    const message = `A ${chart ?? "tile"} goes by ${most === 1 ? "one field" : "two fields at most"}.`;
    const suggestion = most === 1 ? "Remove this one, or make it a bar or a table." : "Remove this one.";
    draft.report.add("bad-value", extra, message, suggestion);
  }
  return written.slice(0, most).flatMap((each) => readGrouping(draft, entity, each) ?? []);
}

function readBands(draft: Draft, entity: EntityDraft, fieldAt: Snippet, list: Snippet): Grouping | null {
  const path = findPath(draft, entity, fieldAt, "references");
  const suggestion = 'Give the lower bound of each band, as in "Days late in (0, 30, 60)".';
  const bands: Decimal[] = [];
  for (const at of splitAtCommas(draft, list)) {
    const bound = draft.constants.get(at.text)?.value ?? Decimal.parse(at.text);
    if (!(bound instanceof Decimal)) {
      draft.report.add("bad-value", at, `${quote(at.text)} is not a number.`, suggestion);
      return null;
    }
    bands.push(bound);
  }
  const problem = path && problemWithBands(path.field, bands);
  if (problem) draft.report.add("bad-value", list, problem, suggestion);
  return path && { path: path.names, period: null, bands };
}

function readGrouping(draft: Draft, entity: EntityDraft, at: Snippet): Grouping | null {
  const [banded, list] = entity.fields.has(nameOf(at.text)) ? [at, null] : cut(at, / in ?\((?=[^(]*\)$)/i);
  if (list) return readBands(draft, entity, banded, slice(list, 0, list.text.length - 1));
  // "Country of origin" is a field, and "quarter of Date" a period that there is not.
  const isField = entity.fields.has(nameOf(cut(at, /\./)[0].text));
  const [word, rest] = isField ? [at, null] : cut(at, / of /i);
  const period = rest && findWord(draft, word, PERIODS, "a period");
  const path = findPath(draft, entity, rest ?? at, "references");
  if (!path) return null;
  const { field } = path;
  if (period && !definitionOf(field.type).isDate) {
    draft.report.add(
      "wrong-type",
      rest ?? at,
      `${field.label} has no ${period}.`,
      "Name a date or a date-time.",
    );
  } else if (!isComparable(field.type)) {
    draft.report.add(
      "wrong-type",
      at,
      `Records cannot be grouped by ${field.label}.`,
      "Name a field that holds one value.",
    );
  }
  return { path: path.names, period, bands: null };
}
