import type { listTools as english } from "../../en/app/list-tools.ts";

export const listTools: typeof english = {
  columns: {
    moveDown: (column) => `Bajar ${column}`,
    width: (column) => `Ancho de ${column}`,
  },
  groups: {
    by: "Agrupar por",
    none: "Sin grupos",
    periods: { day: "día", week: "semana", month: "mes", year: "año" },
    weekOf: (day) => `Semana del ${day}`,
    more: (shown, all) => `Mostrar más (se muestran ${shown} de ${all})`,
  },
  views: {
    none: "Guarde los filtros, el orden, los grupos y las columnas de esta lista para volver a ellos.",
    shareWith: "Compartir con",
    nobody: "Nadie",
    everyone: "Todos",
    shared: (role) => `Compartida: ${role}`,
    unshare: (name) => `Dejar de compartir la vista ${name}`,
    sharedWhy:
      "Cada persona ve solo lo que puede leer. Si el filtro cita un texto o un registro, la vista llega solo a quienes pueden leerlo.",
  },
  grid: {
    keys: "Escriba o pulse Intro para editar una celda. Arrastre o use Mayús para marcar un rango y copiarlo, pegarlo o vaciarlo. Ctrl+Intro abre el registro.",
    touch: "Toque dos veces una celda para editarla.",
    open: (title) => `Abrir ${title}`,
    copied: (count, text) => (count === 1 ? "Se copió 1 fila" : `Se copiaron ${text} filas`),
    clear: "Vaciar celdas",
    noClipboard: "El navegador no deja que esta página lea el portapapeles. Pulse Ctrl+V o ⌘V en una celda.",
  },
  cell: {
    name: (field, title) => `${field} de ${title}`,
    locked: "No puede cambiar este campo de este registro.",
  },
  paste: {
    title: "Pegar",
    hint: "Puede pegar en una línea filas de una hoja de cálculo.",
    pasted: (count, text) => (count === 1 ? "Se pegó 1 fila." : `Se pegaron ${text} filas.`),
    searching: "Todavía se está buscando.",
    locked: "Esto no se puede cambiar aquí.",
    oneLine: "Este campo admite una sola línea de texto.",
    notYesOrNo: (text) => `«${text}» no es ni sí ni no.`,
    noChoice: (text) => `«${text}» no es una de las opciones.`,
    noRecord: (text) => `Aquí no se puede elegir nada con el nombre «${text}».`,
    ambiguous: (text) => `Varios registros se llaman «${text}». Elija uno en el campo.`,
    leftOut: (columns) => `Se omite, porque no se puede cambiar aquí: ${columns}.`,
    tooWide: "Se omiten las celdas que pasan de la última columna.",
    tooLong: (text) => `Filas omitidas por pasar de la última de aquí: ${text}.`,
    tooMany: (text) => `Se pueden pegar hasta ${text} filas a la vez.`,
  },
  set: {
    title: "Cambiar un campo",
    heading: (field) => `Cambiar ${field}`,
    scope: "En qué registros",
    all: (text) => `Los ${text} de esta lista`,
    tooMany: (text) =>
      `Se pueden cambiar hasta ${text} registros a la vez. Acote la lista o importe un archivo.`,
    preview: "Vista previa",
  },
  changes: {
    checking: (done, all) => `Comprobados: ${done} de ${all}`,
    planned: (due, all, refused) => `Por cambiar: ${due} de ${all}. Rechazados: ${refused}.`,
    save: (count, text) => (count === 1 ? "Cambiar 1 registro" : `Cambiar ${text} registros`),
    same: "Sin cambios",
    stale: "Alguien lo ha cambiado desde entonces, así que se dejó como está.",
  },
  undo: {
    label: "Deshacer",
    saved: (fields, records) => `Se cambió ${fields} de ${records}`,
    done: "Se deshizo.",
  },
};
