import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { compileFile } from "../../../src/embed/compile-file.ts";
import { createApp } from "../../../src/index.ts";
import { ok, records } from "../../runtime/engine/support.ts";
import { httpClient } from "../../support/http.ts";
import { hasPoppler, imagesOf, infoOf, pngOf, textOf } from "../../support/pdf.ts";
import { startSmtp } from "../../support/smtp.ts";
import { fileOf } from "../transfer/support.ts";

const HOW_TO = readFileSync(new URL("../../../docs/how-to/documents.md", import.meta.url), "utf8");
const SPEC = /```markdown\n(.*?)```/s.exec(HOW_TO)[1];

/** A new folder that holds the specification. */
function saved() {
  const folder = dirname(fileOf(""));
  writeFileSync(join(folder, "buying.md"), SPEC);
  return { path: join(folder, "buying.md"), logo: join(folder, "logo.png") };
}

test.skipIf(!hasPoppler)(
  "the how-to's specification mails its order with a logo, and keeps that copy",
  async () => {
    const { path, logo } = saved();
    writeFileSync(logo, pngOf(300, 90));
    const smtp = await startSmtp();
    const logged: string[] = [];
    const app = await createApp({
      specification: { path },
      database: join(dirname(path), "buying.db"),
      env: { SMTP_URL: smtp.url },
      log: (entry) => logged.push(entry),
    });
    onTestFinished(() => Promise.all([app.close(), smtp.close()]));
    const url = await app.listen({ port: 0 });
    await app.addUser({ name: "Ann", email: "ann@example.com" });
    const token = await app.createToken("ann@example.com", "Test");
    const orders = records(httpClient(url, { authorization: `Bearer ${token}` }), "order");
    const lines = [{ what: "Desk", quantity: 2, price: 600 }];
    for (const number of [1, 2]) {
      const id = await orders.add({ supplier: "Oak & Co", email: "oak@example.com", lines });
      const { copy_sent: copy } = await ok(orders.act(id, "send"));
      await expect.poll(() => smtp.mails.length, { timeout: 20_000 }).toBe(number);
      const [{ name, bytes }] = smtp.mails.at(-1).attachments;
      expect([name, imagesOf(bytes), bytes]).toEqual([
        `PO-000${number}.pdf`,
        ["300x90"],
        (await orders.file(id, copy.id)).bytes,
      ]);
      expect(infoOf(bytes)).toContain("(A4)");
      expect(textOf(bytes)).toContain(
        "Oak & Co\nWhat Quantity Price Amount\nDesk 2 £600.00 £1,200.00\nTotal: £1,200.00",
      );
    }
    expect(logged).toEqual([]);
  },
);

test.each([
  ["there is no such file", () => {}],
  ["it is neither a PNG nor a JPEG", (logo) => writeFileSync(logo, "<svg/>")],
  ["it is cut short", (logo) => writeFileSync(logo, pngOf(9, 9).subarray(0, 50))],
  ["it is damaged", (logo) => writeFileSync(logo, pngOf(9, 9).fill(0, 44, 50))],
  ["it has more than 16 million pixels", (logo) => writeFileSync(logo, pngOf(9, 9).fill(1, 16, 24))],
  ["it is larger than 2 MB", (logo) => writeFileSync(logo, Buffer.alloc(2 ** 21 + 1))],
  ["it is not a file", (logo) => mkdirSync(logo)],
  ["it is a link that leads out of the folder", (logo) => symlinkSync(fileOf(pngOf(9, 9)), logo)],
])("an image is an error at its line if %s", async (reason, make) => {
  const { path, logo } = saved();
  make(logo);
  const { model, diagnostics } = await compileFile(path);
  const line = SPEC.split("\n").indexOf("> ![Acme](logo.png)") + 1;
  expect([model, diagnostics]).toMatchObject([
    null,
    [{ line, column: 11, message: `The image logo.png cannot be used: ${reason}.` }],
  ]);
});
