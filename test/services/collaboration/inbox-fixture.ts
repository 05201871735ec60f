import { ok, records, start } from "../../runtime/engine/support.ts";

export const CLAIMS = {
  product: "A test.\n- Time zone: Europe/Berlin",
  entities: `
    ### Claim
    Field | Type
    Name | text
    Reason | long text
    Audit | text
    Notes taken | integer
    Open to | User
    ### Line
    Field | Type
    Claim | part of Claim as lines
    What | text
    Margin | integer
    ### Reply
    - Title: Message
    Field | Type | Required
    Claim | Claim as replies | yes
    Message | long text | yes
    To | email
    ### Note
    - Title: Text
    Field | Type | Required
    Claim | Claim as notes | yes
    Text | long text | yes`,
  states: `
    ### Claim
    - Starts: Draft
    Action | From | To | By | After | Asks
    Submit | Draft | Submitted | Member
    Send back | Submitted | Draft | Boss | | Reason
    Remind | Submitted | | timer | duration("P1D")
    Lapse | Submitted | Lapsed | timer | duration("P30D")
    ### Note
    - On create: claim.notes_taken := count(claim.notes)`,
  grants: `
    Role | Who
    Boss | Reads everything

    Role | Can | Entity | Where | Fields
    Member | read, create, update, delete | Claim | created_by = me or open_to = me | all except Audit, lines.margin
    Boss | read, create, update | Claim
    Member | read, create | Reply | can read(claim) | all except To
    Boss | read, create | Reply, Note
    Member | read | User`,
  calls: `
    ### Send answer
    - For: Reply
    - On: create
    - When: message = "By mail"
    - Email: to
    - Subject: An answer

    > {message}`,
  constants: "Name | Value\nMAX_REQUESTS_PER_MINUTE | 1000000",
};

/** Each item in a few words, oldest first. */
export async function inboxOf(user, query = "") {
  const { items } = await ok(user.get(`/api/inbox?limit=200&${query}`));
  return items.toReversed().map(({ record, event }) => {
    if (event.kind === "comment") return `${record.title}: comment ${event.comment.text}`;
    if (event.kind === "message") return `${record.title}: ${event.entity} ${event.text}`;
    const answers = event.answers.map(({ text }) => ` ${text}`).join("");
    const step = event.kind === "decision" ? `${event.entity} ` : "";
    return `${record.title}: ${step}${event.entry.operation}${answers}`;
  });
}

export async function startClaims(options = {}) {
  const opened = await start(CLAIMS, options);
  const ann = await opened.app.user("Ann");
  const max = await opened.app.user("Max", ["Boss"]);
  const claims = (user) => records(user, "claim");
  async function sendBack(id: string, reason: string) {
    await ok(claims(ann).act(id, "submit"));
    await ok(claims(max).act(id, "send_back", { reason }));
  }
  return { ...opened, ann, max, claims, sendBack };
}
