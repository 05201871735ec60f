import type { records as english } from "../../en/server/records.ts";

export const records: typeof english = {
  field: {
    sentence: (label, problem) => `„${label}“ ${problem}.`,
    sentenceOf: (label, entity, problem) => `„${label}“ in „${entity}“ ${problem}.`,
    required: "muss ausgefüllt werden",
    text: "muss ein Text sein",
    unicode: "muss gültiger Unicode-Text ohne NUL-Zeichen sein",
    email: "muss eine E-Mail-Adresse wie name@example.com sein",
    url: "muss eine Webadresse sein, die mit https:// oder http:// beginnt",
    phone: "muss eine Telefonnummer wie +49 30 23125000 sein",
    boolean: "muss true oder false sein",
    number: (example) => `muss eine Zahl wie ${example} sein`,
    whole: "muss eine ganze Zahl sein",
    places: (count) =>
      `darf höchstens ${count} ${count === 1 ? "Nachkommastelle" : "Nachkommastellen"} haben`,
    digits: (count) => `darf höchstens ${count} Ziffern haben`,
    percentSign: "muss ein Prozentsatz mit Prozentzeichen wie 12,5 % sein",
    duration: "muss eine Dauer ohne Monate und Jahre in der Form PT37H30M sein",
    hours: "muss Stunden und Minuten wie 37:30 enthalten",
    currency: "muss ein Währungscode nach ISO 4217 wie EUR sein",
    currencyPlaces: "hat mehr Nachkommastellen als die Währung",
    otherCurrency: (actual, stated) => `wäre in ${actual}, aber in der Zeile steht ${stated}`,
    bareAmount: "muss eine Zahl ohne Währungszeichen oder Währungscode sein",
    date: "muss ein gültiges Datum in der Form 2026-03-01 sein",
    instant: "muss ein gültiger Zeitpunkt mit Zeitzone in der Form 2026-03-01T09:30:00Z sein",
    oneOf: (choices) => `muss einen dieser Werte haben: ${choices}`,
    anyOf: (choices) => `muss eine Liste aus diesen Werten sein: ${choices}`,
    choosable: "enthält einen Wert, der hier nicht zur Auswahl steht",
    visible: (entity) => `muss auf einen Datensatz vom Typ „${entity}“ verweisen, den Sie sehen dürfen`,
    existing: (entity) => `muss auf einen vorhandenen Datensatz vom Typ „${entity}“ verweisen`,
    uploaded: "muss eine Datei sein, die Sie hochgeladen und noch nicht angehängt haben",
  },
  record: {
    duplicate: (entity, fields) =>
      `Ein anderer Datensatz vom Typ „${entity}“ hat denselben Inhalt in „${fields.join("“ und „")}“.`,
    stale: (entity) => `Dieser Datensatz (${entity}) wurde geändert, seit Sie ihn geöffnet haben.`,
    notFound: (entity) => `Diesen Datensatz (${entity}) gibt es nicht, oder Sie dürfen ihn nicht sehen.`,
    wrongState: (action, entity, state) =>
      `„${action}“ ist nicht möglich, solange der Datensatz (${entity}) den Status „${state}“ hat.`,
    wrongHiddenState: (action, entity) =>
      `„${action}“ ist im aktuellen Status des Datensatzes (${entity}) nicht möglich.`,
    notNow: (action, entity) => `„${action}“ ist für diesen Datensatz (${entity}) derzeit nicht möglich.`,
    tooManyItems: (field, limit) => `„${field}“ kann höchstens ${limit} Einträge enthalten (MAX_PARTS).`,
    rangeTooLong: (limit) =>
      `Das würde mehr als ${limit} Zahlen oder Tage durchlaufen. Verkürzen Sie den Bereich.`,
    tooMuchWork: (steps, rule) =>
      `Das würde mehr als ${steps} Arbeitsschritte brauchen (MAX_WORK), daher wurde nichts gespeichert.${rule ? ` Die aufwendigste Regel: ${rule}.` : ""}`,
    tooMuchTime: (seconds, rule) =>
      `Das wurde nach ${seconds} s in der Datenbank abgebrochen (MAX_WORK), daher wurde nichts gespeichert.${rule ? ` Die letzte Regel: ${rule}.` : ""}`,
    tooManyParts: (entity, limit) =>
      `Ein Datensatz vom Typ „${entity}“ kann insgesamt höchstens ${limit} Einträge enthalten (MAX_PARTS).`,
    currencyInUse:
      "Eine Währung kann nicht geändert werden, solange andere Datensätze Beträge in ihr enthalten.",
    inUse: (entity, plural) =>
      `Dieser Datensatz (${entity}) kann nicht gelöscht werden: Datensätze in „${plural}“ verweisen darauf.`,
    inHiddenUse: (entity) =>
      `Dieser Datensatz (${entity}) kann nicht gelöscht werden: Andere Datensätze verweisen darauf.`,
    noDeleted: "Diesen gelöschten Datensatz gibt es nicht, oder Sie dürfen ihn nicht sehen.",
    inHistory:
      "Dieses Konto kann nicht gelöscht werden, weil es im Verlauf genannt wird. Deaktivieren Sie es stattdessen.",
  },
  forbidden: {
    read: (plural) => `Sie dürfen „${plural}“ nicht einsehen.`,
    create: (plural) => `Sie dürfen in „${plural}“ nichts anlegen.`,
    change: (entity) => `Sie dürfen diesen Datensatz (${entity}) derzeit nicht ändern.`,
    delete: (entity) => `Sie dürfen diesen Datensatz (${entity}) derzeit nicht löschen.`,
    act: (action) => `Sie dürfen die Aktion „${action}“ nicht ausführen.`,
    open: (screen) => `Sie dürfen „${screen}“ nicht öffnen.`,
    write: (field) => `Sie dürfen „${field}“ hier nicht ändern.`,
    createWith: (entity) => `Sie dürfen „${entity}“ mit diesen Werten nicht anlegen.`,
    saveWith: (entity) => `Sie dürfen „${entity}“ mit diesen Werten nicht speichern.`,
    reshape: (field) => `Sie dürfen in „${field}“ nichts hinzufügen oder entfernen.`,
    erase: "Nur Admins können Daten endgültig löschen.",
    attach: "Es gibt kein Feld, an das Sie eine Datei anhängen dürfen.",
  },
  file: {
    missing: "Diese Datei gibt es in diesem Datensatz nicht, oder Sie dürfen sie nicht sehen.",
    tooLarge: (limit) => `Die Datei ist größer als ${limit} (MAX_UPLOAD_MB).`,
    tooManyWaiting:
      "Es warten zu viele Dateien von nicht angemeldeten Personen. Melden Sie sich an oder versuchen Sie es später erneut.",
  },
  teamwork: {
    noText: "Ein Kommentar braucht einen Text.",
    tooLong: (limit) => `Ein Kommentar darf höchstens ${limit} Zeichen lang sein und kein NUL enthalten.`,
    notAuthor: "Einen Kommentar kann nur entfernen, wer ihn geschrieben hat.",
    noComment: "Diesen Kommentar gibt es nicht.",
    hiddenMention: "Sie können nur Personen erwähnen, die Sie sehen dürfen.",
    tooManyViews: (limit) => `Sie können ${limit} Ansichten speichern. Entfernen Sie zuerst eine.`,
    viewRole: "Sie können eine Ansicht nur mit einer Rolle teilen, die Sie selbst haben.",
    noView: "Diese Ansicht gibt es nicht.",
    viewName: (limit) => `Eine Ansicht braucht einen Namen mit höchstens ${limit} Zeichen.`,
  },
  trouble: {
    busy: "Die Datenbank ist ausgelastet, und es wurde nichts gespeichert. Versuchen Sie es gleich noch einmal.",
    sorting: "Diese lange Liste wird für diese Sortierung vorbereitet. Versuchen Sie es gleich noch einmal.",
    noFileStore:
      "Der Dateispeicher ist nicht erreichbar, und es wurde nichts geändert. Versuchen Sie es gleich noch einmal.",
    internal: (logId) => `Auf dem Server ist ein Fehler aufgetreten. Protokoll-ID: ${logId}`,
  },
};
