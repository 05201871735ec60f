import { describe, expect, test } from "vitest";
import { compileSpec } from "../../src/language/compiler/compile.ts";
import { verify } from "../../src/verify/verify.ts";
import { type Case, sourceOf } from "./cases/case.ts";

async function resultOf(each: Case, stories: boolean) {
  const { model, diagnostics } = compileSpec(sourceOf(each));
  if (!model) expect.unreachable(diagnostics.map(({ message }) => message).join("\n"));
  return (await verify(model, { findings: false, stories })).promises[0]?.result;
}

const ENTITIES = `### User\nField | Type\nManager | User
  ### Order\nField | Type | Formula\nOwner | User\nSize | integer\nWatchers | many User\nStart | date-time\nParent | Order
  Told | many User | concatenate(watchers, [owner])
  ### Line\nField | Type\nOrder | part of Order as lines\nAmount | integer\nWord | text`;

/** Whoever deletes an order meets the guard. The promise is that they meet the claim too. */
function implying(guard: string, claim: string): Case {
  return {
    entities: ENTITIES,
    grants: `Member | read, create | Order\nMember | delete | Order | ${guard}`,
    promise: `Order | delete | not(${claim})`,
  };
}

const DUE = 'add working time(start, @"PT8H", "Mon-Fri 09:00-17:00") < now()';

describe("a proof", () => {
  test.each([
    ["me in watchers", "me in reverse(sort by(distinct values(concatenate([owner], watchers)), name))"],
    [
      "every n in (for l in lines return l.amount * 2) satisfies n = 4",
      "every l in lines satisfies l.amount = 2",
    ],
    ["count(lines) > 1", "count(sort by(lines, amount)) > 1"],
    ["lines[-1].amount = 1", "reverse(lines)[1].amount = 1"],
    ["sort by(lines, amount)[1].amount = 1", "1 in lines.amount"],
    [
      "sort by(lines, amount)[1].word = string join(lines.word)",
      "string join(lines.word) = sort by(lines, amount)[1].word",
    ],
    ["lines[size].amount = 1", "lines[size].amount > 0"],
    ["count(distinct values(lines.amount)) > 1", "count(distinct values(lines.amount)) >= 2"],
    ["owner = me", "me in told"],
    ["some n in 1..size satisfies n = 20", "size >= 20"],
    ["owner.manager = me and owner != me", "me in ancestors(owner, manager)"],
    ["me in ancestors(owner, manager)", "owner != me and owner.manager != null"],
    ["me in ancestors(owner, manager) and size = 1", "some u in ancestors(owner, manager) satisfies u = me"],
    ["ancestors(owner, manager)[1] = me", "owner.manager = me"],
    ["this in descendants(parent, parent)", "parent != this"],
    ["modulo(size, 4) = 2", "modulo(size, 2) = 0"],
    [DUE, DUE],
  ])("finds that %s gives %s", async (guard, claim) => {
    expect(await resultOf(implying(guard, claim), false)).toBe("proved");
  });

  test.each([
    ['sort by(lines, amount)[1].word = "a"', 'sort by(reverse(lines), amount)[1].word = "a"'],
    ['string join(lines.word) = "ab"', 'string join(reverse(lines).word) = "ab"'],
    ["count(lines) > 1", "count(distinct values(lines.amount)) > 1"],
    ["size > 0", "every n in 1..size satisfies n < 20"],
    ["me in ancestors(owner, manager)", "owner.manager = me or owner.manager.manager = me"],
    ["me in ancestors(owner, manager)", "me in ancestors(created_by, manager)"],
    [DUE, DUE.replace("Fri", "Sat")],
  ])("does not find that %s gives %s", async (guard, claim) => {
    expect(await resultOf(implying(guard, claim), false)).not.toBe("proved");
  });
});

test("a story climbs a tree", async () => {
  const each = implying("count(ancestors(this, parent)) > 1", "parent.parent = null");
  expect(await resultOf(each, true)).toBe("broken");
});

