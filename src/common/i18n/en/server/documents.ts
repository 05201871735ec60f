export const documents = {
  document: {
    page: (page: number, count: number): string => `Page ${page} of ${count}`,
    notOffered: (label: string): string =>
      `The document “${label}” is not offered for this record as it stands.`,
    noFont: (character: string): string =>
      `The PDF cannot be made, because no font has the character ${character}. Remove it, or add a font that has it (NINEFOLD_FONTS).`,
    badFont: (file: string): string =>
      `The PDF cannot be made, because ${file} (NINEFOLD_FONTS) is missing, or is no TrueType or OpenType font with plain outlines.`,
    badImage: (file: string): string =>
      `The PDF cannot be made, because the image ${file} is missing or damaged.`,
    tooManyRows: (limit: number): string => `The tables of a document can have at most ${limit} rows.`,
    tooLong: (limit: number): string => `A document can have at most ${limit} characters.`,
    tooManyPages: (limit: number): string => `A document can have at most ${limit} pages.`,
    tooSlow: (seconds: number): string => `The PDF was given up, since it took more than ${seconds} seconds.`,
    stillMissing: (entity: string, title: string): string =>
      `A document kept in ${entity} “${title}” is still without its PDF.`,
    busy: "Too many PDFs are being made. Try again in a moment.",
  },
};
