import type { forms as english } from "../../en/app/forms.ts";

export const forms: typeof english = {
  form: {
    followed: "Dies wurde an Ihre andere Änderung angepasst.",
    unconfirmed: "Nicht bestätigt",
    arrived: "Ihr früheres Speichern war angekommen",
    arrivedWhy:
      "Was Sie danach geändert haben, steht noch hier. Speichern Sie erneut, um auch das zu übernehmen.",
    arrivedFinal:
      "Es lässt sich hier nicht ändern. Was Sie danach geändert haben, steht noch auf dieser Seite und ist nicht gespeichert.",
    sendAnother: "Als neuen Eintrag senden",
    locked:
      "Sie können ihn nicht mehr ändern. Ihre Eingaben stehen noch auf dieser Seite und sind nicht gespeichert.",
    gone: "Dieser Datensatz wurde gelöscht, oder Sie haben keinen Zugriff mehr. Ihre Eingaben stehen noch auf dieser Seite.",
    theyRemoved: (part: string): string => `${part}: von Ihnen geändert, von jemand anderem entfernt`,
    theyChanged: (part: string): string => `${part}: von Ihnen entfernt, von jemand anderem geändert`,
    keepPart: "Behalten",
    dropPart: "Entfernen",
    notChosen: "Wählen Sie einen Eintrag aus der Liste, oder löschen Sie den Text.",
    edit: (label) => `${label} bearbeiten`,
    save: "Speichern",
    saved: "Gespeichert",
    notSaved: "Nicht gespeichert",
    seeFields: "Prüfen Sie die markierten Felder.",
    conflict: "Jemand anderes hat diesen Datensatz geändert",
    conflictWhy:
      "Ihre Eingaben bleiben erhalten; die übrigen Felder zeigen jetzt den neuen Stand. Speichern Sie erneut, um Ihre Änderungen zu übernehmen.",
    notPrefilled: "Einige der Werte, mit denen dieses Formular geöffnet wurde, ließen sich nicht eintragen.",
    leave: "Ohne Speichern verlassen?",
    leaveWhy: "Ihre Änderungen gehen verloren.",
    stay: "Weiter bearbeiten",
    discard: "Änderungen verwerfen",
    sent: "Vielen Dank",
    sentWhy: "Ihre Angaben sind eingegangen und gespeichert.",
    send: "Senden",
    seeSent: "Ihre Angaben ansehen",
    kept: "Der Server hat zu viele Anfragen erhalten. Ihre Eingaben sind noch da.",
    another: "Noch einmal ausfüllen",
    addPart: (label) => `${label} hinzufügen`,
    part: (label, position) => `${label} ${position}`,
    remove: (label) => `${label} entfernen`,
    choose: "Auswählen…",
    search: "Suchen…",
    noChoices: "Es steht noch nichts zur Auswahl. Wer diese App betreibt, kann etwas anlegen.",
    narrow: "Tippen Sie, um mehr zu finden",
    attach: "Anhängen",
    attachTo: (label) => `Anhängen: ${label}`,
    tooLarge: (name, limit) => `${name} ist größer als die erlaubten ${limit}.`,
    notHours: "Geben Sie Stunden und Minuten wie 37:30 ein.",
    notNumber: (example) => `Geben Sie eine Zahl wie ${example} ein.`,
    tooPrecise: (places) =>
      places === 0
        ? "Geben Sie eine ganze Zahl ein."
        : `Verwenden Sie höchstens ${places} ${places === 1 ? "Nachkommastelle" : "Nachkommastellen"}.`,
    notDate: (example) => `Geben Sie ein Datum wie ${example} ein.`,
    notInstant: (example) =>
      `Geben Sie ein Datum und eine Uhrzeit ein, die es in Ihrer Zeitzone gibt, etwa ${example}.`,
    dropFiles: "Oder Dateien hier ablegen",
    oneFile: "Dieses Feld nimmt nur eine Datei auf.",
    uploading: (name) => `${name} wird hochgeladen`,
    cancelUpload: (name) => `Hochladen von ${name} abbrechen`,
    datePattern: "JJJJ-MM-TT",
    calendarFor: (label) => `Kalender öffnen: ${label}`,
    previousMonth: "Vorheriger Monat",
    nextMonth: "Nächster Monat",
    conflictChoose:
      "Ihre Eingaben bleiben erhalten. Wo Sie beide ein Feld geändert haben, wählen Sie unten eine Version. Speichern Sie dann erneut.",
    mine: "Ihre Version",
    theirs: "Die andere Version",
    fieldOfPart: (part, field) => `${part}: ${field}`,
    moveUp: (label) => `${label} nach oben verschieben`,
    moveDown: (label) => `${label} nach unten verschieben`,
    lineKeys:
      "Enter springt weiter und fügt eine Zeile hinzu. Alt+↑ und Alt+↓ ändern die Reihenfolge. Strg+Enter oder ⌘+Enter speichert.",
  },
};
