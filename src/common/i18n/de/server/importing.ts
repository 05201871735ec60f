import type { importing as english } from "../../en/server/importing.ts";

export const importing: typeof english = {
  importing: {
    repeated: "Dieser Import war bereits gespeichert. Es wurde nichts erneut hinzugefügt.",
    tooLarge: (limit) => `Die Datei ist größer als ${limit} (MAX_IMPORT_MB).`,
    tooLong: (limit) =>
      `Die Datei hat mehr als ${limit} Zeilen (MAX_IMPORT_ROWS). Teilen Sie sie auf, oder lassen Sie sie mit dem Befehl „ninefold import“ importieren, der jede Größe annimmt.`,
    tooSlow: (seconds, rows) =>
      `Diese Zeilen würden andere länger als ${seconds} Sekunden am Speichern hindern, daher wurde nichts gespeichert. Teilen Sie die Datei in Teile von höchstens ${rows} Zeilen auf, oder lassen Sie sie mit dem Befehl „ninefold import“ importieren.`,
    busy: "Ein anderer Import läuft gerade. Versuchen Sie es danach erneut.",
    unknownColumn: (entity, header) => `„${entity}“ hat kein Feld ${header}.`,
    otherUnit: (header, field) => `${header} hat eine andere Einheit als das Feld ${field}.`,
    meant: (label) => `Meinten Sie „${label}“?`,
    twoColumns: (header, field) => `Die Spalte ${header} wird schon in „${field}“ gelesen.`,
    noColumn: (header) => `Die Datei hat keine Spalte ${header}.`,
    noMatch: (field) =>
      `Für den Abgleich über ${field} muss eine Spalte dieses Feld enthalten, mit einem Wert je Zeile.`,
    passedOver: (headers) => `Diese Spalten lassen sich nicht importieren und werden übergangen: ${headers}.`,
    headerAgain: "Diese Zeile wiederholt die Überschriften. Löschen Sie sie.",
    strayCell: (text) => `${text} steht unter keiner Überschrift.`,
    useQuotes: "Eine Zelle mit dem Trennzeichen braucht Anführungszeichen.",
    badCell: (sentence, text) => `${sentence} In der Zelle steht ${text}.`,
    sameRecord: (row) => `Zeile ${row} betrifft denselben Datensatz.`,
    none: (text, entity) => `${text} bezeichnet keinen Datensatz vom Typ „${entity}“, den Sie sehen dürfen.`,
    several: (text, plural) =>
      `${text} passt auf mehrere Datensätze in „${plural}“. Verwenden Sie eine ID oder einen eindeutigen Wert.`,
    tooLongForXlsx: (limit) =>
      `Ein Tabellenblatt fasst ${limit} Zeilen. Grenzen Sie die Liste ein, oder exportieren Sie sie als CSV.`,
    notAnId: "muss eine ID aus dieser App sein; die eines anderen Systems gehört in ein eigenes Feld",
    partsApart: "wird aus einer eigenen Datei importiert, in der eine Spalte diesen Datensatz nennt",
  },
};
