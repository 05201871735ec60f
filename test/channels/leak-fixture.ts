import { operator } from "../../src/runtime/engine/api.ts";
import { ok, open, records, seeded } from "../runtime/engine/support.ts";
import { EVERY_ORDER } from "../support/orders.ts";
import { summarize } from "../support/summaries.ts";

export const WORDS = ["amber", "birch", "cedar", "dune"];

const SPEC = {
  screens: `
    Screen | View | Of | Shows | Sort | For
    Linked | list | Order | Name, Secret, twin.name, twin.secret | Secret
    Grades | board by Grade | Order | Name
    Flags | board by Flagged | Order | Name
    Sizes | board by Band | Order | Name
    Twins | board by Twin | Order | Name
    States | board | Order | Name
    Diary | calendar by Created at | Order | Name, Secret, Cost, Friends, twin.name, twin.secret
    Sheet | document | Order | | | Member, Clerk, Boss
    Figures | dashboard
    ### Figures
    Tile | Chart | Of | Measure | By
    Graded | table | Order | sum of Size | Grade, Flagged
    Costly | bar | Order | sum of Cost | Cost in (2, 6)
    Sized | bar | Order | count | Size in (1, 3)
    Whispered | bar | Order | mean of Size | Secret
    Paired | bar | Order | count | Twin.Name
    Margins | bar | Line | sum of Margin | Order.Grade
    Lines | bar | Line | count | What
    ### Sheet
    - File name: {name} {secret} {twin}
    - Footer: {echo} {created_by.motto}
    > {cost} {grade} {twin.secret} {friends} {count(twins)} {count(Order)} {sum(lines.margin)} {Order[secret = "amber"]}
    > {table of lines: What, Margin}
    > {table of twins: Name, Secret, twin.name, Size}
    > {table of Line[margin > 1]: What, Order}`,
  entities: `
    ### User
    Field | Type
    Motto | text
    Firm | Firm
    ### Firm
    Field | Type
    Name | text
    Floor | integer
    ### Memo
    - Within: firm = me.firm
    Field | Type
    Name | text
    Firm | Firm
    ### Bid
    Field | Type | Default | Formula | Show when | Choose from
    Amount | integer
    Firm | Firm
    Reserve | integer
    Floor | integer | firm.floor
    Gap | integer | | amount - firm.floor
    Note | text | | | gap > 0
    ### Pass
    Field | Type | Formula | Choose from
    Firm | Firm as passes
    File | File | | item.firm = firm
    First | text | File[firm = this.firm][1].name
    ### File
    Field | Type
    Name | text
    Firm | Firm
    ### Paper
    Field | Type
    Name | text
    Decided by | User
    Signed | text
    ### Notice
    Field | Type
    Paper | Paper
    ### Review
    Field | Type | Default
    Paper | Paper
    Referee | User | me
    ### Order
    Field | Type | Formula | Choose from
    Name | text
    Size | integer
    Secret | text
    Cost | money
    Echo | text | upper case(secret)
    Grade | one of ${WORDS.join(", ")}
    Flagged | boolean
    Band | one of Small, Large | if size > 2 then "Large" else "Small"
    Owner | User
    Shared | boolean
    Twin | Order as twins
    Rival | Order as rivals | | item.name != name
    Friends | many Order
    Paper | file
    Secret paper | file
    ### Answer
    Field | Type
    Order | Order
    Text | long text
    Quoted | long text
    Size | integer
    ### Line
    Field | Type
    Order | part of Order as lines
    What | text
    Margin | integer`,
  states: `
    ### Order
    - Starts: Open
    - Ends: Closed
    Action | From | To | By
    Close | Open | Closed | Clerk, Boss
    ### Bid
    - Starts: New
    Action | From | To | By | When | Does
    File | New | Filed | auto | amount != null | reserve := firm.floor
    Win | Filed | Won | auto | amount > firm.floor
    ### Paper
    - Starts: New
    Action | From | To | By | Does
    Reject | New | Rejected | Referee | decided_by := me; create Notice { paper: this }; take shelve on this
    Shelve | Rejected | Shelved
    Sign | Shelved | Signed | Referee | signed := me.name
    ### Review
    - On create: paper.name := "Reviewed"`,
  validations: `
    Entity | Rule | Field | Error
    Answer | text != "Refuse" | Text | "{order.secret} {quoted}"
    Order | size >= 0 | Size | NEGATIVE
    Bid | amount >= 0 | Amount | "{gap} {reserve} {floor}"
    Pass | firm = null | Firm | "{first} {count(File)}"`,
  grants: `
    Role | Who
    Clerk | Reads their own orders, and the names of shared ones
    Boss | Reads everything
    Referee | Decides papers, and stays unknown to their author

    Role | Can | Entity | Where | Fields
    Boss | read | User
    Boss | read, create, update | Order
    Clerk | read | Order | owner = me | all except Secret, Cost, Echo, Grade, Flagged, Secret paper, lines.margin
    Clerk | read | Order | shared | Name
    Clerk | update | Order | owner = me | Name, Size, Twin, Rival
    Clerk, Boss | read, update | User | this = me
    Clerk | read | Firm | | Name
    Boss | read, create | Firm, File, Bid, Pass, Paper, Notice, Review
    Member | read | Memo
    Clerk | create | Bid, Pass
    Clerk | read | Bid | created_by = me and state = "New"
    Clerk | read | Bid | created_by = me | all except Reserve, Floor
    Clerk | read | Pass
    Clerk | read | File | some each in firm.passes satisfies each.created_by = me
    Clerk | read | Paper | | Name
    Clerk | read | Notice
    Clerk | read | Review | | Paper
    Boss | read | Answer
    Clerk | read | Answer | order.owner = me | Order, Text, Size
    Referee | read, create | Paper, Review`,
  calls: `
    ### Tell
    - For: Order
    - On: create
    - Run: answer
    ### Mail in
    - Receive: mail env.IMAP_URL
    - For: Order
    - Then: create Answer { order: thread, text: request.text, quoted: request.full_text, size: thread.size }
    ### Invite
    - For: Order
    - Email: "outsider@example.org"
    - Subject: An order
    - Link as: Clerk
    > {private link}
    ### Show all
    - For: Order
    - Email: "outsider@example.org"
    - Subject: An order
    - Link as: Boss
    > {private link}`,
  errors: `
    Code | Message
    NEGATIVE | {name} {secret} {echo} {cost} {twin.name} {twin.size} {count(friends)} {count(twins)} is negative.`,
  constants: "Name | Value\nMAX_REQUESTS_PER_MINUTE | 1000000",
};

