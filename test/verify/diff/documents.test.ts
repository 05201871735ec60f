import { expect, test } from "vitest";
import { sourceOf } from "../cases/case.ts";
import { compared } from "./versions.ts";

const showing = (text: string) =>
  sourceOf({
    screens: `Screen | View | Of\nSlip | document | Order\n\n### Slip\n\n> ${text}`,
    entities: "### Order\nField | Type\nName | text\nCost | integer\nCopy | file",
    states: "### Order\n- On create: copy := document(slip)",
    grants: "Member | create | Order\nMember | read | Order | | Name, Copy",
    promise: "Order | delete",
  });

test("a kept document that comes to show a hidden field is a gain", async () => {
  const { gained } = await compared(showing("Hello"), showing("{cost}"));
  expect(gained).toContainEqual(expect.objectContaining({ can: "read", entity: "order", field: "copy" }));
});