describe("a frozen list", () => {
  const frozen = (promise: string): Case => ({
    entities: `### Tag\nField | Type\nOn | boolean
      ### Order\nField | Type | Formula | Frozen when\nTags | many Tag | Tag[on] | state = "Sent"`,
    states: "### Order\n- Starts: Draft\n- Ends: Sent\nAction | From | To | By\nSend | Draft | Sent | Member",
    grants: "Member | read, create, update | Order, Tag",
    promise,
  });

  test("stays, and is taken as stored and not as equal to its rule", async () => {
    expect(await resultOf(frozen('Order | update Tags | state = "Sent"'), false)).toBe("proved");
    expect(await resultOf(frozen("Order | exist | count(tags[not(on)]) > 0"), false)).not.toBe("proved");
  });
});

describe("a secret", () => {
  const showing = (type: string, formula: string, secret = "Salary", states?: string): Case => ({
    roles: "Payroll",
    entities: `### Person\nField | Type | Formula\nName | text\nN | integer\nSalary | integer\nBoss | Person as staff
      Hidden | integer\nShown | ${type} | ${formula}`,
    states,
    grants: `Payroll | read, create, update | Person\nMember | read | Person | | Name, N, Shown`,
    promise: `Person | read ${secret} | not("Payroll" in me.roles)`,
  });

  test.each([
    ["text", "sort by(staff, salary)[1].name"],
    ["text", "string join(sort by(staff, salary).name)"],
    ["text", "staff[salary].name"],
    ["integer", "count(distinct values(staff.salary))"],
    ["integer", "reverse(concatenate([n], staff.salary))[1]"],
    ["boolean", "some k in 1..salary satisfies k = 12"],
    ["integer", "max(ancestors(this, boss).salary)"],
    ["many Person", "staff[salary > 5]"],
    ["any of A, B", 'if salary > 5 then ["A"] else []'],
    ["integer", "count(ancestors(this, boss))", "Boss"],
    ["boolean", "some p in descendants(this, boss) satisfies p.n = 1", "Boss"],
  ])("is not proved where a formula gives %s by %s", async (type, formula, secret = "Salary") => {
    expect(await resultOf(showing(type, formula, secret), false)).not.toBe("proved");
  });

  test("is not proved where it can make a range too long, which refuses the write", async () => {
    const guessing = `### Person\n- Starts: New\nAction | From | To | By | Asks | Does
      Guess | New | | Member | N | for k in n..salary (hidden := 1)`;
    expect(await resultOf(showing("integer", "n", "Salary", guessing), false)).not.toBe("proved");
    expect(await resultOf(showing("integer", "n", "Salary", guessing.replace("salary", "9")), false)).toBe(
      "proved",
    );
  });

  test("is not proved where it can make a hidden formula's range too long", async () => {
    const each = showing("integer", "n");
    const guessing = (formula: string): Case => ({
      ...each,
      entities: `${each.entities}\nSpan | boolean | ${formula}`,
      grants: `${each.grants}\nMember | update | Person | | N`,
    });
    expect(await resultOf(guessing("some k in n..salary satisfies k = 1"), false)).toBe("undecided");
    expect(await resultOf(guessing("some k in n..hidden satisfies k = 1"), false)).toBe("proved");
  });

  test("is proved of whole records that have a range of their own", async () => {
    const each: Case = {
      entities: `### Holiday\nField | Type\nDay | date
        ### Leave\nField | Type | Formula\nFirst | date\nLast | date
        Days | integer | count((for d in first..last return d)[not(item in Holiday.day)])`,
      grants: "Member | read, create, update | Leave | created_by = me\nMember | read, create | Holiday",
      promise: "Leave | read | created_by != me",
    };
    expect(await resultOf(each, false)).toBe("proved");
  });

  test("is proved where lists are made of other fields", async () => {
    const formula = "sort by(concatenate(ancestors(this, boss), staff), n)[n + 0].name";
    expect(await resultOf(showing("text", formula), false)).toBe("proved");
  });
});

test.each([
  ["Member | read | Order, User", "broken"],
  ["Member | read | Order | | Count", "broken"],
  ["Member | read | Order | | Size", "proved"],
])("a list formula that a promise hides, under the grant %s, is %s", async (grant, result) => {
  const each = {
    entities: `### Order\nField | Type | Formula\nSize | integer\nWatchers | many User
      Told | many User | watchers\nCount | integer | count(told)`,
    roles: "Clerk",
    grants: `Clerk | read, create | Order\nClerk | read | User\n${grant}`,
    promise: 'Order | read Told | not("Clerk" in me.roles)',
  };
  expect(await resultOf(each, true)).toBe(result);
});
