import type { links as english } from "../../en/app/links.ts";

export const links: typeof english = {
  deadTitle: "Dieser Link funktioniert nicht",
  deadWhy:
    "Er ist abgelaufen, wurde widerrufen oder wurde nicht vollständig kopiert. Bitten Sie die Person, die ihn gesendet hat, um einen neuen.",
  goneTitle: "Hier ist nichts mehr zu tun",
  goneWhy: "Dieser Link zeigt zurzeit nichts an. Der Vorgang ist weitergegangen oder wurde gelöscht.",
  footer: (address, until) =>
    `Diese Seite ist nur für ${address} bestimmt und gilt bis ${until}. Wer den Link hat, kann in Ihrem Namen handeln.`,
  revoke: "Private Links widerrufen",
  revokeWhy:
    "Alle Links, die zu diesem Datensatz versendet wurden, funktionieren dann nicht mehr. Spätere E-Mails erhalten neue.",
  revoked: "Die Links wurden widerrufen.",
  subscribe: "Abonnieren",
  subscribeTitle: "Im eigenen Kalender anzeigen",
  subscribeWhy:
    "Ihr Kalenderprogramm kann dieser Ansicht über eine geheime Adresse folgen. Wer die Adresse hat, sieht, was Sie hier sehen.",
  make: "Adresse erstellen",
  address: "Kalenderadresse",
  addressHelp:
    "Fügen Sie sie dort ein, wo Ihr Kalenderprogramm eine Adresse abonniert. Sie wird nur dieses eine Mal angezeigt.",
  made: (when) => `Adresse erstellt: ${when}`,
  revokeFeed: "Widerrufen",
};
