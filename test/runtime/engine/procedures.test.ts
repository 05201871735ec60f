import { expect, test } from "vitest";
import { startApp } from "../../support/app.ts";
import { ok, records, specOf } from "./support.ts";

const PROCEDURES = `
#### To settle on account

1. let open = Bill[account = this and amount > 0]
2. let before = balance
3. if balance > 0
   1. balance := 0
   2. for bill in open
      1. bill.amount := 0
4. else
   1. note := "Nothing to pay with"
5. let still = Bill[item in open and amount > 0]
6. paid := count(open) - count(still)
7. do log on parent
8. trail := string(before) + " " + string(old.balance) + " " + string(sum(open.amount))

#### To log

1. let before = 100
2. for turn in 1..2
   1. balance := balance + before / 2
3. trail := string(old.balance) + " " + me.name
`;

const SPEC = specOf({
  entities: `
    ### Account
    Field | Type | Default
    Balance | integer | 0
    Paid | integer
    Note | text
    Trail | text
    Parent | Account
    ### Bill
    Field | Type
    Account | Account
    Amount | integer`,
  states: `
    ### Account
    - Starts: Open
    Action | From | By | Does
    Settle | Open | Admin | let before = 1; balance := balance * before; do settle on account; paid := paid * before
    PROCEDURES`,
}).replace("PROCEDURES", PROCEDURES);

test("procedures branch once, keep what they name, and see their own record as it was", async ({
  onTestFinished,
}) => {
  const app = await startApp(SPEC);
  onTestFinished(app.close);
  const admin = await app.user("admin", ["Admin"]);
  const [accounts, bills] = [records(admin, "account"), records(admin, "bill")];
  const parent = await accounts.add();
  const account = await accounts.add({ parent });
  for (const amount of [5, 7, 0]) await bills.add({ account, amount });

  expect(await ok(accounts.act(account, "settle"))).toMatchObject({
    paid: 0,
    trail: "0 0 12",
    note: "Nothing to pay with",
  });
  expect(await accounts.read(parent)).toMatchObject({ balance: 100, trail: "0 admin" });

  await bills.add({ account: parent, amount: 9 });
  // The first branch empties the balance, which must not bring on the second. An empty parent does nothing.
  expect(await ok(accounts.act(parent, "settle"))).toMatchObject({
    balance: 0,
    paid: 1,
    trail: "100 100 0",
    note: null,
  });
  expect(await bills.column("amount", { sort: "amount" })).toEqual([0, 0, 5, 7]);
});
