import type { links as english } from "../../en/server/links.ts";

export const links: typeof english = {
  link: {
    dead: "Dieser Link funktioniert nicht. Er ist abgelaufen, wurde widerrufen oder wurde nicht vollständig kopiert.",
    beyond:
      "Mit einem privaten Link lässt sich nur der zugehörige Datensatz lesen und eine seiner Aktionen ausführen.",
    holder: (role) => `${role}, per privatem Link`,
    mayNotRevoke: "Nur wer diesen Datensatz bearbeiten darf, oder ein Admin, kann seine Links widerrufen.",
    unsent: "[Ein privater Link entsteht erst, wenn seine E-Mail an einen Mailserver geht.]",
  },
  feed: {
    dead: "Diese Kalenderadresse funktioniert nicht. Sie wurde widerrufen oder nicht vollständig kopiert.",
    tooMany: (most) => `Sie haben ${most} Kalenderadressen. Widerrufen Sie zuerst eine davon.`,
  },
};
