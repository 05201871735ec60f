import type { documents as english } from "../../en/server/documents.ts";

export const documents: typeof english = {
  document: {
    page: (page, count) => `Seite ${page} von ${count}`,
    notOffered: (label) => `Das Dokument „${label}“ wird für diesen Datensatz derzeit nicht angeboten.`,
    noFont: (character) =>
      `Das PDF kann nicht erstellt werden, weil keine Schrift das Zeichen ${character} enthält. Entfernen Sie es oder fügen Sie eine passende Schrift hinzu (NINEFOLD_FONTS).`,
    badFont: (file) =>
      `Das PDF kann nicht erstellt werden, weil ${file} (NINEFOLD_FONTS) fehlt oder keine TrueType- oder OpenType-Schrift mit einfachen Konturen ist.`,
    badImage: (file) =>
      `Das PDF kann nicht erstellt werden, weil das Bild ${file} fehlt oder beschädigt ist.`,
    tooManyRows: (limit) => `Die Tabellen eines Dokuments dürfen höchstens ${limit} Zeilen haben.`,
    tooLong: (limit) => `Ein Dokument darf höchstens ${limit} Zeichen haben.`,
    tooManyPages: (limit) => `Ein Dokument darf höchstens ${limit} Seiten haben.`,
    tooSlow: (seconds) => `Das PDF wurde abgebrochen, weil es länger als ${seconds} Sekunden dauerte.`,
    stillMissing: (entity, title) => `Einem in ${entity} „${title}“ abgelegten Dokument fehlt noch das PDF.`,
    busy: "Es werden gerade zu viele PDFs erstellt. Versuchen Sie es gleich noch einmal.",
  },
};
