import type { links as english } from "../../en/server/links.ts";

export const links: typeof english = {
  link: {
    dead: "Este enlace no funciona. Ha caducado, se ha revocado o no se copió completo.",
    beyond:
      "Un enlace privado solo sirve para leer su propio registro y realizar las acciones de ese registro.",
    holder: (role) => `${role}, por enlace privado`,
    mayNotRevoke: "Solo quien puede editar este registro, o un Admin, puede revocar sus enlaces.",
    unsent: "[Un enlace privado solo se crea cuando su correo sale hacia un servidor de correo.]",
  },
  feed: {
    dead: "Esta dirección de calendario no funciona. Se ha revocado o no se copió completa.",
    tooMany: (most) => `Tiene ${most} direcciones de calendario. Revoque una primero.`,
  },
};
