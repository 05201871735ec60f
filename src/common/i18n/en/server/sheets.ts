export const sheets = {
  sheet: {
    empty: "The file is empty.",
    unknownFormat: "This is not a CSV, TSV, xlsx, ods or JSON file. Save it as one of those.",
    oldExcel: "This is an old Excel file (.xls), or has a password. Save it as .xlsx, without a password.",
    damagedWorkbook: (why: string): string => `The workbook is damaged (${why}). Save or download it again.`,
    workbookTooLarge: (megabytes: number): string =>
      `A part of the workbook unpacks to more than ${megabytes} MB. Save it as CSV.`,
    tooWide: (limit: number): string => `The table has more than ${limit} columns.`,
    rowTooLong: (row: number, megabytes: number): string =>
      `Row ${row} is longer than ${megabytes} MB. Perhaps a quote in it is never closed.`,
    openQuote: (row: number): string =>
      `Row ${row} has a quote (") that is never closed, or text after the closing one.`,
    notRecords: (record: number): string =>
      `The JSON must be one array of objects, and goes wrong at record ${record}.`,
    otherEncoding: (encoding: string, line: number): string =>
      `The file is not in ${encoding}, as line ${line} shows. Save it as UTF-8, or name its encoding: on the page in the list, or with --encoding, such as windows-1252, windows-1250 or shift_jis.`,
    unknownEncoding: (name: string): string =>
      `${name} is no known encoding. Some are utf-8, windows-1252, windows-1250, windows-1251, shift_jis and gbk.`,
    noHeader: (row: number, text: string): string =>
      `Row ${row} looks like a record and not a header, since it has ${text}. Add a row above it that names each column.`,
    twoRowHeader: (upper: number, lower: number): string =>
      `The header takes two rows, ${upper} and ${lower}. Make them one row, with a name of its own for each column.`,
    maybeTotals: (row: number): string =>
      `Row ${row} is the sum of the rows above it, and may be their total. If it is, delete it or label it Total. If it is a record, move it up.`,
    innerTotal: (row: number): string =>
      `Row ${row} looks like a total, and has rows under it. Delete the subtotals, and any notes under the table. If it is a record, move it to the top.`,
    restMissing: (row: number, header: string): string =>
      `In row ${row}, the text of "${header}" goes on in cells at the end of the row, which are missing. Put them back, or export again.`,
    merged: (range: string): string => `The cells ${range} are merged. Unmerge them, and fill each in.`,
    noSheet: (name: string, names: string): string => `The workbook has no sheet "${name}", but ${names}.`,
    severalSheets: (names: string): string => `The sheets ${names} all fit. Name the one to read.`,
    sheetChosen: (name: string, others: string): string => `The sheet "${name}" is read, and not ${others}.`,
    headerRow: (row: number): string => `The header is row ${row}. What stands above it is passed over.`,
    shortRow: (row: number): string =>
      `Some rows, such as row ${row}, end before the last column. What they lack counts as empty.`,
    totalsRow: (row: number): string => `Row ${row} holds the totals, and is passed over.`,
  },
  column: {
    ambiguous: (text: string, first: string, second: string): string =>
      `${text} could be ${first} or ${second}, and no other cell shows which. Give the file's locale, such as en-GB or de-DE.`,
    otherEra: (text: string): string =>
      `The year of ${text} may be of the Buddhist era. Give the file's locale, which is th-TH if it is.`,
    byLocale: (header: string, text: string, read: string, locale: string): string =>
      `In "${header}", ${text} is read as ${read}, by the Locale ${locale}.`,
    byFile: (header: string, text: string, read: string): string =>
      `In "${header}", ${text} is read as ${read}, going by how the file is written.`,
    remarks: {
      rounded: (header: string, text: string, row: number): string =>
        `In "${header}", ${text} in row ${row} is taken as it is shown, without the further places that the cell holds.`,
      linkDropped: (header: string, text: string, row: number): string =>
        `In "${header}", ${text} in row ${row} has a link, which is not stored. A field of the type url would take it.`,
      zerosDropped: (header: string, text: string, row: number): string =>
        `In "${header}", ${text} in row ${row} is stored as a number, without the zeros in front.`,
      asFraction: (header: string, text: string, row: number): string =>
        `In "${header}", ${text} in row ${row} is stored as a fraction, as 0.2 for 20%.`,
    },
    cellsLikeIt: (count: number): string => `Cells of this kind: ${count}.`,
    shortYears: (header: string, text: string): string =>
      `In "${header}", a year of two digits, as in ${text}, is read as one from 1950 to 2049.`,
    /** These follow the field's label. */
    notNumber: "must be a number, with no unit but the app's own currency",
    notDate: "must be a real date, such as 2026-03-01 or 1 March 2026",
    notBoolean: "must be yes or no",
    hasTime: "holds only a day, so the time of day would be lost",
    unlikeTheRest: "is written in another way here than in the rest of the column",
    formulaFailed: "has a formula here that failed, or was never worked out",
    digitsCut:
      "has lost digits here, which a spreadsheet cut off; format the column as text there, or import the workbook itself",
    percentOrFraction:
      "is a plain number, which could hold 20% as 20 or as 0.2; leave the sign out, or give the field the type percent",
    digitsLost: "is a number here, of which a spreadsheet keeps only 15 digits; format the column as text",
  },
};
