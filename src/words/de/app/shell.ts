import type { shell as english } from "../../en/app/shell.ts";

export const shell: typeof english = {
  shell: {
    skip: "Zum Inhalt springen",
    menu: "Hauptmenü",
    openMenu: "Menü öffnen",
    home: "Startseite",
    records: "Datensätze",
    more: "Weitere Datensätze",
    admin: "Verwaltung",
    waiting: (text) => `Für Sie offen: ${text}`,
    accountMenu: (name) => `Kontomenü von ${name}`,
    switchAccount: "Demokonto wechseln",
    dark: "Dunkles Design",
    light: "Helles Design",
    signOut: "Abmelden",
  },
  palette: {
    title: "Suchen und öffnen",
    open: "Suchen",
    keys: (apple) => (apple ? "⌘K" : "Strg K"),
    prompt: "Datensätze suchen oder Seite öffnen…",
    goTo: "Gehe zu",
    create: "Anlegen",
    searching: "Suche läuft…",
    results: (count, text) => (count === 1 ? "1 Ergebnis" : `${text} Ergebnisse`),
    nothing: "Zu diesen Wörtern gibt es keine Treffer.",
    hint: "↑ ↓ wählen, Enter öffnen, Esc schließen",
  },
  home: {
    waiting: "Wartet auf Sie",
    allClear: "Nichts wartet auf Sie.",
    seeAll: (text) => `Alle ${text} anzeigen`,
    mentions: "Erwähnungen",
    mentioned: (who, title) => `${who} hat Sie in ${title} erwähnt`,
    markSeen: (title) => `Erwähnungen in ${title} als gelesen markieren`,
    screens: "Ihre Seiten",
    views: { list: "Liste", board: "Board", calendar: "Kalender", form: "Formular", dashboard: "Dashboard" },
    nothing: "Für Sie ist noch nichts freigegeben",
    nothingWhy: "Was Sie hier sehen, hängt von Ihren Rollen ab, die ein Admin vergibt.",
    gaps: (count) =>
      count === 1 ? "1 Abschnitt der Spezifikation fehlt" : `${count} Abschnitte der Spezifikation fehlen`,
    gapsWhy:
      "Die App läuft auch ohne sie. Füllen Sie einen aus und starten Sie die App neu, um zu sehen, was er hinzufügt.",
  },
};
