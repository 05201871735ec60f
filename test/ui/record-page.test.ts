import { describe, expect, test } from "vitest";
import type {
  EntityDescription,
  FieldDescription,
  WorkflowDescription,
} from "../../src/common/protocol/app.ts";
import type { FieldType } from "../../src/common/protocol/field-type.ts";
import { messageField } from "../../src/ui/record/related/relations.ts";
import { mentionAt, mentioned, splitMentions } from "../../src/ui/record/timeline/mentions.ts";
import { merge } from "../../src/ui/record/timeline/merge.ts";
import { layOut, linksOf, stateOrder } from "../../src/ui/record/workflow/layout.ts";
import { statesAhead, statesBehind } from "../../src/ui/record/workflow/steps.ts";

/** Each move is two letters, from and to. */
function workflow(states: string, ends: string, moves: string): WorkflowDescription {
  const actions = moves.split(" ").map((name) => ({
    name,
    label: name,
    moves: [
      {
        from: name.charAt(0),
        to: name.charAt(1),
        by: name.endsWith("!") ? ("timer" as const) : ("roles" as const),
      },
    ],
  }));
  return { help: [], states: [...states], starts: states.charAt(0), ends: [...ends], actions };
}

describe("the workflow diagram", () => {
  test.each([
    ["a branch that joins again", workflow("ABDCZ", "Z", "AB BD BC CD DZ"), "ABCDZ"],
    ["a move back", workflow("ABZ", "Z", "AB BA BZ"), "ABZ"],
    ["an early end", workflow("AYBZ", "ZY", "AY AB BZ"), "ABZY"],
    ["a state that nothing leads to", workflow("AXZ", "Z", "AZ XZ"), "AXZ"],
    ["no end", workflow("AB", "", "AB BA BB"), "AB"],
  ])("orders the states of %s", (_, flow, order) => {
    expect(stateOrder(flow).join("")).toBe(order);
  });

  test("joins actions between the same states, and dashes only what no person chooses", () => {
    expect(linksOf(workflow("ABZ", "Z", "AB AB! BB BZ!"))).toEqual([
      { from: "A", to: "B", labels: ["AB", "AB!"], unattended: false, timed: false },
      { from: "B", to: "Z", labels: ["BZ!"], unattended: true, timed: true },
    ]);
  });

  test("draws each move once, from its own state, when every state leads to every other", () => {
    const moves = [..."ABCDE"].flatMap((from) => [..."ABCDE"].map((to) => from + to));
    const rows = layOut(workflow("ABCDE", "", moves.join(" ")));
    const drawn = rows.flatMap(({ state, down, side }) =>
      [down ?? [], ...side].flat().map(({ to }) => state + to),
    );
    expect(drawn.sort()).toEqual(moves.filter(([from, to]) => from !== to));
    expect(rows.map(({ down }) => down?.to)).toEqual([...rows.slice(1).map(({ state }) => state), undefined]);
  });
});

describe("the line of steps", () => {
  test.each([
    ["no short cut", workflow("ABCZ", "Z", "AZ AB BC CZ"), "A", "BCZ"],
    ["no detour by a timer", workflow("ALBZ", "Z", "AL! LB AB BZ"), "A", "BZ"],
    ["a timer, if nothing else leads on", workflow("AZ", "Z", "AZ!"), "A", "Z"],
    ["no unhappy end", workflow("ABXZ", "XZ", "AB BX AZ"), "A", "Z"],
    ["the way back from a siding", workflow("ABSZ", "Z", "AB BS SA BZ"), "S", "ABZ"],
    ["nothing after an end", workflow("AZ", "Z", "AZ"), "Z", ""],
    ["one round of a cycle", workflow("ABC", "", "AB BC CA"), "A", "BC"],
  ])("shows ahead %s", (_, flow, state, ahead) => {
    expect(statesAhead(flow, state, (each) => each === "X").join("")).toBe(ahead);
  });

  test.each([
    ["AB BC", "C", "AB"],
    ["AB BA AB", "B", "A"],
    ["AB BA", "A", ""],
  ])("shows behind %s no round trip", (moves, state, behind) => {
    const taken = moves.split(" ").map(([from, to]) => ({ from, to }));
    expect(statesBehind(taken, state).join("")).toBe(behind);
  });
});

describe("the timeline", () => {
  const source = (days: string, hasOlder: boolean) => ({
    items: [...days].map((day) => ({ at: `2026-01-0${day}T00:00:00Z`, day })),
    hasOlder,
  });
  test.each([
    [[source("851", false), source("72", false)], "87521"],
    [[source("85", true), source("72", false)], "875"],
    [[source("85", true), source("97", true)], "987"],
    [[source("", false), source("3", true)], "3"],
  ])("shows no stretch of time that is only partly loaded (%#)", (sources, days) => {
    expect(
      merge(sources)
        .map(({ day }) => day)
        .join(""),
    ).toBe(days);
  });
});

describe("mentions", () => {
  test.each([
    ["@", ""],
    ["ask @An", "An"],
    ["ask (@Ann L", "Ann L"],
    ["ask @Ann Lee about", undefined],
    ["ann@example.com", undefined],
    ["meet @ noon", undefined],
  ])("%j searches for %j", (text, search) => {
    expect(mentionAt(`${text} and more`, text.length)?.search).toBe(search);
  });

  const people = [
    { id: "ann", title: "Ann" },
    { id: "lee", title: "Ann Lee" },
    { id: "odd", title: "J. (Ops)" },
    { id: "hidden", title: null },
  ];
  test.each([
    ["@Ann Lee, look", ["lee"]],
    ["@Ann and @Ann", ["ann"]],
    ["@Anne or me@Ann or @null", []],
    ["@J. (Ops) and @Jx (Ops)", ["odd"]],
  ])("%j mentions %j, and keeps its text", (text, ids) => {
    expect(mentioned(text, people)).toEqual(ids);
    expect(
      splitMentions(text, people)
        .map((piece) => piece.text)
        .join(""),
    ).toBe(text);
  });
});

describe("a thread", () => {
  const field = (name: string, type: FieldType, required = true): FieldDescription => ({
    name,
    label: name,
    type,
    required,
    system: false,
    formula: false,
    hasDefault: false,
    defaultReads: [],
    group: null,
    help: null,
  });
  const via = field("about", { kind: "reference", entity: "thing" });
  const body = field("body", { kind: "long text" });
  const source: EntityDescription = {
    name: "x",
    label: "X",
    plural: "Xs",
    help: [],
    title: "body",
    parent: null,
    fields: [via, body],
    workflow: null,
    can: { read: true, create: true },
  };
  test.each<[string, Partial<EntityDescription>, boolean]>([
    ["named by its long text", {}, true],
    ["named by its owner", { title: "about" }, true],
    ["with a name of its own", { title: "name" }, false],
    ["with a workflow", { workflow: workflow("AZ", "Z", "AZ") }, false],
    ["with two long texts", { fields: [via, body, field("more", { kind: "long text" })] }, false],
    ["with no long text", { title: "about", fields: [via] }, false],
  ])("an entity %s", (_, changes, isThread) => {
    expect(messageField({ source: { ...source, ...changes }, via })).toBe(isThread ? body : undefined);
  });
});
