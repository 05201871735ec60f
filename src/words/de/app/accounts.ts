import type { accounts as english } from "../../en/app/accounts.ts";

export const accounts: typeof english = {
  signIn: {
    title: "Anmelden",
    to: (app) => `Bei ${app} anmelden`,
    email: "E-Mail",
    password: "Passwort",
    ended: "Ihre Sitzung ist beendet. Melden Sie sich erneut an, um dort weiterzumachen, wo Sie waren.",
    demo: "Dies ist eine Demo. Wählen Sie ein Konto.",
    withPassword: "Mit Passwort anmelden",
    open: "Kein Konto nötig",
    noRoles: "Keine Rollen",
    needsAdmin:
      "Es gibt noch keinen Admin. Öffnen Sie den Einmal-Link, den der Server beim Start ausgegeben hat.",
  },
  account: {
    title: "Konto",
    name: "Name",
    profile: "Profil ansehen",
    setupTitle: "Ersten Admin anlegen",
    setupWhy: "Dieses Konto legt die weiteren Benutzer an und vergibt ihre Rollen.",
    setupSubmit: "Konto anlegen",
    choosePassword: "Passwort wählen",
    setPassword: "Passwort festlegen",
    linkIncomplete: "Dieser Link ist unvollständig. Kopieren Sie ihn ganz, auch den Teil nach dem #.",
    currentPassword: "Aktuelles Passwort",
    newPassword: "Neues Passwort",
    passwordRule: (length) => `Mindestens ${length} Zeichen.`,
    changePassword: "Passwort ändern",
    passwordChanged: "Passwort geändert",
    tokens: "API-Token",
    tokensWhy: "Ein Programm, das ein Token sendet, handelt in Ihrem Namen und mit Ihren Rollen.",
    tokenName: "Name des Tokens",
    createToken: "Token erstellen",
    newToken: "Ihr neues Token",
    newTokenWhy: "Kopieren Sie es jetzt: Es wird nicht noch einmal angezeigt.",
    revoke: "Widerrufen",
    revokeNamed: (name) => `${name} widerrufen`,
    passwordLink: "Passwort-Link",
    passwordLinkWhy: (until) =>
      `Senden Sie ihn dieser Person, die damit ein Passwort wählt. Er funktioniert einmal, bis ${until}.`,
  },
  mail: {
    forgot: "Passwort vergessen?",
    resetTitle: "Passwort zurücksetzen",
    resetWhy:
      "Geben Sie die Adresse Ihres Kontos an. Sie erhalten einen Link, um ein neues Passwort zu wählen.",
    sendLink: "Link senden",
    resetSent: (email) => `Wenn es zu ${email} ein Konto gibt, ist ein Link dorthin unterwegs.`,
    signUp: "Registrieren",
    signUpTo: (app) => `Für ${app} registrieren`,
    signUpWhy: "Sie erhalten einen Link, um Ihre Adresse zu bestätigen und ein Passwort zu wählen.",
    signUpSent: (email) => `Eine E-Mail an ${email} ist unterwegs. Öffnen Sie sie, um fortzufahren.`,
    verifyTitle: "Registrierung abschließen",
    verifyWhy: "Wählen Sie ein Passwort für Ihr neues Konto.",
    newLink: "Neuen Link anfordern",
    check: "Sehen Sie in Ihr Postfach",
    askAdmin: "Bitten Sie einen Admin um Ihren Link",
    noMail:
      "Diese App ist nicht für den E-Mail-Versand eingerichtet. Der Link landet im Postausgang; bitten Sie einen Admin, ihn weiterzugeben.",
    back: "Zurück zur Anmeldung",
    invite: "Einladung senden",
    inviteNamed: (email) => `Einladung senden an ${email}`,
    invited: (email) => `Eine Einladung an ${email} ist unterwegs`,
    invitedToOutbox: (email) =>
      `Nicht gesendet: Die Einladung für ${email} liegt unter „Betrieb“ im Postausgang`,
    added: (name) => `${name} hat noch kein Passwort`,
    addedWhy:
      "Senden Sie eine Einladung mit einem Link zur Passwortwahl, oder geben Sie selbst einen Passwort-Link weiter.",
    addedWhyNoMail:
      "Diese App ist nicht für den E-Mail-Versand eingerichtet, daher landet eine Einladung unter „Betrieb“ im Postausgang. Sie können auch selbst einen Passwort-Link weitergeben.",
  },
};
