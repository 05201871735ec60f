import type { Json } from "../../../src/common/protocol/json.ts";
import { mayRead, mayReadField } from "../model/access.ts";
import { timersOf } from "../model/timers.ts";
import { abilitiesOn, View } from "../model/view.ts";
import type { State } from "../model/write.ts";
import { MODEL_ID, type Who } from "../steps.ts";

export interface Run {
  readonly state: State;
  /** Those taken so far, which history shows. */
  readonly actions: readonly { readonly id: string; readonly action: string }[];
}

/** All that the app shows one person between writes: each record with its `_can`, its actions, and its timers and calls. */
export function observed({ state, actions }: Run, who: Who): Json {
  const { data, calls } = state;
  const view = new View(data, who);
  const records = [...data.rows.values()].flatMap(({ id, entity }) => {
    if (entity.parent || !mayRead(data, who, id)) return [];
    const fields = [...entity.fields.values()].filter(({ type }) => type.kind !== "referrers");
    const readsAll =
      fields.every(({ name }) => mayReadField(data, who, id, name)) &&
      fields.every(({ type }) => type.kind !== "parts");
    const jobs = readsAll && {
      timers: timersOf(data, state.timers).flatMap((timer) =>
        timer.id === id && timer.holds ? `${timer.action.name} ${timer.moment}` : [],
      ),
      calls: calls.flatMap((call) => (call.id === id ? call.name : [])),
    };
    const history = actions.flatMap((each) => (each.id === id ? each.action : []));
    return { record: view.record(id, true), can: abilitiesOn(data, who, id), history, jobs };
  });
  // A real id says which record it is, and not how many hidden ones the same write made before it.
  const names = new Map<string, string>();
  const text = JSON.stringify(records).replace(MODEL_ID, (id) => {
    const [made = ""] = id.split(".");
    if (!names.has(id))
      names.set(id, `${made}/${[...names.keys()].filter((each) => each.split(".")[0] === made).length}`);
    return names.get(id) as string;
  });
  return JSON.parse(text);
}
