import { describe, expect, test } from "vitest";
import { everythingStored, type Fields } from "../runtime/engine/support.ts";
import { CHANNELS } from "./channels.ts";
import { HIDDEN_FIELD, HIDDEN_ROW, startFixture, VISIBLE } from "./fixture.ts";

describe.each(CHANNELS)("$name", ({ look, change, carries, locked, missing, dry, queued, seesAll }) => {
  if (look) {
    test("shows no hidden field and no hidden row", async () => {
      const fixture = await startFixture();
      const told = (await look(fixture, [fixture.open, fixture.closed, fixture.hidden])).toLowerCase();
      expect(told).toContain(VISIBLE);
      expect(told).not.toContain(HIDDEN_FIELD);
      expect(told).not.toContain(HIDDEN_ROW);
    });
  }

  if (change) {
    test("refuses what each kind of rule forbids, and changes nothing", async () => {
      const fixture = await startFixture();
      const attempts: [rule: string, id: string, input: Fields, code: string][] = [
        ["hidden field", fixture.open, { secret: "mine" }, "FORBIDDEN"],
        ["hidden row", fixture.hidden, { size: 2 }, missing ?? "NOT_FOUND"],
        ["state lock", fixture.closed, { size: 2 }, locked ?? "FORBIDDEN"],
        ["state written", fixture.open, { state: "Closed" }, "FORBIDDEN"],
        ["validation", fixture.open, { size: -1 }, "NEGATIVE"],
      ];
      const stored = async () => {
        const tables = await everythingStored(fixture.app);
        return queued ? [tables.order, tables.line] : tables;
      };
      const before = await stored();
      for (const [rule, id, input, code] of attempts) {
        if (carries && !Object.keys(input).every((field) => carries.includes(field))) continue;
        if (seesAll && id === fixture.hidden) continue;
        expect(await change(fixture, id, input), rule).toBe(code);
        expect(await stored(), rule).toEqual(before);
      }
      expect(await change(fixture, fixture.open, { size: 2 })).toBeNull();
      expect((await fixture.orders.read(fixture.open)).size).toBe(dry ? 1 : 2);

      if (!carries) {
        expect(await change(fixture, fixture.open, { name: " Cre\u0300me\u00a0" })).toBeNull();
        expect((await fixture.orders.read(fixture.open)).name).toBe(dry ? VISIBLE : "Crème");
      }

      // Only a person's own write is warned, and a change that only an effect makes goes through.
      const isOwn = !carries && !dry;
      expect(await change(fixture, fixture.open, { size: 100 })).toBe(isOwn ? "UNCONFIRMED" : null);
      expect((await fixture.orders.read(fixture.open)).size).toBe(dry ? 1 : isOwn ? 2 : 100);
    });
  }
});
