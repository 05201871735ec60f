import { expect, test } from "vitest";
import { describeSpec } from "../../src/verify/report/description.ts";
import { verify } from "../../src/verify/verify.ts";
import { sourceOf } from "./cases/case.ts";
import { compared, compiled } from "./diff/versions.ts";

function spec({
  linkAs = "Supplier",
  within = "",
  when = "",
  grants = "",
  promise = "Order | delete | true",
} = {}) {
  return sourceOf({
    entities: `### User\nField | Type\nSite | integer
      ### Carrier\nField | Type\nName | text\nRate | integer
      ### Order\n${within && `- Within: ${within}\n`}
      Field | Type | Default\nName | text\nSite | integer\nMargin | integer\nNote | text\nCarrier | Carrier`,
    states: `### Order\n- Starts: Sent\n- Ends: Confirmed, Cancelled\n
      Action | From | To | By | When | Asks
      Confirm | Sent | Confirmed | Supplier | ${when} | Note
      Cancel | Sent | Cancelled | Buyer`,
    roles: "Buyer, Supplier",
    grants: `Buyer | read, create | Order, Carrier
      Supplier | read, update | Order | | Name, Carrier
      Supplier | read | Carrier${grants && `\n${grants}`}`,
    calls: linkAs
      ? `### Ask\n- For: Order\n- On: create\n- Email: "a@example.org"\n- Subject: A\n- Link as: ${linkAs}\n\n> {private link}`
      : "none",
    promise,
  });
}

async function verdicts(options: Parameters<typeof spec>[0]) {
  return (await verify(compiled(spec(options)), { findings: false })).promises;
}

const ELSEWHERE = "me != null and site != me.site";

const BROKEN_BY_LINKS = [
  ["Order | Confirm | me = null", /someone with a private link to Order 1 as Supplier takes Confirm/i],
  [
    'Order | Confirm | me != null and not("Supplier" in me.roles)',
    /using a private link to Order 1 as Supplier, takes/,
  ],
  [`Order | update Note | ${ELSEWHERE}`, /private link.*That updates Note/],
  [`Order | read Name | ${ELSEWHERE}`, /using a private link to Order 1 as Supplier, reads Name/],
  ["Carrier | read Name | me = null", /Someone with a private link .* reads Name of Carrier 1/],
] as const;

test("promises that hold of users are broken by links, in steps that replay", async () => {
  const options = { within: "site = me.site", promise: BROKEN_BY_LINKS.map(([row]) => row).join("\n") };
  const without = await verdicts({ ...options, linkAs: "" });
  expect(without.map(({ result }) => result)).toEqual(BROKEN_BY_LINKS.map(() => "proved"));
  const found = await verdicts(options);
  expect(found.map(({ result, steps }) => [result, steps.join(" ")])).toEqual(
    BROKEN_BY_LINKS.map(([, told]) => ["broken", expect.stringMatching(told)]),
  );
});

test("a link gives no edit, no other role, no Member's grant, and of other records only the title", async () => {
  const promises = [
    "Order | update Name | me = null",
    'Order | Cancel | not("Buyer" in me.roles)',
    "Order | read Margin | me = null",
    "Carrier | read Rate | me = null",
    "Order | Confirm | created_by = me",
  ];
  const found = await verdicts({
    when: "created_by != me",
    grants: "Member | read | Order | | Margin",
    promise: promises.join("\n"),
  });
  expect(found.map(({ result }) => result)).toEqual(promises.map(() => "proved"));
});

test("what an action's When tells the holder of a link counts as reading", async () => {
  const [found] = await verdicts({ when: "margin > 5", promise: "Order | read Margin | me = null" });
  expect([found.result, found.steps.at(-1)]).toEqual(["broken", expect.stringMatching(/private link/)]);
});

test("an action that only a link can take is not reported as dead or as public", async () => {
  const { diagnostics } = await verify(compiled(spec({ when: "me = null" })));
  expect(diagnostics.filter(({ code }) => ["dead-action", "public"].includes(code))).toEqual([]);
});

test("diff tells what the holders of links gain and lose", async () => {
  const brief = (entries) =>
    entries
      .map(({ role, can, entity, field, decided }) => `${role} ${can} ${entity} ${field} ${decided}`)
      .sort();
  const added = await compared(spec({ linkAs: "" }), spec());
  expect([brief(added.gained), added.lost]).toEqual([
    [
      "confirm order note",
      "confirm order null",
      "read carrier name",
      "read carrier null",
      "read order carrier",
      "read order name",
      "read order null",
    ].map((each) => `Supplier ${each} true`),
    [],
  ]);
  for (const { example } of added.gained) expect(example).toMatch(/private link as Supplier/);
  expect(await compared(spec({ when: "margin > 5" }), spec({ when: "5 < margin" }))).toEqual({
    gained: [],
    lost: [],
  });
  // No user gains by this, since whoever has a role is signed in.
  const opened = await compared(spec({ when: "me != null" }), spec());
  expect([brief(opened.gained), opened.lost]).toEqual([
    ["Supplier confirm order note true", "Supplier confirm order null true"],
    [],
  ]);
});

test("the assurance report has a row for the holder of a link", () => {
  const { entities } = describeSpec(compiled(spec({ within: "site = me.site" })));
  const { roles } = entities.find(({ name }) => name === "order").states[0];
  expect(roles.at(-1)).toMatchObject({
    role: "Supplier, by private link",
    read: [{ condition: { kind: "always" }, fields: ["name", "carrier"] }],
    update: [],
    actions: [
      { name: "confirm", condition: { kind: "always" } },
      { name: "cancel", condition: { kind: "never" } },
    ],
  });
});
