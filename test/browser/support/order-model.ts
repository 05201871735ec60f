import fc from "fast-check";

// A naive model of two people who work on one draft order. It plans their steps, and says what is stored and
// what each form holds after every one. They work in its form, or in its cell of a list.
// A line is known by its product, and a merge is three-way by value.

export const PRODUCTS = [
  "House espresso, 1 kg",
  "Decaf espresso, 1 kg",
  "Colombia filter, 1 kg",
  "Oat milk, case of 12",
  "Drinking chocolate, 2 kg",
];

/** "Your reference", and a quantity for each product. */
export type Values = Record<string, string>;
export const REFERENCE = "Your reference";
export const START: Values = { [REFERENCE]: "Start", [`${PRODUCTS[0]}`]: "1", [`${PRODUCTS[1]}`]: "1" };

export type Fault = "none" | "delay" | "lose reply" | "lose request";

export type Move =
  | { kind: "open" | "reload" }
  | { kind: "back"; unsaved: boolean }
  | { kind: "comment"; text: string; fault: Fault }
  | { kind: "type" | "add"; name: string; value: string }
  | { kind: "remove" | "search"; name: string }
  | { kind: "open list" | "leave list" }
  | { kind: "type in cell"; value: string }
  | { kind: "save cell"; fault: Fault; stale: boolean }
  | { kind: "paste"; value: string; fault: Fault }
  | { kind: "undo"; refused: boolean; fault: Fault }
  | { kind: "save"; fault: Fault; keep: Record<string, boolean> };

export interface Step {
  who: 0 | 1;
  move: Move;
  stored: Values;
  comments: string[];
  /** What this person's form holds, if it is open. */
  form: Values | null;
  /** What their cell shows, or its editor holds, if they are in the list. */
  cell: { value: string; open: boolean } | null;
  /** The hard case that this step is, if any. */
  hazard?: (typeof HAZARDS)[number];
}

export const HAZARDS = [
  "second comment",
  "save after a new line's reply was lost",
  "saved line's picker",
  "changed line that they removed",
  "removed line that they changed",
  "cell whose reply was lost",
  "cell of a record that they changed",
  "paste whose reply was lost",
  "undo",
  "undo of a value that they changed",
] as const;

interface List {
  typed?: { value: string; version: number };
  last?: { before: string; after: string };
}

interface Form {
  base: Values;
  mine: Values;
  version: number;
  /** What an unanswered save did. */
  lost?: "nothing" | "changed" | "added";
}

const linesOf = (values: Values) => PRODUCTS.filter((name) => name in values);
const same = (a: Values, b: Values) => [REFERENCE, ...PRODUCTS].every((name) => a[name] === b[name]);

