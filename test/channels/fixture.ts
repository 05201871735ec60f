import { ok, records, start } from "../runtime/engine/support.ts";
import { withCookie } from "../support/http.ts";
import { WEBHOOK_SECRET } from "../support/receiver.ts";

/** In a field that the clerk may not read, of a record that they may. */
export const HIDDEN_FIELD = "xylophone";
/** In a record that the clerk may not read. */
export const HIDDEN_ROW = "quagmire";
/** In what the clerk may read, to show that a channel tells anything at all. */
export const VISIBLE = "marmalade";

const SPEC = {
  screens: `
    Screen | View | Of | Shows
    Linked | list | Order | Name, Secret, twin.name, twin.secret
    Diary | calendar by Created at | Order | Name, Secret, twin.name, twin.secret`,
  entities: `
    ### Order
    Field | Type | Formula
    Name | text
    Secret | text
    Echo | text | upper case(secret)
    Owner | User
    Size | integer
    Twin | Order as twins
    Paper | file
    Secret paper | file
    ### Line
    Field | Type
    Order | part of Order as lines
    What | text
    Cost note | text
    ### Errand
    Field | Type
    Amount | integer
    Target | Order
    ### Chore
    Field | Type
    Name | text
    Way | one of timer, call, schedule
    Amount | integer
    Target | Order`,
  states: `
    ### Order
    - Starts: Open
    - Ends: Closed
    Action | From | To | By | Asks
    Close | Open | Closed | Boss
    Resize | Open | | Clerk | Size?, Twin?, Name?
    ### Errand
    - On create: take resize on target; target.size := amount
    ### Chore
    - Starts: Waiting
    - Ends: Done
    Action | From | To | By | After | When | Does
    Do | Waiting | Done | timer | created_at | way = "timer" | take resize on target; target.size := amount
    Do | Waiting | Done | | | | take resize on target; target.size := amount
    ### Schedules
    Schedule | Every | Does
    Chores | hour | for c in Chore[way = "schedule" and state = "Waiting"] (take do on c)`,
  validations: `
    Entity | Rule | Field | Error | Level
    Order | size >= 0 | Size | NEGATIVE
    Order | size < 100 | Size | LARGE | warn`,
  grants: `
    Role | Who
    Clerk | Keeps their own orders
    Boss | Sees everything

    Role | Can | Entity | Where | Fields
    Boss | read | User
    Boss | read, create, update | Order | | all, size, twin, name
    Clerk | read | Order | owner = me | all except Secret, Secret paper, lines.cost_note
    Clerk | update | Order | owner = me and state = "Open" | Name, Size, Twin
    Clerk | read, create | Errand, Chore`,
  calls: `
    ### Ask
    - For: Chore
    - On: create
    - When: way = "call"
    - Run: answer
    - Then: take resize on target; target.size := amount
    ### Tell
    - For: Order
    - On: create
    - Run: answer
    ### Invite
    - For: Order
    - Email: "outsider@example.org"
    - Subject: An order
    - Link as: Clerk
    > {private link}
    ### Resized
    - Receive: /hooks/resized
    - Verify with: env.SECRET
    - Then: for order in Order[id = request.id] (take resize on order; order.size := request.size)
    ### Mailed
    - Receive: mail env.IMAP_URL
    - Then: for order in Order[id = request.subject] (take resize on order; order.size := if request.text = "-1" then -1 else if request.text = "2" then 2 else 100)`,
  errors: `
    Code | Message
    NEGATIVE | {name} {secret} {echo} {twin.name} {twin.secret} cannot be negative.
    LARGE | {name} {secret} {echo} {twin.name} {twin.secret} is large.`,
};

const PASSWORD = "correct horse battery staple";

/** A clerk with an open and a closed order, which both refer to one that is hidden from them. */
export async function startFixture() {
  const { app, admin, refused } = await start(SPEC, {
    env: { SECRET: WEBHOOK_SECRET },
    functions: { answer: () => null },
    log: () => {},
  });
  const clerk = await app.user("clerk", ["Clerk"], { password: PASSWORD });
  const boss = await app.user("boss", ["Boss"]);
  const orders = records(boss, "order");
  const upload = async (word: string): Promise<string> => (await ok(boss.upload(`${word}.txt`, word))).id;
  const files = [await upload(VISIBLE), await upload(HIDDEN_FIELD), await upload(HIDDEN_ROW)];
  const hidden = await orders.add({ name: HIDDEN_ROW, paper: files[2], lines: [{ what: HIDDEN_ROW }] });
  const own = {
    name: VISIBLE,
    secret: HIDDEN_FIELD,
    owner: clerk.id,
    size: 1,
    twin: hidden,
    lines: [{ what: VISIBLE, cost_note: HIDDEN_FIELD }],
  };
  const open = await orders.add({ ...own, paper: files[0], secret_paper: files[1] });
  const closed = await orders.add(own);
  await ok(orders.act(closed, "close"));
  await ok(orders.update(open, { secret: `${HIDDEN_FIELD} again` }));
  const signedIn = await app.anonymous.post("/api/session", { email: clerk.email, password: PASSWORD });
  await app.jobs.runDue();
  return {
    app,
    admin,
    refused,
    clerk,
    boss,
    page: withCookie(app.url, signedIn),
    orders,
    files,
    open,
    closed,
    hidden,
  };
}

export type Fixture = Awaited<ReturnType<typeof startFixture>>;
