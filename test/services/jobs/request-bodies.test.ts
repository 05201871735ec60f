import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { WEBHOOK_SECRET } from "../../support/receiver.ts";
import { startFixture } from "./support.ts";

test("a Body goes as a form, with plain numbers, and with links", async () => {
  const call = (name: string, keys: string) =>
    `### ${name}\n- For: Order\n- On: create\n- Request: POST {env.URL}/${name}\n${keys}`;
  const { of, pass, requests, app } = await startFixture(
    {
      entities: `
      ### Order
      Field | Type
      Name | text
      Total | money
      Rate | percent
      Currency | currency
      Fee | money in currency
      Before | Order
      ### Line
      Field | Type
      Order | part of Order as lines
      Price | money`,
      calls: [
        call(
          "plain",
          `- Numbers: plain
        - Body: { total: total, less: -total, fee: fee, name: name, prices: lines.price, big: 9007199254740993, order: this }`,
        ),
        call(
          "form",
          `- Send as: form
        - Sign with: env.SECRET
        - Body: { name: name, none: before, yes: true, "tags[]": ["a", "b"], items: for line in lines return { price: line.price }, meta: { page: link, key: env.KEY } }`,
        ),
        call(
          "links",
          `- Body: { own: link, text: "See " + link + ".", none: before.link, parts: lines.link, all: for each in Order[total > 0] return each.link }`,
        ),
      ].join("\n"),
    },
    { env: { KEY: "a&b=c" } },
  );
  const order = { total: "1234567890123456.78", rate: "0.125", currency: "JPY", fee: "500" };
  const id = await of("order").add({ ...order, name: "12.50 &=+é", lines: [{ price: "0.10" }] });
  await pass();
  const [plain, form, links] = ["/plain", "/form", "/links"].map((path) =>
    requests.find(({ url }) => url === path),
  );
  const link = `${app.url}/records/order/${id}`;

  expect(plain?.text).toContain(
    '{"total":1234567890123456.78,"less":-1234567890123456.78,"fee":500,"name":"12.50 &=+é","prices":[0.10],"big":9007199254740993,',
  );
  expect(plain?.body.order).toMatchObject({ id, rate: 0.125, fee: 500, lines: [{ price: 0.1 }] });

  expect(form?.headers["content-type"]).toBe("application/x-www-form-urlencoded");
  expect([...new URLSearchParams(form?.text)]).toEqual([
    ["name", "12.50 &=+é"],
    ["yes", "true"],
    ["tags[]", "a"],
    ["tags[]", "b"],
    ["items[0][price]", "0.10"],
    ["meta[page]", link],
    ["meta[key]", "a&b=c"],
  ]);
  new Webhook(WEBHOOK_SECRET).verify(form?.text ?? "", form?.headers as never, { jsonParse: false });

  expect(links?.body).toEqual({ own: link, text: `See ${link}.`, none: null, parts: [link], all: [link] });
});
