import type { shell as english } from "../../en/app/shell.ts";

export const shell: typeof english = {
  shell: {
    skip: "Saltar al contenido",
    menu: "Menú principal",
    openMenu: "Abrir el menú",
    home: "Inicio",
    records: "Registros",
    more: "Más registros",
    admin: "Administración",
    waiting: (text) => `Pendientes para usted: ${text}`,
    accountMenu: (name) => `Menú de la cuenta de ${name}`,
    switchAccount: "Cambiar de cuenta de demostración",
    dark: "Tema oscuro",
    light: "Tema claro",
    signOut: "Cerrar sesión",
  },
  palette: {
    title: "Buscar e ir",
    open: "Buscar",
    keys: (apple) => (apple ? "⌘K" : "Ctrl K"),
    prompt: "Buscar registros o ir a…",
    goTo: "Ir a",
    create: "Crear",
    searching: "Buscando…",
    results: (count, text) => (count === 1 ? "1 resultado" : `${text} resultados`),
    nothing: "Nada coincide con estas palabras.",
    hint: "↑ ↓ para elegir, Intro para abrir, Esc para cerrar",
  },
  home: {
    waiting: "Sus pendientes",
    allClear: "No tiene nada pendiente.",
    seeAll: (text) => `Ver todo (${text})`,
    mentions: "Menciones",
    mentioned: (who, title) => `${who} le mencionó en ${title}`,
    markSeen: (title) => `Marcar como vistas las menciones en ${title}`,
    screens: "Sus pantallas",
    views: {
      list: "Lista",
      board: "Tablero",
      calendar: "Calendario",
      form: "Formulario",
      dashboard: "Panel",
    },
    nothing: "Aún no se ha compartido nada con usted",
    nothingWhy: "Lo que ve aquí depende de sus roles, que asigna un Admin.",
    gaps: (count) =>
      count === 1 ? "Falta 1 sección de la especificación" : `Faltan ${count} secciones de la especificación`,
    gapsWhy:
      "La aplicación funciona sin ellas. Complete una y reinicie la aplicación para ver lo que aporta.",
  },
};
