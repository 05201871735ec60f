import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { accountNotices } from "../../../src/server/account-mail.ts";
import { ok, records, start } from "../../runtime/engine/support.ts";
import { startApp, type TestApp, type TestUser } from "../../support/app.ts";

const GERMAN = readFileSync("test/browser/specs/auftraege.md", "utf8");
const ORDERS = "/api/records/bestellung";

let app: TestApp;
let admin: TestUser;

beforeAll(async () => {
  app = await startApp(GERMAN);
  admin = await app.user("Ann", ["Admin"]);
});
afterAll(() => app.close());

test("a field's problems are German, while codes and names stay as they are", async () => {
  const { body } = await admin.post(ORDERS, { betrag: "1.234" });
  expect(body.errors).toEqual([
    { field: "betrag", code: "INVALID", detail: "„Betrag“ darf höchstens 2 Nachkommastellen haben." },
    { field: "betreff", code: "REQUIRED", detail: "„Betreff“ muss ausgefüllt werden." },
  ]);
  const user = await admin.post("/api/records/user", { name: "Bo" });
  expect(user.body.detail).toBe("„E-Mail“ muss ausgefüllt werden.");
});

test("refusals of a record are German", async () => {
  const customer = await ok(admin.post("/api/records/kunde", { firma: "Mühle" }));
  const order = await ok(admin.post(ORDERS, { betreff: "Mehl", kunde: customer.id }));
  await ok(admin.post(`${ORDERS}/${order.id}/actions/ablehnen`, {}));
  const outsider = await app.user("Cy");
  const replies = [
    await admin.post("/api/records/kunde", { firma: "Mühle" }),
    await admin.delete(`/api/records/kunde/${customer.id}`),
    await admin.post(`${ORDERS}/${order.id}/actions/freigeben`, {}),
    await admin.get(`${ORDERS}/${customer.id}`),
    await outsider.get(ORDERS),
    await app.anonymous.get(ORDERS),
  ];
  expect(replies.map(({ body }) => `${body.code}: ${body.detail}`)).toEqual([
    "DUPLICATE: Ein anderer Datensatz vom Typ „Kunde“ hat denselben Inhalt in „Firma“.",
    "IN_USE: Dieser Datensatz (Kunde) kann nicht gelöscht werden: Datensätze in „Bestellungen“ verweisen darauf.",
    "WRONG_STATE: „Freigeben“ ist nicht möglich, solange der Datensatz (Bestellung) den Status „Abgelehnt“ hat.",
    "NOT_FOUND: Diesen Datensatz (Bestellung) gibt es nicht, oder Sie dürfen ihn nicht sehen.",
    "FORBIDDEN: Sie dürfen „Bestellungen“ nicht einsehen.",
    "UNAUTHENTICATED: Melden Sie sich dafür an.",
  ]);
});

test("values that a grant's Where refuses are refused in German", async () => {
  const { app: other } = await start({
    product: "A test.\n- Locale: de-DE",
    entities: "### Order\nField | Type\nSize | integer",
    grants: "Role | Can | Entity | Where\nMember | read, create, update | Order | size < 5",
  });
  const user = await other.user("Bo");
  const orders = records(user, "order");
  const replies = [
    await user.post("/api/records/order", { size: 9 }),
    await orders.update(await orders.add({ size: 1 }), { size: 9 }),
  ];
  expect(replies.map(({ body }) => body.detail)).toEqual([
    "Sie dürfen „Order“ mit diesen Werten nicht anlegen.",
    "Sie dürfen „Order“ mit diesen Werten nicht speichern.",
  ]);
});

test("a programmer's mistake is told in English", async () => {
  expect((await admin.post(ORDERS, [])).body.detail).toBe("The body must be a JSON object.");
});

test("built-in labels and gaps are German", async () => {
  const { entities, gaps } = await ok(admin.get("/api/app"));
  expect(gaps).toMatchObject([{ section: 6, title: "Rollen und Berechtigungen" }]);
  expect(entities.find(({ name }: { name: string }) => name === "user")).toMatchObject({
    label: "Benutzer",
    plural: "Benutzer",
    fields: expect.arrayContaining([
      expect.objectContaining({ name: "created_at", label: "Erstellt am" }),
      expect.objectContaining({ name: "roles", label: "Rollen" }),
    ]),
  });
});

test("an invitation is German", async () => {
  const mail = await accountNotices(app.engine).get("invitation")?.compose({ userId: admin.id }, app.url);
  expect(mail?.subject).toBe("Ihre Einladung zu Aufträge");
  expect(mail?.body[0]).toContain("Wählen Sie hier Ihr Passwort");
});

test("each app in a process keeps its own language", async () => {
  const spanish = await startApp(GERMAN.replace("de-DE", "es-MX"));
  try {
    expect((await spanish.anonymous.get(ORDERS)).body.detail).toBe("Inicie sesión para hacer esto.");
    expect((await app.anonymous.get(ORDERS)).body.detail).toBe("Melden Sie sich dafür an.");
  } finally {
    await spanish.close();
  }
});
