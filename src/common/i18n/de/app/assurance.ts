import type { assurance as english } from "../../en/app/assurance.ts";

export const assurance: typeof english = {
  assurance: {
    title: "Prüfbericht",
    heading: (app) => `Prüfbericht: ${app}`,
    print: "Bericht drucken",
    checking: "Die Spezifikation wird geprüft",
    checkingWhy: "Das geschieht einmal nach jedem Start und kann eine halbe Minute dauern.",
    checkedAt: "Geprüft",
    hash: "SHA-256 der Spezifikation",
    line: (line) => `Zeile ${line}`,
    promises: {
      title: "Zusagen",
      none: "Diese Spezifikation macht keine Zusagen. Ergänzen Sie Abschnitt 6 um eine Tabelle mit Zusagen, um sie beweisen zu lassen.",
      tally: (proved, all) => `Bewiesen: ${proved} von ${all}.`,
      results: { proved: "Bewiesen", broken: "Verletzt", undecided: "Unentschieden" },
      entity: "Entität",
      never: "Niemals",
      when: "Wenn",
      story: "Diese Schritte verletzen sie, auch beim Nachspielen auf einer leeren Datenbank:",
    },
    findings: {
      title: "Befunde",
      none: "Die Prüfungen haben sonst nichts ergeben.",
      severities: { error: "Fehler", warning: "Warnung", note: "Hinweis" },
    },
    roles: {
      title: "Rollen",
      role: "Rolle",
      who: "Wer",
      anyone: "Jemand, der nicht angemeldet ist",
      member: "Jemand, der angemeldet ist und keine Rolle hat",
      admin: "Betreut Benutzer und Betrieb",
    },
    rights: {
      title: "Wer was darf",
      help: [
        "Jede Zeile gilt für jemanden mit allein dieser Rolle. Mehrere Rollen ergänzen sich. Was nicht aufgeführt ist, ist nie erlaubt.",
        "Hat eine Aktion nummerierte Zeilen mit ihrem jeweiligen Zielstatus, gilt die erste, deren Bedingung erfüllt ist.",
        "Eine Aktion kann auch die Felder ändern, die sie abfragt, und alles, was ihre Effekte setzen. Das ist nicht aufgeführt.",
        "Die Bedingungen sind die Regeln der Spezifikation, ohne das, was der Status bereits festlegt. Darin ist „me“ die handelnde Person.",
        "Eine Änderung muss die Bedingung ihrer Berechtigung vorher und nachher erfüllen, und Prüfregeln können jeden Schreibvorgang dennoch ablehnen.",
      ],
      role: "Rolle",
      where: "Wo",
      may: "Darf",
      always: "Immer",
      nobody: "Damit kann niemand etwas tun.",
      partOf: (parent) =>
        `Diese werden über den übergeordneten Datensatz (${parent}) und mit dessen Berechtigungen geschrieben.`,
      abilities: {
        read: "Lesen",
        create: "Anlegen",
        update: "Ändern",
        delete: "Löschen",
        actions: "Aktionen",
      },
      allFields: "alle Felder",
      allExcept: (fields) => `alle Felder außer ${fields}`,
      noFields: "keines der eigenen Felder",
      addAndRemove: (parts) => `${parts} (hinzufügen und entfernen)`,
      unattended: { timer: "Ein Timer", auto: "Automatisch", effect: "Ein Effekt" },
      after: "Nach",
    },
    workflows: {
      title: "Abläufe",
    },
    scope: {
      title: "Was ein Beweis abdeckt",
      results: {
        proved:
          "Gilt für jeden Verlauf ab einer leeren Datenbank, für beliebige Benutzer und Rollen, gleich wer schreibt: Bearbeitungen, Aktionen, Effekte, Timer, Aufrufe und Admin.",
        broken: "Es gibt Schritte, die die Zusage verletzen, und sie wurden im echten System nachgespielt.",
        undecided: "Es wurden weder ein Beweis noch solche Schritte gefunden. Ob die Zusage gilt, ist offen.",
      },
      leftOut: "Was er nicht abdeckt",
      omissions: [
        "Fremder Code. Ein Programm, das Ninefold einbettet, und alles, was direkt auf die Datenbank zugreift, ist nicht an die Spezifikation gebunden.",
        "Was sich erschließen lässt. Eine Zusage über das Lesen sagt, was jemandem angezeigt wird, nicht, was sich aus einer Ablehnung, einer E-Mail oder anderen sichtbaren Daten folgern lässt.",
        "Daten, die übernommen oder unter einer früheren Spezifikation gespeichert wurden. Ein Beweis geht von einer leeren Datenbank aus und betrachtet die heutigen Datensätze nicht.",
        "Jede andere Spezifikation. Dieser Bericht gilt nur für den Text mit dem oben genannten Hash.",
      ],
    },
  },
};
