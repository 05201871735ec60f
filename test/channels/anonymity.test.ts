import { expect, test } from "vitest";
import { ok, records, start } from "../runtime/engine/support.ts";

// leaks.test.ts tries each channel. This tries each way in which a write can put its actor in a field.

async function journal({ does = "", when = "", more = "", grants = "", byDefault = "" }) {
  const opened = await start({
    entities: `### User
      Field | Type
      Team | text
      ### Paper
      Field | Type
      Name | text
      Referee | User
      Panel | many User
      Signed | text
      Chair | User
      ### Remark
      Field | Type | Default
      Paper | part of Paper as remarks
      Writer | User | ${byDefault}
      ### Review
      Field | Type
      Paper | Paper as reviews
      Writer | User`,
    states: `### Paper
      - Starts: New
      ${more}
      Action | From | To | By | When | Does
      Reject | New | Rejected | Referee | ${when} | ${does}
      Note | New, Rejected | | Editor`,
    grants: `Role | Who
      Referee | Decides
      Editor | Assigns

      Role | Can | Entity | Where | Fields
      Member | create | Paper | | Name
      Member | read | Paper | created_by = me | Name, Chair, Remarks.Paper
      Referee, Editor | read | Paper, Review, User
      Referee, Editor | update | Paper | | Name, Referee, Panel
      ${grants}`.trim(),
  });
  const [author, referee, editor] = [
    await opened.app.user("author"),
    await opened.app.user("referee", ["Referee"]),
    await opened.app.user("editor", ["Editor"]),
  ];
  const id = await records(author, "paper").add({ name: "Draft" });
  const actors = async (reader) =>
    (await ok(records(reader, "paper").history(id))).items.map(
      ({ operation, by, withheld }) => `${operation} ${withheld ? `withheld ${by}` : by.title}`,
    );
  return { author, referee, editor, id, actors };
}

const REVIEW = "create Review { paper: this, writer: me }";

test.each([
  ["in a field", { does: "referee := me" }],
  ["in a list", { does: "panel := [me]" }],
  ["by name", { does: 'signed := "By " + me.name' }],
  ["in a field that holds them already", { does: "if referee = null (referee := me)" }],
  ["in a part", { does: "create Remark { paper: this, writer: me }" }],
  ["by a part's Default", { does: "create Remark { paper: this }", byDefault: "me" }],
  ["in a record that the reader may not read", { does: REVIEW }],
  ["in a record that only others may read", { does: REVIEW, grants: "Member | read | Review | writer = me" }],
  [
    "as the creator of such a record",
    { does: "create Review { paper: this } as made; made.writer := made.created_by" },
  ],
  [
    "beside a loop whose name hides that of a record of another entity",
    { does: "let x = this; signed := string join(for x in reviews return x.writer.team) + me.name" },
  ],
  ["by needing them to be in a field", { when: "referee = me" }],
])("an action that stores its actor %s does not name them", async (_, options) => {
  const { author, referee, editor, id, actors } = await journal(options);
  await ok(records(editor, "paper").update(id, { referee: referee.id, name: "Assigned" }));
  await ok(records(referee, "paper").act(id, "reject"));
  await ok(records(editor, "paper").act(id, "note"));
  expect(await actors(author)).toEqual([
    "note editor",
    "reject withheld null",
    "update editor",
    "create author",
  ]);
  expect((await records(author, "paper").get(id)).text).not.toContain(referee.id);
  expect(await actors(editor)).toContain("reject referee");
});

test.each([
  ["nowhere", {}],
  ["in a field that the reader may read", { does: "chair := me" }],
  [
    "in a record that the reader may read",
    { does: REVIEW, grants: "Member | read | Review | paper.created_by = me" },
  ],
  ["only as one of a team", { does: "signed := me.team" }],
  ["only as anyone but the referee", { when: "referee != me" }],
])("an action that stores its actor %s names them", async (_, options) => {
  const { author, referee, id, actors } = await journal(options);
  await ok(records(referee, "paper").act(id, "reject"));
  expect(await actors(author)).toEqual(["reject referee", "create author"]);
});

test("an edit names nobody who puts themselves in a hidden field, by input or by On update", async () => {
  const byInput = await journal({});
  await ok(
    records(byInput.referee, "paper").update(byInput.id, { name: "Mine", panel: [byInput.referee.id] }),
  );
  expect(await byInput.actors(byInput.author)).toEqual(["update withheld null", "create author"]);

  const { author, referee, id, actors } = await journal({ more: "- On update: referee := me" });
  for (const name of ["Once", "Twice"]) await ok(records(referee, "paper").update(id, { name }));
  expect(await actors(author)).toEqual(["update withheld null", "update withheld null", "create author"]);
});

test("a withheld actor cannot be found by trying to mention them", async () => {
  const { author, referee, editor, id } = await journal({ does: "referee := me" });
  await ok(records(referee, "paper").act(id, "reject"));
  const mention = async (user) => {
    const { status, body } = await author.post(`/api/records/paper/${id}/comments`, {
      text: "You?",
      mentions: [user.id],
    });
    return [status, body.code, body.mentions?.length];
  };
  expect(await mention(referee)).toEqual(await mention(editor));
});
