import { expect, test } from "vitest";
import { compileSpec } from "../../src/language/compiler/compile.ts";
import { verify } from "../../src/verify/verify.ts";
import { withVerifier } from "../judge/promises/prover.ts";
import { type Case, sourceOf } from "./cases/case.ts";
import { compared } from "./diff/versions.ts";

async function resultsOf(given: Case) {
  const { model, diagnostics } = compileSpec(sourceOf(given));
  if (!model) expect.unreachable(diagnostics.map(({ message }) => message).join("\n"));
  return (await verify(model, { findings: false })).promises.map(({ result }) => result);
}

test("a text that an effect stores is trimmed, unless it is a copy", async () => {
  const [copied, long, written, joined] = await resultsOf({
    entities: `### Note
      Field | Type
      Name | text
      Body | long text
      Copy | text
      Short | text
      Mark | text
      Label | text`,
    states: `### Note\n- On create: copy := name; short := body; mark := " x "; label := "No. " + id`,
    grants: "Member | read, create | Note | | Name, Body",
    promise: `Note | exist | copy != name
      Note | exist | short != body
      Note | exist | mark = "x"
      Note | exist | label = null and "No. " + id != null`,
  });
  expect([copied, long, written, joined]).toEqual(["proved", "undecided", "broken", "proved"]);
});

const tags = (unique: string, promise: string): Case => ({
  entities: `### Tag\n- Unique: ${unique}\nField | Type\nCode | text`,
  grants: "Member | read, create | Tag",
  promise,
});

test("only exact uniqueness is a fact, and no counterexample breaks the Unique", async () => {
  const twins = 'Tag | exist | code = "a" and (some t in Tag satisfies t.code = "A")';
  const same = "Tag | exist | code != null and (some t in Tag satisfies t != this and t.code = code)";
  const pair = 'Tag | exist | code = "a" and (some t in Tag satisfies t.code = "A" or t.code = "b")';
  expect(await resultsOf(tags("Code", [twins, same, pair].join("\n")))).toEqual([
    "undecided",
    "proved",
    "broken",
  ]);
  expect(await resultsOf(tags("exactly Code", twins))).toEqual(["broken"]);
});

test("a clash in letter case alone can tell a secret", async () => {
  // Only staff's seats have the code "A", so a member's "a" clashes with one just if case is ignored.
  const resultWith = (unique: string) => {
    const { model } = compileSpec(
      sourceOf({
        entities: `### Seat\n- Unique: ${unique}\nField | Type\nCode | text\nPlace | integer`,
        roles: "Boss",
        grants: 'Boss | read, create | Seat\nMember | create | Seat | code = "a"',
        promise: 'Seat | read Place | code = "A" and not("Boss" in me.roles) and not("Admin" in me.roles)',
      }),
    );
    return withVerifier(model, 3, (decide) => decide(model.promises[0]));
  };
  expect([await resultWith("exactly Code, Place"), await resultWith("Code, Place")]).toEqual([
    "proved",
    "undecided",
  ]);
});

test("diff lists what exactly lets through", async () => {
  const [caseless, exact] = ["Code", "exactly Code"].map((unique) =>
    sourceOf(tags(unique, "Tag | exist | false")),
  );
  const writes = (entries) => entries.map(({ role, can, entity }) => `${role} ${can} ${entity}`);
  const { gained, lost } = await compared(caseless, exact);
  expect([writes(gained), lost]).toEqual([["Member create tag", "Admin create tag"], []]);
  const back = await compared(exact, caseless);
  expect([back.gained, writes(back.lost)]).toEqual([[], ["Member create tag", "Admin create tag"]]);
});
