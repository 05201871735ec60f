import { instantPlusDuration } from "../../../src/common/values/time.ts";
import type { Model } from "../../../src/language/model/model.ts";
import { jsonValue } from "../../../src/language/rules/json.ts";
import { confirms, headersOf, START, type Step, type StepOf } from "../steps.ts";
import { peopleOf } from "./access.ts";
import { queueCallsOn } from "./calls.ts";
import { check, checkWarnings } from "./checks.ts";
import { Data } from "./data.ts";
import { runEffects, takeRow } from "./effects.ts";
import { Refused, Undetermined } from "./outcome.ts";
import { askerOf } from "./private-links.ts";
import { react } from "./reactions.ts";
import { act, create, createAccount, remove, update } from "./requests.ts";
import { addStartingRows } from "./starting-rows.ts";
import { afterEntering, afterFiring, dueTimers, NO_TIMERS } from "./timers.ts";
import { printed } from "./values.ts";
import { type State, Write } from "./write.ts";

// The naive model of a running app. It is written from the docs, and shares only the compiler and the rule evaluator with the product.

export interface Outcome {
  /** Null if the write is stored. */
  readonly refusal: Refused | null;
  readonly state: State;
  readonly write: Write;
}

/** A new database. */
export function open(spec: Model): Outcome | Undetermined {
  const data = new Data(spec, START);
  const empty: State = {
    data,
    counters: new Map(),
    timers: NO_TIMERS,
    calls: [],
    received: new Set(),
    actors: new Set(),
  };
  return transact(empty, new Write(empty, 0, null), (write) => {
    addStartingRows(write);
    return empty;
  });
}

/** A step comes so many minutes after the one before. */
export function perform(
  previous: State,
  step: Step,
  minutes = step.kind === "wait" ? step.minutes : 1,
): Outcome | Undetermined {
  const now = instantPlusDuration(previous.data.now, minutes * 60_000) as string;
  const state = { ...previous, data: previous.data.at(now) };
  const actor = "by" in step ? step.by : null;
  if (!peopleOf(state.data).includes(actor)) return new Undetermined(`${actor} cannot sign in`);
  return transact(
    state,
    new Write(state, step.number, actor, askerOf(step)),
    (write) => start(state, write, step),
    step,
  );
}

/** Gives what the app remembers besides its records, if the step changes that. */
function start(state: State, write: Write, step: Step): State {
  switch (step.kind) {
    case "account":
      createAccount(write, step);
      return state;
    case "create":
      create(write, step);
      return state;
    case "update":
      update(write, step);
      return state;
    case "delete":
      remove(write, step, state.actors);
      return state;
    case "action":
      act(write, step);
      return state;
    case "timer":
      return fire(state, write, step);
    case "call end":
      return endCall(state, write, step);
    case "receive":
      receive(write, step);
      return state;
    case "mail":
      takeMail(write, step);
      return state;
    case "schedule":
      runSchedule(write, step);
      return state;
    case "wait":
      return state;
  }
}

function transact(
  state: State,
  write: Write,
  begin: (write: Write) => State,
  step?: Step,
): Outcome | Undetermined {
  try {
    const rest = withEffects(write, begin);
    if (write.events.has("deep")) return new Undetermined("effects are near their limit of depth");
    freeze(write);
    check(write);
    if (step && ["create", "update", "action"].includes(step.kind)) checkWarnings(write, confirms(step));
    queueCallsOn(write);
    const { data, counters, received } = write;
    // Every formula of every record.
    for (const { id, entity } of data.rows.values())
      for (const name of entity.fields.keys()) data.get(id, name);
    const timers = afterEntering(rest.timers, write.entered, data.now);
    const calls = [...rest.calls, ...write.queued];
    const isNamed =
      write.taken.length > 0 || write.moments.length > 0 || data.rows.size < write.before.rows.size;
    const actors = isNamed ? new Set([...rest.actors, write.actor]) : rest.actors;
    return { refusal: null, write, state: { data, counters, received, timers, calls, actors } };
  } catch (error) {
    if (error instanceof Refused) return { refusal: error, state, write };
    if (error instanceof Undetermined) return error;
    throw error;
  }
}

