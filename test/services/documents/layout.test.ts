import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { renderPdf } from "../../../src/services/documents/render.ts";
import {
  hasPoppler,
  infoOf,
  pagesOf,
  pixelsOf,
  pngChunk,
  pngOf,
  textOf,
  wordsOf,
} from "../../support/pdf.ts";

const plain = (text: string) => [{ text }];
const paragraph = (text: string) => ({ kind: "paragraph", align: "left", text: plain(text) });
const table = (head, rows, align = head.map(() => "left")) => ({
  kind: "table",
  align,
  head: head.map(plain),
  rows: rows.map((row) => row.map(plain)),
});

function render(blocks, more = {}, fonts: string[] = [], images = new Map()) {
  const content = {
    name: "a.pdf",
    author: "Test",
    at: "2026-01-01T00:00:00.000Z",
    locale: "en",
    paper: "A4",
  };
  return renderPdf({ content: { ...content, footer: "", blocks, ...more }, images, fonts });
}

describe.skipIf(!hasPoppler)("a PDF", () => {
  test("shows a picture the same in each kind of PNG, as optimisers and editors save it", async () => {
    const shown = async (png: Buffer) =>
      pixelsOf(await render([paragraph("x"), { kind: "image", path: "a" }], {}, [], new Map([["a", png]])));
    // Stripes of red and of nothing, which is black to whatever ignores transparency.
    const [red, black] = [
      [255, 0, 0],
      [0, 0, 0],
    ];
    const palette = [
      pngChunk("PLTE", Buffer.from([...red, ...black])),
      pngChunk("tRNS", Buffer.from([255, 0])),
    ];
    const wide = (bytes: number[]) => bytes.flatMap((byte) => [byte, byte]);
    const rgba = [...red, 255, ...black, 0];
    const usual = pngOf(41, 20, { depth: 8, colourType: 6, pattern: rgba });
    const expected = await shown(usual);
    expect(expected.includes(Buffer.from(red))).toBe(true);
    for (const kind of [
      { depth: 1, colourType: 3, pattern: [0x55], chunks: palette },
      { depth: 4, colourType: 3, pattern: [0x01], chunks: palette },
      {
        depth: 8,
        colourType: 2,
        pattern: [...red, ...black],
        chunks: [pngChunk("tRNS", Buffer.alloc(6))],
      },
      { depth: 16, colourType: 6, pattern: wide(rgba) },
    ]) {
      const pixels = await shown(pngOf(41, 20, kind));
      expect(pixels.equals(expected), `${kind.depth} bits of type ${kind.colourType}`).toBe(true);
    }
    expect((await shown(Buffer.concat([usual, Buffer.from("\r\n")]))).equals(expected)).toBe(true);
  });

  test("repeats a table's head, numbers its pages, and aligns amounts", async () => {
    const rows = Array.from({ length: 80 }, (_, index) => [`Item${index}`, `$${7 ** (index % 7)}.00`]);
    const pdf = await render([table(["What", "Amount"], rows, ["left", "right"])], {
      footer: "Acme",
      locale: "de",
      paper: "Letter",
    });
    const pages = pagesOf(pdf).map((page) => page.split("\n"));
    expect(pages.map((lines) => [lines[0], lines.at(-1)])).toEqual(
      [1, 2, 3].map((number) => ["What Amount", `Acme Seite ${number} von 3`]),
    );
    expect(pages.flatMap((lines) => lines.slice(1, -1))).toEqual(rows.map((row) => row.join(" ")));
    const edges = wordsOf(pdf).flatMap(({ text, right }) => (text.startsWith("$") ? Math.round(right) : []));
    expect(new Set(edges)).toEqual(new Set([612 - 56]));
    expect(infoOf(pdf)).toContain("(letter)");
  });

  test("gives back Latin, Greek and Cyrillic in each style, whatever was made before it", async () => {
    const styles = [{}, { bold: true }, { italic: true }, { bold: true, italic: true }];
    const texts = [
      "éé üü ÅÅ",
      "ee uu AA office",
      "Zoë Łódź Việt Ελληνικά Русский Їжак € ₹ № “x”",
      "éé üü ÅÅ",
    ];
    const made = [];
    for (const text of texts) {
      made.push(await render(styles.map((style) => ({ ...paragraph(""), text: [{ text, ...style }] }))));
      expect(textOf(made.at(-1))).toBe(`${`${text}\n`.repeat(4)}Page 1 of 1`);
    }
    expect(made[3]).toEqual(made[0]);
  });

  test("sets Hebrew from right to left, within a line and from line to line", async () => {
    const [one, two, three] = ["שלום", "עולם", "טוב"];
    const pdf = await render([
      paragraph(`To ${one} 25 (${two}) Ltd`),
      paragraph(`${one} ${`${two} `.repeat(40)}${three}`),
    ]);
    const words = wordsOf(pdf).sort((a, b) => Math.round(a.top - b.top) || a.left - b.left);
    const lines = [...new Set(words.map(({ top }) => top))].map((top) =>
      words.filter((word) => word.top === top).map(({ text }) => text),
    );
    // Poppler gives each word's letters as they stand from the left.
    const drawn = (word: string) => [...word].reverse().join("");
    expect(lines[0]).toEqual(["To", `(${drawn(two)})`, "25", drawn(one), "Ltd"]);
    expect([lines[1].at(-1), lines.at(-2)[0]]).toEqual([drawn(one), drawn(three)]);
  });

  test("takes text as people paste it", async () => {
    const pdf = await render([paragraph("\ufeffZoe\u0308\tco\u00adop\u200b\u0007\r\nnext\u2028last\u202e ")]);
    expect(textOf(pdf)).toBe("Zoë coop\nnext\nlast\nPage 1 of 1");
  });

  test.each([
    ["a 日本", [], { kind: "no font", codePoint: 0x65e5 }],
    ["a 🙂", [], { kind: "no font", codePoint: 0x1f642 }],
    ["مرحبا", [], { kind: "no font", codePoint: 0x645 }],
    ["日", ["package.json"], { kind: "bad font", path: "package.json" }],
  ])("is not made with a blank for %s", async (text, fonts, cause) => {
    await expect(async () => render([paragraph(text)], {}, fonts)).rejects.toMatchObject({ cause });
  });

  test("has every letter once, within the margins and on no other, whatever the shape of its text", async () => {
    const word = fc.oneof(
      { weight: 12, arbitrary: fc.integer({ min: 1, max: 12 }) },
      { weight: 1, arbitrary: fc.nat(260) },
    );
    const textUpTo = (maxLength) =>
      fc
        .array(fc.tuple(word, fc.constantFrom(" ", " ", " ", "\n")), { maxLength, size: "max" })
        .map((words) => words.map(([length, gap]) => "x".repeat(length) + gap).join(""));
    const anyTable = fc.integer({ min: 1, max: 20 }).chain((width) => {
      const cell = fc.oneof({ weight: 30, arbitrary: textUpTo(3) }, { weight: 1, arbitrary: textUpTo(200) });
      const rowOf = (item) => fc.array(item, { minLength: width, maxLength: width });
      return fc
        .tuple(fc.array(rowOf(cell), { maxLength: 5 }), rowOf(fc.constantFrom("left", "right", "center")))
        .map(([rows, align]) => table(Array(width).fill("H"), rows, align));
    });
    const block = fc.oneof(
      anyTable,
      textUpTo(150).map(paragraph),
      textUpTo(20).map((text) => ({ kind: "heading", level: 1, text: plain(text) })),
      fc
        .array(textUpTo(30))
        .map((items) => ({ kind: "list", start: 9, items: items.map((each) => [paragraph(each)]) })),
    );
    const letters = (text: string) => text.split("x").length - 1;
    const check = fc.asyncProperty(fc.array(block, { minLength: 1, maxLength: 4 }), async (blocks) => {
      const words = wordsOf(await render(blocks));
      const given = JSON.stringify(blocks).replaceAll('"text"', "");
      expect(letters(words.map(({ text }) => text).join())).toBe(letters(given));
      expect(
        words.filter(({ left, right, top, bottom }) => left < 55 || right > 540 || top < 55 || bottom > 806),
      ).toEqual([]);
      const covered = words.filter((one, index) =>
        words.some(
          (other, at) =>
            at > index &&
            one.page === other.page &&
            Math.min(one.right, other.right) - Math.max(one.left, other.left) > 0.5 &&
            Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top) > 0.5,
        ),
      );
      expect(covered).toEqual([]);
    });
    await fc.assert(check, { seed: 1, numRuns: Number(process.env.LAYOUT_RUNS ?? 8), endOnFailure: true });
  });
});
