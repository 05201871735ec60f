import { listItems } from "../../../common/syntax/markdown/inline.ts";
import type { Snippet } from "../../../common/syntax/markdown/snippet.ts";
import { type Draft, type EntityDraft, markUncertain, type WorkflowDraft } from "../draft.ts";
import type { Row } from "../outline/tables.ts";
import {
  hasBehaviour,
  helpOf,
  isSchedulesTopic,
  lacksKey,
  rowsOf,
  type Topic,
  valueOfKey,
} from "../outline/topic.ts";
import { quote } from "../report.ts";
import { formerNameOf, Namespace, splitLabel } from "./labels.ts";
import { findEntity } from "./resolve.ts";
import { inFlowOrder } from "./state-order.ts";

/** A state is declared by being mentioned. */
export interface Mention {
  readonly state: string;
  readonly at: Snippet;
  readonly as: "Starts" | "Ends" | "From" | "To";
}

export interface DeclaredStates {
  readonly topic: Topic;
  readonly mentions: readonly Mention[];
  /** Labels, by their names. */
  readonly labels: ReadonlyMap<string, string>;
  readonly were: ReadonlyMap<string, string>;
}

/** Declares states and actions, so that fields and rules can refer to them. */
export function declareWorkflows(draft: Draft, topics: readonly Topic[]): Map<EntityDraft, DeclaredStates> {
  const declared = new Map<EntityDraft, DeclaredStates>();
  const seen = new Map<string, Snippet>();
  for (const topic of topics.filter((each) => isAboutEntity(draft, each))) {
    const { heading } = topic;
    const entity = findEntity(draft, heading && splitLabel(heading).at);
    const rows = rowsOf([topic], "actions");
    const isFirst =
      entity && heading && draft.report.once(seen, entity.name, heading, `The heading ${entity.label}`);
    if (isFirst) declared.set(entity, declareStates(draft, entity, topic, rows));
    if (!isFirst || topic.damaged) {
      draft.report.excuse("state");
      for (const { text } of [...rows.map((row) => row.at), ...topic.entries.map((entry) => entry.value)]) {
        draft.report.excuse(text);
        markUncertain(draft, text);
      }
    }
  }
  return declared;
}

function isAboutEntity(draft: Draft, topic: Topic): boolean {
  const tables = topic.tables.filter(({ kind }) => kind !== "schedules");
  const damaged = topic.damaged && (!isSchedulesTopic(topic) || draft.entities.has("schedules"));
  return hasBehaviour({ ...topic, tables, damaged });
}

function declareStates(
  draft: Draft,
  entity: EntityDraft,
  topic: Topic,
  rows: readonly Row[],
): DeclaredStates {
  const names = new Namespace(draft, "state");
  const labels = new Map<string, string>();
  const were = new Map<string, string>();
  const mentions: Mention[] = [];
  function mention(as: Mention["as"], list: Snippet | null): string[] {
    const items = listItems(list);
    if (items[1] && (as === "Starts" || as === "To")) {
      draft.report.add("bad-value", items[1], `${as} takes one state.`, "Remove the others.");
    }
    return items.flatMap((item) => {
      const label = names.read(item, true);
      if (!label) return [];
      if (!labels.has(label.name)) names.claim(label.at);
      const state = labels.get(label.name) ?? label.label;
      labels.set(label.name, state);
      if (label.was && were.get(state) !== label.was.text) {
        names.claim(label.was);
        were.set(state, label.was.text);
      }
      mentions.push({ state, at: label.at, as });
      return [state];
    });
  }
  const [starts] = mention("Starts", valueOfKey(topic, "Starts"));
  const moves = rows.flatMap((row) => {
    const sources = mention("From", row.get("From"));
    const [to] = mention("To", row.get("To"));
    return to === undefined ? [] : sources.map((from) => ({ from, to }));
  });
  const ends = new Set(mention("Ends", valueOfKey(topic, "Ends")));
  const [first] = labels.values();
  if (first !== undefined) {
    if (topic.heading && lacksKey(topic, "Starts")) {
      const message = `Nothing says which state a new ${entity.label} is in.`;
      draft.report.add("missing", topic.heading, message, `Add "- Starts: ${first}" under this heading.`);
    }
    const between = [...labels.values()].filter((state) => state !== first && !ends.has(state));
    const states = new Set([first, ...inFlowOrder(between, moves), ...ends]);
    const actions = declareActions(draft, entity, rows);
    entity.workflow = {
      help: helpOf(topic),
      states: [...states],
      starts: starts ?? first,
      ends: [...ends],
      actions,
    };
  }
  return { topic, mentions, labels, were };
}

const OPERATIONS: readonly string[] = ["create", "update", "delete"];

function declareActions(draft: Draft, entity: EntityDraft, rows: readonly Row[]): WorkflowDraft["actions"] {
  const actions: WorkflowDraft["actions"] = new Map();
  const names = new Namespace(draft, "action");
  function refuseOperation(at: Snippet, suggestion: string): void {
    const message = `${quote(at.text)} cannot name an action, because every record has that operation.`;
    draft.report.add("reserved-name", at, message, suggestion);
  }
  for (const row of rows) {
    const written = row.need("Action", "Name the action, even if the row above has the same one.");
    const given = written && names.read(written, true);
    if (!given) continue;
    const { name, label, at } = given;
    const known = actions.get(name);
    if (!known) names.claim(at);
    if (!known && OPERATIONS.includes(name))
      refuseOperation(at, `Choose another label, such as "${label} ${entity.label.toLowerCase()}".`);
    const action = known ?? { name, label, was: null, line: draft.report.lineOf(at), rows: [] };
    // Any of an action's rows may say what it was.
    const was = formerNameOf(given);
    if (given.was && was !== action.was) {
      if (OPERATIONS.includes(was ?? "")) refuseOperation(given.was, "Remove (was …).");
      else if (action.was === null) names.claim(given.was);
      else {
        const message = `Another row says that ${label} was something else.`;
        draft.report.add("duplicate", given.was, message, "Give the action one former label.");
      }
    }
    actions.set(name, { ...action, was: action.was ?? was });
  }
  return actions;
}