function freeze(write: Write): void {
  const live = write.data;
  write.data = live.withFrozenValues();
  for (const { id, frozen = {} } of write.data.rows.values()) {
    const was = live.row(id).frozen ?? {};
    if (Object.keys(frozen).some((name) => !(name in was))) write.events.add("a value freezes");
    if (Object.keys(was).some((name) => !(name in frozen))) write.events.add("a value thaws");
  }
}

function withEffects(write: Write, begin: (write: Write) => State): State {
  try {
    const rest = begin(write);
    react(write);
    return rest;
  } catch (error) {
    if (!(error instanceof Refused) || error.may === "any") throw error;
    // Past the limit of depth, whichever failure comes first is told.
    if (write.events.has("deep")) throw new Refused([], "any");
    // If an effect fails while required input is missing, the missing input is told instead.
    const isMissing = [...write.data.rows.values()].some(({ entity, id, isDraft }) =>
      [...entity.fields.values()].some(
        ({ name, required }) => !isDraft && required === true && write.data.get(id, name) === null,
      ),
    );
    throw isMissing ? new Refused([], [...error.must, ...error.may, "REQUIRED"]) : error;
  }
}

function fire(state: State, write: Write, step: StepOf<"timer">): State {
  const first = dueTimers(state.data, state.timers).find(({ id }) => id === step.id);
  if (first?.action.name !== step.action || first.index !== step.row)
    throw new Undetermined("the timer is not due");
  write.subject = step.id;
  write.events.add(first.isDate ? "timer at a date" : "timer after a duration");
  if (state.timers.repeated.has(first.key)) write.events.add("timer repeats");
  takeRow(write, step.id, first.action, first.row);
  return { ...state, timers: afterFiring(state.data, state.timers, first) };
}

function endCall(state: State, write: Write, step: StepOf<"call end">): State {
  const index = state.calls.findIndex(({ name, id }) => name === step.call && id === step.id);
  const call = write.data.spec.calls.get(step.call);
  if (!call || index < 0) throw new Undetermined("the call is not queued");
  const id = step.id !== null && write.data.rows.has(step.id) ? step.id : null;
  write.subject = id;
  const effects = step.succeeded ? call.afterSuccess : call.afterFailure;
  write.events.add(step.succeeded ? "Then" : "Failing");
  runEffects(write, effects, { ...write.about(id), response: jsonValue(step.response) });
  return { ...state, calls: state.calls.toSpliced(index, 1) };
}

function receive(write: Write, step: StepOf<"receive">): void {
  const receiver = write.data.spec.receivers.find(({ name }) => name === step.receiver);
  if (!receiver) throw new Undetermined(`there is no webhook ${step.receiver}`);
  const variables = { request: jsonValue(step.request), headers: jsonValue(headersOf(step)) };
  const once = receiver.oncePer && write.data.evaluate(receiver.oncePer, variables);
  const key = `${receiver.name} ${printed(once)}`;
  if (write.received.has(key)) write.events.add("webhook repeated");
  if (write.received.has(key) || !write.data.holds(receiver.when, variables)) return;
  if (receiver.oncePer && once === null) throw new Refused(["INVALID"]);
  if (receiver.oncePer) write.received.add(key);
  runEffects(write, receiver.effects, variables);
}

function takeMail(write: Write, { receiver: name, thread, message }: StepOf<"mail">): void {
  const { data } = write;
  const receiver = data.spec.mailReceivers.find((each) => each.name === name);
  if (!receiver) throw new Undetermined(`there is no mailbox ${name}`);
  const rest = { name: message.from ?? "", full_text: message.text, to: [], cc: [], files: [] };
  const variables = {
    request: jsonValue({ ...message, ...rest }),
    thread: thread !== null && data.rows.has(thread) ? data.handle(thread) : null,
  };
  if (data.holds(receiver.when, variables)) runEffects(write, receiver.effects, variables);
}

function runSchedule(write: Write, step: StepOf<"schedule">): void {
  const schedule = write.data.spec.schedules.find(({ name }) => name === step.schedule);
  if (!schedule) throw new Undetermined(`there is no schedule ${step.schedule}`);
  runEffects(write, schedule.does, { scheduled: instantPlusDuration(write.data.now, -step.late * 60_000) });
}
