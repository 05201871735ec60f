import type { sheets as english } from "../../en/server/sheets.ts";

export const sheets: typeof english = {
  sheet: {
    empty: "Die Datei ist leer.",
    unknownFormat:
      "Das ist keine CSV-, TSV-, xlsx-, ods- oder JSON-Datei. Speichern Sie sie in einem dieser Formate.",
    oldExcel:
      "Das ist eine alte Excel-Datei (.xls), oder sie hat ein Passwort. Speichern Sie sie ohne Passwort als .xlsx.",
    damagedWorkbook: (why) =>
      `Die Arbeitsmappe ist beschädigt (${why}). Speichern oder laden Sie sie erneut.`,
    workbookTooLarge: (megabytes) =>
      `Ein Teil der Arbeitsmappe ist entpackt größer als ${megabytes} MB. Speichern Sie sie als CSV.`,
    tooWide: (limit) => `Die Tabelle hat mehr als ${limit} Spalten.`,
    rowTooLong: (row, megabytes) =>
      `Zeile ${row} ist länger als ${megabytes} MB. Vielleicht wird ein Anführungszeichen nie geschlossen.`,
    openQuote: (row) =>
      `In Zeile ${row} wird ein Anführungszeichen (") nie geschlossen, oder nach dem schließenden steht Text.`,
    notRecords: (record) =>
      `Das JSON muss ein Array von Objekten sein. Der Fehler liegt bei Datensatz ${record}.`,
    otherEncoding: (encoding, line) =>
      `Die Datei ist nicht in ${encoding} kodiert, wie Zeile ${line} zeigt. Speichern Sie sie als UTF-8, oder geben Sie ihre Kodierung an: auf der Seite in der Liste oder mit --encoding, etwa windows-1252, windows-1250 oder shift_jis.`,
    unknownEncoding: (name) =>
      `${name} ist keine bekannte Kodierung. Möglich sind etwa utf-8, windows-1252, windows-1250, windows-1251, shift_jis und gbk.`,
    noHeader: (row, text) =>
      `Zeile ${row} sieht nach einem Datensatz aus und nicht nach einer Kopfzeile, denn sie enthält ${text}. Fügen Sie darüber eine Zeile ein, die jede Spalte benennt.`,
    twoRowHeader: (upper, lower) =>
      `Die Kopfzeile belegt zwei Zeilen, ${upper} und ${lower}. Machen Sie daraus eine, mit einem eigenen Namen für jede Spalte.`,
    maybeTotals: (row) =>
      `Zeile ${row} ist die Summe der Zeilen darüber und vielleicht eine Summenzeile. Löschen Sie sie dann, oder beschriften Sie sie mit Summe. Ist sie ein Datensatz, verschieben Sie sie nach oben.`,
    innerTotal: (row) =>
      `Zeile ${row} sieht wie eine Summenzeile aus, und darunter stehen weitere Zeilen. Löschen Sie Zwischensummen und Anmerkungen unter der Tabelle. Ist sie ein Datensatz, verschieben Sie sie ganz nach oben.`,
    restMissing: (row, header) =>
      `In Zeile ${row} geht der Text von „${header}“ in Zellen am Zeilenende weiter, die fehlen. Stellen Sie sie wieder her, oder exportieren Sie erneut.`,
    merged: (range) => `Die Zellen ${range} sind verbunden. Trennen Sie sie, und füllen Sie jede aus.`,
    noSheet: (name, names) => `Die Arbeitsmappe hat kein Blatt „${name}“, sondern ${names}.`,
    severalSheets: (names) => `Die Blätter ${names} passen alle. Geben Sie an, welches gelesen wird.`,
    sheetChosen: (name, others) => `Gelesen wird das Blatt „${name}“, nicht ${others}.`,
    headerRow: (row) => `Die Überschriften stehen in Zeile ${row}. Was darüber steht, wird übergangen.`,
    shortRow: (row) =>
      `Manche Zeilen, etwa Zeile ${row}, enden vor der letzten Spalte. Was fehlt, gilt als leer.`,
    totalsRow: (row) => `Zeile ${row} enthält die Summen und wird übergangen.`,
  },
  column: {
    ambiguous: (text, first, second) =>
      `${text} kann ${first} oder ${second} bedeuten, und keine andere Zelle klärt das. Geben Sie das Gebietsschema der Datei an, etwa de-DE oder en-GB.`,
    otherEra: (text) =>
      `Das Jahr in ${text} folgt vielleicht der buddhistischen Zeitrechnung. Geben Sie das Gebietsschema der Datei an, in diesem Fall th-TH.`,
    byLocale: (header, text, read, locale) =>
      `In „${header}“ wird ${text} nach dem Gebietsschema ${locale} als ${read} gelesen.`,
    byFile: (header, text, read) =>
      `In „${header}“ wird ${text} nach der Schreibweise der Datei als ${read} gelesen.`,
    remarks: {
      rounded: (header, text, row) =>
        `In „${header}“ wird ${text} in Zeile ${row} wie angezeigt übernommen, ohne die weiteren Stellen der Zelle.`,
      linkDropped: (header, text, row) =>
        `In „${header}“ hat ${text} in Zeile ${row} einen Link, der nicht gespeichert wird. Ein Feld vom Typ url würde ihn übernehmen.`,
      zerosDropped: (header, text, row) =>
        `In „${header}“ wird ${text} in Zeile ${row} als Zahl gespeichert, ohne die führenden Nullen.`,
      asFraction: (header, text, row) =>
        `In „${header}“ wird ${text} in Zeile ${row} als Anteil gespeichert, etwa 0,2 für 20 %.`,
    },
    cellsLikeIt: (count) => `Zellen dieser Art: ${count}.`,
    shortYears: (header, text) =>
      `In „${header}“ gilt ein zweistelliges Jahr wie in ${text} als eines von 1950 bis 2049.`,
    notNumber: "muss eine Zahl sein, ohne Einheit außer der Währung der App",
    notDate: "muss ein gültiges Datum wie 2026-03-01 oder 1. März 2026 sein",
    notBoolean: "muss ja oder nein sein",
    hasTime: "enthält nur einen Tag, die Uhrzeit ginge verloren",
    unlikeTheRest: "ist hier anders geschrieben als im Rest der Spalte",
    formulaFailed: "hat hier eine Formel, die fehlgeschlagen ist oder nie berechnet wurde",
    digitsCut:
      "hat hier Ziffern verloren, die eine Tabellenkalkulation abgeschnitten hat; formatieren Sie die Spalte dort als Text, oder importieren Sie die Arbeitsmappe selbst",
    percentOrFraction:
      "ist eine einfache Zahl, die 20 % als 20 oder als 0,2 enthalten könnte; lassen Sie das Zeichen weg, oder geben Sie dem Feld den Typ percent",
    digitsLost:
      "ist hier eine Zahl, von der eine Tabelle nur 15 Stellen behält; formatieren Sie die Spalte als Text",
  },
};
