import { isComparable, isWayBack } from "../../../common/field-types/index.ts";
import { RESERVED_SEGMENTS } from "../../../common/protocol/app.ts";
import type { WrittenView } from "../../../common/syntax/keywords.ts";
import { listItems } from "../../../common/syntax/markdown/inline.ts";
import { after, type Snippet } from "../../../common/syntax/markdown/snippet.ts";
import { whyFixed } from "../../model/fields.ts";
import type { Path, Screen, SortKey } from "../../model/model.ts";
import { nameOf } from "../../rules/names.ts";
import { type Draft, type EntityDraft, place } from "../draft.ts";
import type { Row } from "../outline/tables.ts";
import { helpOf, rowsOf, type Topic } from "../outline/topic.ts";
import { quote } from "../report.ts";
import { formerNameOf, type Label, Namespace, splitLabel } from "./labels.ts";
import { findEntity, findPath, findRoles } from "./resolve.ts";
import { readCondition } from "./rules.ts";
import { readTiles } from "./tiles.ts";
import { readView, viewKindOf } from "./views.ts";

const ROUTE = /^(?:\/[\p{L}\p{N}_][\p{L}\p{M}\p{N}_~-]*)+$/u;

/** What each view shows, which decides the columns that its row may fill. */
const SUBJECTS: Readonly<Record<WrittenView, "records" | "one record" | "new record" | "tiles">> = {
  list: "records",
  board: "records",
  calendar: "records",
  form: "new record",
  dashboard: "tiles",
  document: "one record",
};

export function readScreens(draft: Draft, topics: readonly Topic[]): Screen[] {
  const names = new Namespace(draft, "screen");
  const routes = new Map<string, Snippet>();
  const rows = rowsOf(topics, "screens").flatMap((row) => {
    const label = names.declare(row.need("Screen", "Give the screen a label."), { renamable: true });
    return label ? { row, label } : [];
  });
  const { headed, hasStrays } = topicsByScreen(
    draft,
    topics,
    rows.map(({ label }) => label),
  );
  return rows.map(({ row, label }) => {
    const kind = viewKindOf(draft, row.get("View"));
    const topic = headed.get(label.name);
    const tileRows = rowsOf(topic ? [topic] : [], "tiles");
    const hasTiles = kind && SUBJECTS[kind] === "tiles";
    if (hasTiles && tileRows.length === 0 && !hasStrays) {
      const suggestion = `Add "### ${label.label}" below, with a table "Tile | Chart | Of | Measure | By".`;
      draft.report.add("missing", label.at, `The dashboard ${label.label} has no tiles.`, suggestion);
    } else if (kind && !hasTiles && topic?.heading && tileRows.length > 0 && !row.mayHide("View")) {
      const message = `${label.label} has tiles, but is not a dashboard.`;
      draft.report.add("no-meaning", topic.heading, message, 'Make its View "dashboard".');
    }
    const screen: Screen = {
      name: label.name,
      label: label.label,
      was: formerNameOf(label),
      line: draft.report.lineOf(label.at),
      route: kind === "document" ? "" : readRoute(draft, row.get("Route"), label, routes),
      help: topic && kind !== "document" ? helpOf(topic) : [],
      roles: row.get("For") ? findRoles(draft, row.get("For")) : ["Member"],
      tiles: readTiles(draft, tileRows),
      ...readContent(draft, row, kind),
    };
    return place(draft, screen, label.at);
  });
}

function topicsByScreen(
  draft: Draft,
  topics: readonly Topic[],
  screens: readonly Label[],
): { headed: Map<string, Topic>; hasStrays: boolean } {
  const known = new Set(screens.map(({ name }) => name));
  const headed = new Map<string, Topic>();
  const seen = new Map<string, Snippet>();
  let hasStrays = topics.some((topic) => topic.damaged);
  for (const topic of topics) {
    const { heading } = topic;
    const name = heading ? splitLabel(heading).name : "";
    const tiles = topic.tables.find((table) => table.kind === "tiles");
    if (heading && known.has(name)) {
      if (draft.report.once(seen, name, heading, `The heading ${heading.text}`)) headed.set(name, topic);
    } else if (tiles && heading) {
      const labels = screens.map(({ label }) => label);
      const advice = 'Add it to the table of screens, with the View "dashboard".';
      draft.report.unknown(
        "unknown-name",
        heading,
        `There is no screen ${quote(heading.text)}.`,
        labels,
        advice,
      );
      hasStrays = true;
    } else if (tiles) {
      draft.report.add(
        "misplaced",
        tiles.at,
        "These tiles belong to no dashboard.",
        "Put a ### heading with its name above them.",
      );
      hasStrays = true;
    }
  }
  return { headed, hasStrays };
}