export function planSteps(seed: number, length: number): Step[] {
  const numbers = fc.sample(fc.noBias(fc.nat(9999)), { seed, numRuns: length * 12 });
  const pick = <Item>(items: readonly Item[]) => items[(numbers.pop() ?? 0) % items.length] as Item;
  const fault = () => pick<Fault>(["none", "none", "delay", "lose reply", "lose reply", "lose request"]);
  const forms: (Form | null)[] = [null, null];
  const lists: (List | null)[] = [null, null];
  let cellValues = 0;
  const commented = [false, false];
  const unused = PRODUCTS.slice(2);
  const comments: string[] = [];
  let stored = START;
  let version = 0;
  let hazard: Step["hazard"];

  function store(values: Values) {
    if (!same(values, stored)) version++;
    stored = values;
  }

  function save(who: number, form: Form): Move {
    const { base, mine } = form;
    const how = same(base, mine) ? "none" : fault();
    const keep: Record<string, boolean> = {};
    if (how === "lose reply" && form.version === version && (form.lost ?? "nothing") === "nothing") {
      store({ ...mine });
      const lost = linesOf(mine).some((name) => !(name in base)) ? "added" : "changed";
      forms[who] = { base: stored, mine, version, lost };
    } else if (how.startsWith("lose")) form.lost ??= "nothing";
    else {
      if (form.lost === "added") hazard = "save after a new line's reply was lost";
      const merged = [REFERENCE, ...PRODUCTS].flatMap((name) => {
        const [was, my, their] = [base[name], mine[name], stored[name]];
        let value = my === was ? their : my;
        if (my !== was && their !== was && !my !== !their) {
          hazard = my ? "changed line that they removed" : "removed line that they changed";
          keep[name] = pick([true, false]);
          value = keep[name] ? (my ?? their) : undefined;
        }
        return value ? [[name, value]] : [];
      });
      store(Object.fromEntries(merged));
      forms[who] = null;
    }
    return { kind: "save", fault: how, keep };
  }

  function inForm(who: number, form: Form): Move {
    const { base, mine } = form;
    const lines = linesOf(mine);
    const kind = pick([
      "type",
      "type",
      "type",
      "add",
      "remove",
      "remove",
      "search",
      "save",
      "save",
      "save",
      "back",
    ] as const);
    const name = pick(lines.length > 0 ? lines : [REFERENCE]);
    if (kind === "save") return save(who, form);
    if (kind === "back") {
      const unsaved = !same(base, mine) || form.lost !== undefined;
      if (!unsaved) forms[who] = null;
      return { kind, unsaved };
    }
    if (kind === "search" && name !== REFERENCE) {
      if (same(base, mine)) hazard = "saved line's picker";
      return { kind, name };
    }
    if (kind === "remove" && lines.length > 1) {
      delete mine[name];
      return { kind, name };
    }
    const added = kind === "add" ? unused.shift() : undefined;
    const target = added ?? pick([name, name, REFERENCE]);
    const value = pick(["2", "3", "4", "5"].filter((each) => each !== mine[target] && each !== base[target]));
    mine[target] = value;
    return { kind: added ? "add" : "type", name: target, value };
  }

  function storeCell(list: List, value: string) {
    list.last = { before: stored[REFERENCE] as string, after: value };
    store({ ...stored, [REFERENCE]: value });
  }

  function undo(list: List, { before, after }: NonNullable<List["last"]>): Move {
    const refused = ![before, after].includes(stored[REFERENCE] as string);
    const writes = stored[REFERENCE] === after;
    hazard = refused ? "undo of a value that they changed" : "undo";
    if (writes) store({ ...stored, [REFERENCE]: before });
    list.last = undefined;
    return { kind: "undo", refused, fault: writes ? fault() : "none" };
  }

  function inList(who: number, list: List): Move {
    const { typed, last } = list;
    const how = fault();
    if (typed) {
      const stale = typed.version !== version;
      if (stale || how === "lose reply")
        hazard = stale ? "cell of a record that they changed" : "cell whose reply was lost";
      list.typed = undefined;
      storeCell(list, typed.value);
      return { kind: "save cell", fault: how, stale };
    }
    const kind = pick(["type in cell", "type in cell", "paste", "undo", "undo", "leave list"] as const);
    if (kind === "undo" && last) return undo(list, last);
    if (kind === "leave list") {
      lists[who] = null;
      return { kind };
    }
    const value = `Cell ${++cellValues}`;
    if (kind !== "paste") {
      list.typed = { value, version };
      return { kind: "type in cell", value };
    }
    if (how === "lose reply") hazard = "paste whose reply was lost";
    storeCell(list, value);
    return { kind, value, fault: how };
  }

  function onPage(who: number): Move {
    const kind = pick([
      "open",
      "open",
      "open",
      "open",
      "comment",
      "comment",
      "reload",
      "open list",
      "open list",
    ] as const);
    if (kind === "comment") {
      if (commented[who]) hazard = "second comment";
      commented[who] = true;
      const text = pick(["Noted", "Any news?"]);
      comments.push(text);
      return { kind, text, fault: fault() };
    }
    commented[who] = false;
    if (kind === "open") forms[who] = { base: stored, mine: { ...stored }, version };
    if (kind === "open list") lists[who] = {};
    return { kind };
  }

  return Array.from({ length }, () => {
    hazard = undefined;
    const who = pick([0, 1] as const);
    const open = forms[who];
    const listed = lists[who];
    const move = open ? inForm(who, open) : listed ? inList(who, listed) : onPage(who);
    const [form, list] = [forms[who], lists[who]];
    const cell = list
      ? { value: list.typed?.value ?? (stored[REFERENCE] as string), open: !!list.typed }
      : null;
    return { who, move, hazard, stored, cell, comments: [...comments], form: form ? { ...form.mine } : null };
  });
}
