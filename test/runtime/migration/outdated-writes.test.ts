import { expect, onTestFinished, test } from "vitest";
import { openEngine } from "../../../src/runtime/engine/open.ts";
import { openDatabase } from "../../../src/runtime/storage/open.ts";
import { living, modelOf } from "./support.ts";

test.each([
  ["a field's name", "### Note\nField | Type\nLength (was Size) | integer"],
  ["a field's type", "### Note\nField | Type\nSize | text"],
  ["the entity's name", "### Memo (was Note)\nField | Type\nSize | integer"],
])("an outdated node says that it must be restarted, after a change to %s", async (_, entities) => {
  const app = await living({ entities: "### Note\nField | Type\nSize | integer" });
  await app.add("user", { name: "Ann", email: "ann@example.com", roles: ["Admin"] });
  const outdated = app.engine();
  const ann = await outdated.actorByEmail("ann@example.com", "api");
  const id = await app.add("note");
  await outdated.update(ann, "note", id, { size: 1 });

  const newer = await openEngine({
    model: modelOf({ entities }),
    database: await openDatabase(app.location),
  });
  onTestFinished(() => newer.close());
  await expect(outdated.update(ann, "note", id, { size: 2 })).rejects.toThrow("must be restarted");
  await expect(outdated.delete(ann, "note", id)).rejects.toThrow("must be restarted");
});
