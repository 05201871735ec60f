export const importing = {
  importing: {
    repeated: "This import had already been stored, so nothing was added again.",
    tooLarge: (limit: string): string => `The file is larger than ${limit} (MAX_IMPORT_MB).`,
    tooLong: (limit: number): string =>
      `The file has more than ${limit} rows (MAX_IMPORT_ROWS). Split it, or have it imported with the command "ninefold import", which takes any size.`,
    tooSlow: (seconds: number, rows: number): string =>
      `These rows would keep others from saving for more than ${seconds} seconds, so nothing was stored. Split the file into parts of at most ${rows} rows, or have it imported with the command "ninefold import".`,
    busy: "Another import is under way. Try again when it has ended.",
    unknownColumn: (entity: string, header: string): string => `${entity} has no field ${header}.`,
    otherUnit: (header: string, field: string): string =>
      `${header} is in another unit than the field ${field}.`,
    meant: (label: string): string => `Did you mean "${label}"?`,
    twoColumns: (header: string, field: string): string =>
      `The column ${header} is read into ${field} already.`,
    noColumn: (header: string): string => `The file has no column ${header}.`,
    noMatch: (field: string): string =>
      `To match by ${field}, a column must give that field, with one value a row.`,
    passedOver: (headers: string): string =>
      `These columns cannot be imported, and are passed over: ${headers}.`,
    headerAgain: "This row repeats the header. Delete it.",
    strayCell: (text: string): string => `${text} stands under no header.`,
    useQuotes: "A cell that holds the separator must be in quotes.",
    badCell: (sentence: string, text: string): string => `${sentence} The cell has ${text}.`,
    sameRecord: (row: number): string => `Row ${row} is about the same record.`,
    none: (text: string, entity: string): string => `${text} names no ${entity} that you may see.`,
    several: (text: string, plural: string): string =>
      `${text} fits several ${plural}. Use an id or a unique value.`,
    tooLongForXlsx: (limit: number): string =>
      `A worksheet holds ${limit} rows. Narrow the list, or export it as CSV.`,
    /** These follow the field's label. */
    notAnId: "must be an id that this app gave; another system's belongs in a field of its own",
    partsApart: "is imported from a file of its own, in which a column names this record",
  },
};
