import type { listTools as english } from "../../en/app/list-tools.ts";

function rows(count: number, text: string): string {
  return count === 1 ? "1 Zeile" : `${text} Zeilen`;
}

export const listTools: typeof english = {
  columns: {
    moveDown: (column) => `${column} nach unten verschieben`,
    width: (column) => `Breite von ${column}`,
  },
  groups: {
    by: "Gruppieren nach",
    none: "Keine Gruppen",
    periods: { day: "Tag", week: "Woche", month: "Monat", year: "Jahr" },
    weekOf: (day) => `Woche vom ${day}`,
    more: (shown, all) => `Mehr anzeigen (${shown} von ${all} angezeigt)`,
  },
  views: {
    none: "Speichern Sie Filter, Sortierung, Gruppen und Spalten dieser Liste für später.",
    shareWith: "Teilen mit",
    nobody: "Niemandem",
    everyone: "Alle",
    shared: (role) => `Geteilt: ${role}`,
    unshare: (name) => `Ansicht ${name} nicht mehr teilen`,
    sharedWhy:
      "Alle sehen darin nur, was sie lesen dürfen. Nennt der Filter einen Text oder Datensatz, erhält die Ansicht nur, wer das lesen darf.",
  },
  grid: {
    keys: "Tippen oder Enter bearbeitet eine Zelle. Ziehen oder Umschalt markiert einen Bereich zum Kopieren, Einfügen oder Leeren. Strg+Enter öffnet den Datensatz.",
    touch: "Zum Bearbeiten eine Zelle zweimal antippen.",
    open: (title) => `${title} öffnen`,
    copied: (count, text) => `${rows(count, text)} kopiert`,
    clear: "Zellen leeren",
    noClipboard:
      "Der Browser lässt diese Seite die Zwischenablage nicht lesen. Drücken Sie in einer Zelle Strg+V oder ⌘V.",
  },
  cell: {
    name: (field, title) => `${field} von ${title}`,
    locked: "Dieses Feld können Sie in diesem Datensatz nicht ändern.",
  },
  paste: {
    title: "Einfügen",
    hint: "Zeilen aus einer Tabelle lassen sich hier einfügen.",
    pasted: (count, text) => `${rows(count, text)} eingefügt.`,
    searching: "Danach wird noch gesucht.",
    locked: "Das lässt sich hier nicht ändern.",
    oneLine: "Dieses Feld nimmt nur eine Zeile Text auf.",
    notYesOrNo: (text) => `„${text}“ ist weder Ja noch Nein.`,
    noChoice: (text) => `„${text}“ steht nicht zur Auswahl.`,
    noRecord: (text) => `Hier lässt sich nichts mit dem Namen „${text}“ wählen.`,
    ambiguous: (text) => `Mehrere Datensätze heißen „${text}“. Wählen Sie einen im Feld.`,
    leftOut: (columns) => `Ausgelassen, da hier nicht änderbar: ${columns}.`,
    tooWide: "Zellen hinter der letzten Spalte werden ausgelassen.",
    tooLong: (text) => `Ausgelassene Zeilen, die über die letzte hier hinausgehen: ${text}.`,
    tooMany: (text) => `Es lassen sich bis zu ${text} Zeilen auf einmal einfügen.`,
  },
  set: {
    title: "Feld setzen",
    heading: (field) => `${field} setzen`,
    scope: "In welchen Datensätzen",
    all: (text) => `Alle ${text} dieser Liste`,
    tooMany: (text) =>
      `Es lassen sich bis zu ${text} Datensätze auf einmal ändern. Grenzen Sie die Liste ein oder importieren Sie eine Datei.`,
    preview: "Vorschau",
  },
  changes: {
    checking: (done, all) => `${done} von ${all} geprüft`,
    planned: (due, all, refused) => `Zu ändern: ${due} von ${all}. Abgelehnt: ${refused}.`,
    save: (count, text) => (count === 1 ? "1 Datensatz ändern" : `${text} Datensätze ändern`),
    same: "Keine Änderung",
    stale: "Jemand hat den Datensatz inzwischen geändert. Er bleibt, wie er ist.",
  },
  undo: {
    label: "Rückgängig",
    saved: (fields, records) => `${fields} geändert: ${records}`,
    done: "Rückgängig gemacht.",
  },
};