/**
 * All that the clerk may read follows from `seed`, and all else from `hiddenSeed`. Versions can be
 * read, so each record has as many hidden edits in any world, but at other places in its history.
 */
export async function buildWorld(seed: number, hiddenSeed: number) {
  const shown = seeded(seed);
  const hidden = seeded(hiddenSeed);
  const word = (draw: typeof shown) => WORDS[draw(WORDS.length + 1)] ?? null;
  const clock = () => Date.UTC(2030, 0, 1);
  const { app } = await open(SPEC, {
    clock,
    orderThresholds: EVERY_ORDER,
    functions: { answer: () => null },
    log: () => {},
  });
  await summarize(app.engine);
  const clerk = await app.user("clerk", ["Clerk"]);
  const boss = await app.user("boss", ["Boss"], { fields: { motto: word(hidden) } });
  const orders = records(boss, "order");
  const files: string[] = [];
  async function upload(draw: typeof shown) {
    files.push((await ok(boss.upload(`${draw(1000)}.txt`, `${draw(1000)}`))).id);
    return files.at(-1);
  }
  const secrets = () => ({
    secret: word(hidden),
    cost: hidden(5),
    grade: word(hidden),
    flagged: hidden(2) === 0,
  });
  const contents = (draw: typeof shown) => ({
    size: draw(5),
    ...secrets(),
    lines: Array.from({ length: draw(3) }, () => ({ what: word(draw), margin: hidden(5) })),
  });

  const readable: string[] = [];
  const unreadable: string[] = [];
  const addHidden = () =>
    orders.add({ name: word(hidden), twin: readable[hidden(readable.length)], ...contents(hidden) });
  // The id in a reference can be read, so these targets are in every world.
  const targets = [await addHidden(), await addHidden()];
  for (let index = 0; index < 8; index++) {
    // The first half is then in the summaries, and the rest in their tables of changes.
    if (index === 4) await summarize(app.engine);
    const exists = hidden(2) === 0;
    unreadable.push(exists ? await addHidden() : crypto.randomUUID());
    const isOwn = index % 4 !== 3;
    const draw = isOwn ? shown : hidden;
    const twins = [...targets, readable[0], readable.at(-1)];
    const id = await orders.add({
      name: word(shown),
      owner: isOwn ? clerk.id : boss.id,
      shared: !isOwn,
      twin: twins[draw(twins.length)],
      friends: [...targets.filter(() => hidden(2)), ...readable.filter(() => draw(3) === 0)],
      paper: await upload(draw),
      secret_paper: await upload(hidden),
      ...contents(draw),
    });
    readable.push(id);
    await ok(clerk.put(`/api/records/order/${id}/following`));
    const edits = [{ name: `${word(shown)} again` }, { name: `${word(shown)} once more` }];
    const changes: object[] = edits.toSpliced(hidden(3), 0, { cost: 5 + hidden(5) } as never);
    for (const change of changes) await ok(orders.update(id, { ...change }));
  }
  await app.jobs.runDue();
  const others = await buildSecrets(app, boss, clerk, hidden, hiddenSeed);
  const sharer = await app.user("sharer", ["Boss", "Admin"]);
  return { app, clerk, boss, sharer, files, ids: [...readable, ...targets, ...unreadable], ...others };
}

/** A firm with a hidden floor, memo and file, and a paper that a hidden referee has dealt with. */
async function buildSecrets(app, boss, clerk, hidden, hiddenSeed: number) {
  const name = `${WORDS[hidden(WORDS.length)]} ${hiddenSeed}`;
  const firm = await records(boss, "firm").add({ name: "Other", floor: 1 + (hiddenSeed % 2) * 4 });
  await records(boss, "file").add({ name, firm });
  await app.engine.create(operator("cli"), "memo", { name, firm });
  const referee = await app.user(`referee${hiddenSeed}`, ["Referee"]);
  const paper = await records(boss, "paper").add();
  await ok(clerk.put(`/api/records/paper/${paper}/following`));
  await records(referee, "review").add({ paper });
  // The Boss and the clerk follow the paper. These comments are kept from the clerk.
  for (let left = hiddenSeed % 2; left >= 0; left--)
    await ok(referee.post(`/api/records/paper/${paper}/comments`, { text: name }));
  for (const action of ["reject", "sign"]) await ok(records(referee, "paper").act(paper, action));
  return { firm, paper };
}

export type World = Awaited<ReturnType<typeof buildWorld>>;
