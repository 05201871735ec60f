import type { mail as english } from "../../en/server/mail.ts";

export const mail: typeof english = {
  mail: {
    ifNotYou: "Si usted no lo solicitó, puede ignorar este correo: no ha cambiado nada.",
    invitationSubject: (app) => `Su invitación a ${app}`,
    invitation: (app) => `Se ha creado una cuenta para usted en ${app}. Elija su contraseña aquí:`,
    forThreeDays: "El enlace sirve una sola vez, durante tres días.",
    resetSubject: (app) => `Restablezca su contraseña de ${app}`,
    reset: (app) => `Alguien solicitó restablecer su contraseña de ${app}. Elija una nueva aquí:`,
    noPassword: (app) =>
      `Alguien solicitó restablecer su contraseña de ${app}, pero su cuenta no tiene ninguna. Entre con el inicio de sesión único aquí:`,
    forAnHour: "El enlace sirve una sola vez, durante una hora.",
    confirmSubject: (app) => `Confirme su dirección para ${app}`,
    confirm: (app) => `Para completar su registro en ${app}, elija su contraseña aquí:`,
    forADay: "El enlace sirve una sola vez, durante un día.",
    knownSubject: (app) => `Ya tiene una cuenta en ${app}`,
    known: (app) =>
      `Alguien intentó registrarse en ${app} con esta dirección, que ya tiene una cuenta. Inicie sesión o restablezca su contraseña aquí:`,
    commentWithheld: "Este correo cita un comentario que usted no puede leer o que se ha quitado.",
    linkWithheld: "[Este enlace solo lo ve la persona que lo solicitó, en su navegador.]",
    resetNotSent:
      "Alguien solicitó restablecer la contraseña de esta cuenta. La aplicación no envía correo, así que no se creó ningún enlace. Si de verdad lo pidió esa persona, cree un enlace de contraseña en su página.",
    signUpNotSent: (role) =>
      `Alguien solicitó registrarse con esta dirección. La aplicación no envía correo, así que no se creó ningún enlace. Para darle acceso, créele una cuenta (${role}) y entréguele un enlace de contraseña desde la página de esa cuenta.`,
    mentionSubject: (who, title) => `${who} le mencionó en «${title}»`,
  },
  notices: {
    withheld: (promise, jobs) =>
      `La promesa «${promise}» se le aplica a usted, así que esta página omite lo que podría revelar su secreto: ${jobs}.`,
    withheldMailFailed: "No se pudo procesar al menos uno de los correos recibidos que esta página omite.",
    findingWithheld:
      "El registro del servidor recoge cada fallo de lo omitido con su id, que la API acepta para reintentarlo. Quien puede leer un registro completo también lo ve en su página, donde un Admin puede reintentarlo.",
    invitation: "Invitación",
    reset: "Restablecimiento de contraseña",
    signUp: "Registro",
    mention: "Mención",
    inbox: "Bandeja de entrada",
  },
  inboxMail: {
    newsSubject: (app) => `Novedades en su bandeja de entrada de ${app}`,
    digestSubject: (app) => `Su día en ${app}`,
    someone: "Alguien",
    system: "El sistema",
    acted: (who, action) => `${who} eligió «${action}»`,
    actedAlone: (action) => `«${action}» se ejecutó automáticamente`,
    edited: (who, fields) => `${who} cambió ${fields}`,
    commented: (who) => `${who} comentó`,
    wrote: (who, label) => `${label} de ${who}`,
    waiting: (plural, count) => `${plural} que le esperan: ${count}`,
    more: "Hay más en su bandeja de entrada.",
    why: "Usted pidió este correo. Puede cambiarlo en su bandeja de entrada:",
    notKept: "La aplicación no envía correo, y la bandeja de salida no guarda el contenido de este.",
  },
};
