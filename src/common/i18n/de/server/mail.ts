import type { mail as english } from "../../en/server/mail.ts";

export const mail: typeof english = {
  mail: {
    ifNotYou:
      "Wenn Sie das nicht angefordert haben, können Sie diese E-Mail ignorieren: Es wurde nichts geändert.",
    invitationSubject: (app) => `Ihre Einladung zu ${app}`,
    invitation: (app) => `In ${app} wurde ein Konto für Sie angelegt. Wählen Sie hier Ihr Passwort:`,
    forThreeDays: "Der Link gilt drei Tage und funktioniert einmal.",
    resetSubject: (app) => `Passwort für ${app} zurücksetzen`,
    reset: (app) => `Jemand möchte Ihr Passwort für ${app} zurücksetzen. Wählen Sie hier ein neues:`,
    noPassword: (app) =>
      `Jemand möchte Ihr Passwort für ${app} zurücksetzen, doch Ihr Konto hat keines. Melden Sie sich hier per Single Sign-on an:`,
    forAnHour: "Der Link gilt eine Stunde und funktioniert einmal.",
    confirmSubject: (app) => `Bestätigen Sie Ihre Adresse für ${app}`,
    confirm: (app) => `Wählen Sie hier Ihr Passwort, um die Registrierung für ${app} abzuschließen:`,
    forADay: "Der Link gilt einen Tag und funktioniert einmal.",
    knownSubject: (app) => `Sie haben bereits ein Konto in ${app}`,
    known: (app) =>
      `Jemand wollte sich mit dieser Adresse für ${app} registrieren, doch sie hat bereits ein Konto. Hier können Sie sich anmelden oder Ihr Passwort zurücksetzen:`,
    commentWithheld:
      "Diese E-Mail zitiert einen Kommentar, den Sie nicht lesen dürfen oder der entfernt wurde.",
    linkWithheld: "[Diesen Link sieht nur die Person, die ihn angefordert hat, in ihrem Browser.]",
    resetNotSent:
      "Jemand möchte das Passwort dieses Kontos zurücksetzen. Die App versendet keine E-Mails, daher wurde kein Link erstellt. Wenn die Anfrage wirklich von dieser Person stammt, erstellen Sie auf ihrer Seite einen Passwort-Link.",
    signUpNotSent: (role) =>
      `Jemand möchte sich mit dieser Adresse registrieren. Die App versendet keine E-Mails, daher wurde kein Link erstellt. Um der Person Zugang zu geben, legen Sie ein Konto für sie an (${role}) und geben Sie ihr einen Passwort-Link von dessen Seite.`,
    mentionSubject: (who, title) => `${who} hat Sie in „${title}“ erwähnt`,
  },
  notices: {
    withheld: (promise, jobs) =>
      `Die Zusage „${promise}“ gilt für Sie. Diese Seite lässt daher aus, was ihr Geheimnis verraten könnte: ${jobs}.`,
    withheldMailFailed:
      "Mindestens eine eingegangene E-Mail, die diese Seite auslässt, konnte nicht verarbeitet werden.",
    findingWithheld:
      "Das Protokoll des Servers nennt jeden ihrer Fehlschläge mit der ID, mit der die API den Versuch wiederholt. Wer den ganzen Datensatz lesen darf, sieht sie auch auf dessen Seite, wo ein Admin sie wiederholen kann.",
    invitation: "Einladung",
    reset: "Passwort zurücksetzen",
    signUp: "Registrierung",
    mention: "Erwähnung",
    inbox: "Posteingang",
  },
  inboxMail: {
    newsSubject: (app) => `Neues in Ihrem Posteingang in ${app}`,
    digestSubject: (app) => `Ihr Tag in ${app}`,
    someone: "Jemand",
    system: "Das System",
    acted: (who, action) => `${who} hat „${action}“ gewählt`,
    actedAlone: (action) => `„${action}“ wurde automatisch ausgeführt`,
    edited: (who, fields) => `${who} hat geändert: ${fields}`,
    commented: (who) => `${who} hat kommentiert`,
    wrote: (who, label) => `${label} von ${who}`,
    waiting: (plural, count) => `${plural}, die auf Sie warten: ${count}`,
    more: "In Ihrem Posteingang steht mehr.",
    why: "Sie haben diese E-Mail bestellt. Das können Sie in Ihrem Posteingang ändern:",
    notKept:
      "Die App versendet keine E-Mails, und der Postausgang bewahrt den Inhalt dieser E-Mail nicht auf.",
  },
};