function readRoute(draft: Draft, written: Snippet | null, label: Label, seen: Map<string, Snippet>): string {
  const fromLabel = `/${label.name.replaceAll("_", "-")}`;
  const route = written ? written.text.replace(/(?<=.)\/$/, "") : fromLabel;
  const at = written ?? label.at;
  const first = route.split("/")[1]?.toLowerCase() ?? "";
  if (written && route !== "/" && !ROUTE.test(route)) {
    const suggestion = `Write a fixed path such as ${fromLabel}; each record has a page without one.`;
    draft.report.add("bad-value", at, `${quote(route)} cannot be a route.`, suggestion);
  } else if (RESERVED_SEGMENTS.includes(first)) {
    draft.report.add(
      "reserved-name",
      at,
      `The app itself uses the paths under /${first}.`,
      "Give the screen another Route.",
    );
  } else {
    draft.report.once(seen, route.toLowerCase(), at, `The route ${route}`);
  }
  return route;
}

type Content = Pick<Screen, "view" | "entity" | "shows" | "where" | "sort">;

function readContent(draft: Draft, row: Row, kind: WrittenView | null): Content {
  const empty: Content = { view: { kind: "dashboard" }, entity: null, shows: [], where: null, sort: [] };
  // A view that could not be read has been reported, and the rest of its row is checked as a list's.
  const subject = SUBJECTS[kind ?? "list"];
  if (subject === "tiles") {
    for (const column of ["Of", "Shows", "Where", "Sort"] as const)
      row.refuse(column, "for a dashboard, whose tiles say what it shows");
    return empty;
  }
  const of =
    kind && !row.mayHide("View") ? row.need("Of", "Name the entity that the screen shows.") : row.get("Of");
  const entity = findEntity(draft, of);
  if (!of || !entity) return empty;
  const view = readView(draft, entity, kind ?? "list", row.get("View"));
  const shows = readShows(draft, entity, row.get("Shows"), subject === "new record");
  switch (subject) {
    case "records": {
      const where = readCondition(draft, row.get("Where"), { place: "a screen", entity: entity.name });
      return { view, entity: entity.name, shows, where, sort: readSort(draft, entity, row.get("Sort")) };
    }
    case "one record": {
      for (const column of ["Route", "Shows", "Sort"] as const)
        row.refuse(column, "for a document, which its record's page offers and its template fills");
      if (entity.parent) {
        const message = `${entity.label} is a part, which has no page to offer a document.`;
        draft.report.add("not-allowed-here", of, message, "Make this a document of the parent.");
      }
      const where = readCondition(draft, row.get("Where"), { place: "a screen", entity: entity.name });
      return { ...empty, view, entity: entity.name, where };
    }
    case "new record":
      for (const column of ["Where", "Sort"] as const)
        row.refuse(column, "for a form, which makes a new record");
      if (entity.parent) {
        const message = `${entity.label} is a part, which people write only through its parent.`;
        draft.report.add("not-allowed-here", of, message, "Make this a form of the parent.");
      }
      return { ...empty, view, entity: entity.name, shows };
  }
}

function readShows(draft: Draft, entity: EntityDraft, list: Snippet | null, isForm: boolean): Path[] {
  const seen = new Map<string, Snippet>();
  return listItems(list).flatMap((at) => {
    const path = findPath(draft, entity, at, "references");
    if (!path || !draft.report.once(seen, path.names.join("."), at, `The field ${quote(at.text)}`)) return [];
    const { field, names } = path;
    if (isForm && (names.length > 1 || (whyFixed(field) && !field.formula))) {
      const suggestion = `Name fields of ${entity.label} that people fill in, or formulas.`;
      draft.report.add("not-allowed-here", at, `A form cannot show ${quote(at.text)}.`, suggestion);
    } else if (!isForm && isWayBack(field.type)) {
      const suggestion = `Show a formula such as count(${field.name}).`;
      draft.report.add(
        "wrong-type",
        at,
        `${field.label} is a list of records, which does not fit a column.`,
        suggestion,
      );
    }
    return [names];
  });
}

function readSort(draft: Draft, entity: EntityDraft, list: Snippet | null): SortKey[] {
  return listItems(list).flatMap((item) => {
    const reversed = after(item, /^[-–−]/);
    const at = reversed ?? item;
    const direction = / (?:asc|desc)(?:ending)?$/i.exec(at.text);
    if (direction && !entity.fields.has(nameOf(at.text))) {
      const meant = `${/desc/i.test(direction[0]) ? "-" : ""}${at.text.slice(0, direction.index)}`;
      draft.report.add(
        "syntax",
        item,
        "A sort ascends, or descends with a - before the field.",
        `Write ${quote(meant)}.`,
      );
      return [];
    }
    const path = findPath(draft, entity, at, "references");
    if (path && !isComparable(path.field.type)) {
      draft.report.add(
        "wrong-type",
        at,
        `Records cannot be sorted by ${path.field.label}.`,
        "Name a field that holds one value.",
      );
    }
    return path ? { path: path.names, descending: reversed !== null } : [];
  });
}
