import { expect, test } from "vitest";
import { compileSpec } from "../../src/language/compiler/compile.ts";
import { verify } from "../../src/verify/verify.ts";
import { sourceOf } from "./cases/case.ts";

function compiled(keys: string, promise = "Note | update | true", thread = "", onClose = "") {
  return compileSpec(
    sourceOf({
      entities: `### Ticket\nField | Type\nEmail | email\nText | text\nSecret | text\nFiles | files
        ### Note\nField | Type\nTicket | Ticket\nText | text\nFrom | email`,
      states: `### Ticket\n- Starts: Open\n- Ends: Closed\nAction | From | To | By | Does\nClose | Open | Closed | Agent | ${onClose}`,
      roles: "Agent",
      grants: "Agent | read | Ticket\nAgent | create | Ticket | | Email, Secret\nMember | read | Note",
      calls: `### Receipt\n- For: Ticket\n- On: create\n- Email: email\n${thread}\n- Subject: Hello\n> Hello\n### In\n${keys}`,
      promise,
    }),
  );
}

const RECEIVE = "- Receive: mail env.IMAP_URL\n- For: Ticket\n";
const CLOSED = 'Ticket | update | state = "Closed"';
const STRANGER = "Note | create | ticket != null and from != ticket.email";
const NOTE = "create Note { ticket: thread, from: request.from }";
const SECRET = 'Ticket | read Secret | not("Agent" in me.roles)';

test.each([
  ["thread.text := request.text", CLOSED, "broken"],
  ['if thread.state != "Closed" (thread.text := request.text)', CLOSED, "proved"],
  [NOTE, STRANGER, "broken"],
  [`if thread = null (${NOTE})`, STRANGER, "proved"],
  ["create Ticket { files: request.files }", "Ticket | exist | count(files) > 0", "broken"],
  ["create Note { from: request.from }", "Note | exist | from = null", "broken"],
  ["create Note { text: request.subject }", "Note | exist | text = null", "broken"],
  ["if request.automatic = null (create Note { text: request.text })", "Note | create | true", "proved"],
  ["create Note { text: thread.secret }", SECRET, "broken"],
  ["create Note { text: request.text }", SECRET, "proved"],
])("with any mail, the Then %s leaves %s %s", async (then, promise, result) => {
  const { model, diagnostics } = compiled(`${RECEIVE}- Then: ${then}`, promise);
  expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  const [verdict] = (await verify(model, { findings: false })).promises;
  expect(verdict.result, JSON.stringify(verdict)).toBe(result);
  if (promise === CLOSED && result === "broken")
    expect(JSON.stringify(verdict)).toContain("A mail reaches In, in answer to Ticket 1,");
});

test("an answer tells whether its record is still there, which a secret may have decided", async () => {
  const then = `${RECEIVE}- Then: if thread = null (create Note { text: request.text })`;
  const resultWith = async (onClose: string) =>
    (await verify(compiled(then, SECRET, "", onClose).model, { findings: false, stories: false })).promises[0]
      .result;
  expect(await resultWith('if secret = "x" (delete this)')).not.toBe("proved");
  expect(await resultWith("delete this")).toBe("proved");
});

test.each([
  [`${RECEIVE}- Then: create Note { text: request.subjct }`, "", /unknown-name.*subject/],
  [`${RECEIVE}- Then: create Note { text: request.files }`, "", /wrong-type/],
  [`${RECEIVE}- Once per: request.subject`, "", /no-meaning/],
  ["- Receive: mail env.IMAP_URL\n- Then: create Note { ticket: thread }", "", /unknown-name/],
  ["- Receive: mail", "", /missing.*mailbox/],
  ["- Receive: mail imaps://a:b@example.com", "", /bad-value.*environment/],
  ["- Receive: mail env.IMAP_URL\n- For: Note", "", /unused.*always null/],
  [RECEIVE, "- Thread: email", /wrong-type.*one record/],
])("the checker finds the mistake in %j %s", (keys, thread, expected) => {
  const told = compiled(keys, undefined, thread).diagnostics.map(
    ({ code, message, suggestion }) => `${code} ${message} ${suggestion}`,
  );
  expect(told).toContainEqual(expect.stringMatching(expected));
});
