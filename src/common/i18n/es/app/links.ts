import type { links as english } from "../../en/app/links.ts";

export const links: typeof english = {
  deadTitle: "Este enlace no funciona",
  deadWhy: "Ha caducado, se ha revocado o no se copió completo. Pida uno nuevo a quien se lo envió.",
  goneTitle: "Aquí no queda nada por hacer",
  goneWhy: "Este enlace no muestra nada por ahora. El asunto ha seguido su curso o se ha eliminado.",
  footer: (address, until) =>
    `Esta página es solo para ${address} y funciona hasta el ${until}. Quien tenga su enlace puede actuar en su nombre.`,
  revoke: "Revocar enlaces privados",
  revokeWhy:
    "Todos los enlaces enviados para este registro dejan de funcionar. Los correos posteriores llevan otros nuevos.",
  revoked: "Se han revocado los enlaces.",
  subscribe: "Suscribirse",
  subscribeTitle: "Ver esto en su propio calendario",
  subscribeWhy:
    "Su programa de calendario puede seguir esta pantalla mediante una dirección secreta. Quien tenga la dirección ve lo que usted ve aquí.",
  make: "Crear una dirección",
  address: "Dirección del calendario",
  addressHelp:
    "Péguela donde su programa de calendario se suscribe a una dirección. Solo se muestra esta vez.",
  made: (when) => `Dirección creada: ${when}`,
  revokeFeed: "Revocar",
};
