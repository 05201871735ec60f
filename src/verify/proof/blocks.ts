import { memoized } from "../../common/values/cache.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Entity, Model } from "../../language/model/model.ts";
import { type Trigger, triggersOf } from "../../language/model/triggers.ts";
import { recordType } from "../../language/rules/types.ts";
import { everyPath } from "../../runtime/policy/permits.ts";
import { entitiesWrittenBy } from "../reach.ts";
import { type Term, TRUE } from "../smt/terms.ts";
import { causeFor } from "../symbolic/causes.ts";
import { NONE, type Products, SymbolicContext } from "../symbolic/context.ts";
import { Heap } from "../symbolic/heap.ts";
import { applyField, Request } from "../symbolic/input.ts";
import { withAnyLink } from "../symbolic/private-links.ts";
import { reactInAnyOrder } from "../symbolic/reactions.ts";
import { begin, edit, isPossibleStep, requestFor, type StepTrigger } from "../symbolic/triggers.ts";
import { unknownClock, type View, viewOf } from "../symbolic/view.ts";
import { Write } from "../symbolic/write.ts";
import { nameOfTrigger } from "../words.ts";
import { emptyHeap, storeStartingRows } from "./starting-rows.ts";

/** One way in which a database can change: a whole write with all that it sets off, or the passing of time. */
export interface Block {
  readonly name: string;
  /** Null for time. */
  readonly trigger: Trigger | null;
  /** The record that its request is about. */
  readonly id: Term;
  readonly write: Write;
  readonly end: View;
  readonly hasAutos: boolean;
}

/** Any write to any database. */
export interface AnyWrite {
  readonly context: SymbolicContext;
  /** As it begins. */
  readonly origin: View;
  /** Those that may write one of these entities' records, and time. Each is worked out when it is first asked for. */
  blocksWriting(entities: ReadonlySet<string>): Block[];
  blockOf(trigger: StepTrigger): Block;
}

export function anyWrite(model: Model, products: Products = "abstract"): AnyWrite {
  const context = new SymbolicContext(model, null, { products });
  const { terms } = context;
  const origin = viewOf(
    Heap.atRest(context),
    unknownClock(context),
    withAnyLink(context, context.unknown("actor", recordType("user"))),
  );

  function finished(name: string, trigger: Trigger, id: Term, write: Write): Block {
    const hasAutos = reactInAnyOrder(write);
    return { name, trigger, id, write, hasAutos, end: write.view() };
  }

  const stepBlock = memoized((trigger: StepTrigger): Block => {
    const write = new Write(origin);
    const request = requestFor(context, trigger);
    begin(write, trigger, request);
    return finished(nameOfTrigger(trigger), trigger, request.id, write);
  });

  const accountBlock = memoized((trigger: Trigger): Block => {
    const user = entityOf(model, "user");
    const write = new Write(origin);
    const request = new Request(context, everyPath(model, user, "create"));
    write.require(TRUE, origin.actor.none);
    edit(write, user, "account", request, causeFor(NONE));
    return finished("a new account", trigger, request.id, write);
  });

  // Single sign-on gives a user the roles of their groups, under no grant and with no actor.
  const signOnBlock = memoized((trigger: Trigger): Block => {
    const user = entityOf(model, "user");
    const write = new Write(origin);
    const request = new Request(context, []);
    write.require(TRUE, terms.and(origin.actor.none, origin.heap.exists(user.name, request.id)));
    applyField(write, request, user, fieldOf(user, "roles"), TRUE);
    write.noteUpdate(user, request.id, []);
    return finished("a change of roles by single sign-on", trigger, request.id, write);
  });

  // The rows of all entities are stored in one write.
  let startingBlock: Block | undefined;
  function storing(trigger: Trigger): Block {
    const write = new Write(viewOf(emptyHeap(context), origin.clock, NONE));
    storeStartingRows(write);
    return finished("storing the starting rows", trigger, "0", write);
  }

  function blocksOf(trigger: Trigger): Block[] {
    switch (trigger.kind) {
      case "create":
      case "update":
      case "delete":
      case "action":
      case "timer":
      case "call end":
      case "receive":
      case "mail":
      case "schedule":
        return isPossibleStep(model, trigger) ? [stepBlock(trigger)] : [];
      case "account":
        return [accountBlock(trigger), signOnBlock(trigger)];
      case "starting rows":
        startingBlock ??= storing(trigger);
        return [startingBlock];
      case "import as is":
        // Data moved in is outside the proofs (docs/proofs.md). The engine checks it against `exist` promises itself.
        return [];
    }
  }

  const later = unknownClock(context, " later");
  const waiting = new Write(origin);
  const isLater = [
    terms.compare(">=", later.now, origin.clock.now),
    terms.compare(">=", later.today, origin.clock.today),
  ];
  waiting.require(TRUE, terms.and(origin.actor.none, ...isLater));
  const end = { ...origin, clock: later, startClock: origin.clock };
  const time: Block = {
    name: "the passing of time",
    trigger: null,
    id: "0",
    write: waiting,
    end,
    hasAutos: false,
  };

  function blocksWriting(entities: ReadonlySet<string>): Block[] {
    const writes = (trigger: Trigger): boolean =>
      [...entitiesWrittenBy(model, trigger)].some(({ name }: Entity) => entities.has(name));
    return [...new Set(knownTriggers(model).filter(writes).flatMap(blocksOf)), time];
  }

  return { context, origin, blocksWriting, blockOf: stepBlock };
}

const knownTriggers = memoized(triggersOf);
