import type { common as english } from "../../en/app/common.ts";

export const common: typeof english = {
  common: {
    cancel: "Abbrechen",
    close: "Schließen",
    copy: "Kopieren",
    copied: "Kopiert",
    loading: "Wird geladen",
    loadMore: "Mehr laden",
    retry: "Erneut versuchen",
    yes: "Ja",
    no: "Nein",
    none: "Keine Angabe",
    untitled: "Ohne Titel",
    restricted: "Kein Zugriff",
  },
  unhappyStates:
    /(?<!\p{L})(abgelehnt|abgewiesen|zurückgewiesen|storniert|abgebrochen|abgesagt|verweigert|fehlgeschlagen|gescheitert|ungültig|verloren|abgelaufen|verfallen|überfällig|zurückgezogen|gesperrt|blockiert)/iu,
  warnings: {
    title: "Trotzdem fortfahren?",
    goOn: "Trotzdem fortfahren",
    leaveOut: "Auslassen",
    forAll: "Für die übrigen mit dieser Warnung ebenso",
    confirmed: (codes) => `Bestätigte Warnungen: ${codes}`,
    one: "Warnung",
    counted: (count, shown) => (count === 1 ? "1 Warnung" : `${shown} Warnungen`),
    importAnyway: "Trotz der Warnungen importieren",
  },
  failure: {
    unanswered:
      "Der Server ist nicht erreichbar. Vielleicht ist es dennoch angekommen. Versuchen Sie es erneut: Es wird nur einmal ausgeführt.",
    confirmed: "Der frühere Versuch blieb ohne Antwort. Es wurde einmal ausgeführt.",
    arrivedEarlier:
      "Ihr früherer Versuch war angekommen und ist gespeichert. Was Sie danach geändert haben, ist nicht gespeichert.",
    missing: "Hier ist nichts",
    missingWhy: "Diese Seite gibt es nicht, oder Sie haben keinen Zugriff darauf.",
    denied: "Sie haben keinen Zugriff",
    deniedWhy: "Ihre Rollen erlauben das nicht. Ein Admin kann sie ändern.",
    offline: "Server nicht erreichbar",
    offlineWhy: "Der Server ist nicht erreichbar. Prüfen Sie Ihre Verbindung und versuchen Sie es erneut.",
    offlineBanner: "Offline. Die Anzeige ist möglicherweise veraltet. Verbindung wird wiederhergestellt…",
    broken: "Etwas ist schiefgelaufen",
    tooMany: "Zu viele Anfragen",
    wait: (seconds) =>
      seconds === null || seconds <= 60
        ? "Warten Sie eine Minute und versuchen Sie es dann erneut."
        : `Warten Sie ${Math.ceil(seconds / 60)} Minuten und versuchen Sie es dann erneut.`,
    goHome: "Zur Startseite",
  },
};
