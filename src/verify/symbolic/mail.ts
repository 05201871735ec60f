import { type MailReceiver, MESSAGE_MEMBERS } from "../../language/model/mail.ts";
import { recordType, TEXT } from "../../language/rules/types.ts";
import { TRUE } from "../smt/terms.ts";
import { NONE, type Sym } from "./context.ts";
import { jsonAs, jsonAt } from "./translate.ts";
import { binding, type View } from "./view.ts";
import type { Write } from "./write.ts";

const EMAIL = { kind: "email" } as const;

/** Every message has these, if only as empty text. */
const NEVER_NULL = ["name", "subject", "text", "full_text", "automatic"] as const;

/**
 * Where a `Receive: mail` is read: any message, from anyone, in answer to any record of its For or to none. The
 * record is the member `thread` of the JSON, from where a counterexample takes it.
 */
export function viewOfMessage(write: Write, { entity }: MailReceiver, json: Sym): View {
  const { context, origin } = write;
  const { terms } = context;
  const view = binding(write.view(NONE), "request", json);
  const member = (key: string): Sym => jsonAt(view, json, key);
  for (const key of NEVER_NULL)
    write.require(TRUE, terms.not(jsonAs(view, member(key), MESSAGE_MEMBERS[key]).none));
  const isAutomatic = context.isTrue(jsonAs(view, member("automatic"), MESSAGE_MEMBERS.automatic));
  write.require(TRUE, terms.or(isAutomatic, terms.not(jsonAs(view, member("from"), TEXT).none)));
  // What a search finds is replayed, so its addresses must be real ones.
  const addresses = [member("from"), jsonAt(view, member("to"), 1), jsonAt(view, member("cc"), 1)];
  for (const address of context.slots ? addresses : []) {
    const { none, value } = jsonAs(view, address, TEXT, EMAIL);
    write.require(TRUE, terms.or(none, terms.equal(value, context.fitting(EMAIL, value))));
  }
  if (entity === null || context.slots?.has(entity) === false) return binding(view, "thread", NONE);
  const thread = jsonAs(view, member("thread"), recordType(entity));
  write.require(TRUE, terms.or(thread.none, origin.heap.exists(entity, thread.value)));
  return binding(view, "thread", thread);
}
