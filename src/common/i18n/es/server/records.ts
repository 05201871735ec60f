import type { records as english } from "../../en/server/records.ts";

export const records: typeof english = {
  field: {
    sentence: (label, problem) => `El campo «${label}» ${problem}.`,
    sentenceOf: (label, entity, problem) => `El campo «${label}» de «${entity}» ${problem}.`,
    required: "es obligatorio",
    text: "debe ser un texto",
    unicode: "debe ser texto Unicode válido, sin caracteres NUL",
    email: "debe ser una dirección de correo como nombre@example.com",
    url: "debe ser una dirección web que empiece por https:// o http://",
    phone: "debe ser un número de teléfono como +34 910 000 000",
    boolean: "debe ser true o false",
    number: (example) => `debe ser un número como ${example}`,
    whole: "debe ser un número entero",
    places: (count) => `admite como máximo ${count} ${count === 1 ? "decimal" : "decimales"}`,
    digits: (count) => `admite como máximo ${count} dígitos`,
    percentSign: "debe ser un porcentaje con su signo, como 12,5 %",
    duration: "debe ser una duración sin meses ni años, escrita como PT37H30M",
    hours: "debe indicar horas y minutos, como 37:30",
    currency: "debe ser un código de moneda ISO 4217, como EUR",
    currencyPlaces: "tiene más decimales que su moneda",
    otherCurrency: (actual, stated) => `estaría en ${actual}, pero la fila indica ${stated}`,
    bareAmount: "debe ser un número sin símbolo ni código de moneda",
    date: "debe ser una fecha válida, escrita como 2026-03-01",
    instant: "debe ser una fecha y hora válidas con su zona horaria, como 2026-03-01T09:30:00Z",
    oneOf: (choices) => `debe tener uno de estos valores: ${choices}`,
    anyOf: (choices) => `debe ser una lista de estos valores: ${choices}`,
    choosable: "tiene un valor que no se puede elegir aquí",
    visible: (entity) => `debe referirse a un registro de tipo «${entity}» que usted pueda ver`,
    existing: (entity) => `debe referirse a un registro existente de tipo «${entity}»`,
    uploaded: "debe ser un archivo que usted haya subido y aún no haya adjuntado",
  },
  record: {
    duplicate: (entity, fields) =>
      `Otro registro de tipo «${entity}» tiene el mismo valor en «${fields.join("» y «")}».`,
    stale: (entity) => `Este registro (${entity}) ha cambiado desde que usted lo abrió.`,
    notFound: (entity) => `Este registro (${entity}) no existe, o usted no puede verlo.`,
    wrongState: (action, entity, state) =>
      `La acción «${action}» no es posible mientras el registro (${entity}) esté en el estado «${state}».`,
    wrongHiddenState: (action, entity) =>
      `La acción «${action}» no es posible en el estado actual del registro (${entity}).`,
    notNow: (action, entity) => `La acción «${action}» no es posible ahora para este registro (${entity}).`,
    tooManyItems: (field, limit) => `El campo «${field}» admite como máximo ${limit} elementos (MAX_PARTS).`,
    rangeTooLong: (limit) => `Esto recorrería más de ${limit} números o días. Acorte el intervalo.`,
    tooMuchWork: (steps, rule) =>
      `Esto llevaría más de ${steps} pasos de trabajo (MAX_WORK), así que no se guardó nada.${rule ? ` La regla más costosa: ${rule}.` : ""}`,
    tooMuchTime: (seconds, rule) =>
      `Esto se detuvo tras ${seconds} s en la base de datos (MAX_WORK), así que no se guardó nada.${rule ? ` La última regla: ${rule}.` : ""}`,
    tooManyParts: (entity, limit) =>
      `Un registro de tipo «${entity}» admite como máximo ${limit} elementos en total (MAX_PARTS).`,
    currencyInUse: "No se puede cambiar una moneda mientras otros registros tengan importes en ella.",
    inUse: (entity, plural) =>
      `Este registro (${entity}) no se puede eliminar: hay registros de «${plural}» que se refieren a él.`,
    inHiddenUse: (entity) =>
      `Este registro (${entity}) no se puede eliminar: hay otros registros que se refieren a él.`,
    noDeleted: "Ese registro eliminado no existe, o usted no puede verlo.",
    inHistory:
      "Esta cuenta no se puede eliminar porque figura en el historial. Puede desactivarla en su lugar.",
  },
  forbidden: {
    read: (plural) => `No tiene permiso para ver «${plural}».`,
    create: (plural) => `No tiene permiso para crear registros en «${plural}».`,
    change: (entity) => `Ahora no tiene permiso para modificar este registro (${entity}).`,
    delete: (entity) => `Ahora no tiene permiso para eliminar este registro (${entity}).`,
    act: (action) => `No tiene permiso para realizar la acción «${action}».`,
    open: (screen) => `No tiene permiso para abrir «${screen}».`,
    write: (field) => `No tiene permiso para modificar «${field}» aquí.`,
    createWith: (entity) => `No tiene permiso para crear «${entity}» con estos valores.`,
    saveWith: (entity) => `No tiene permiso para guardar «${entity}» con estos valores.`,
    reshape: (field) => `No tiene permiso para añadir ni quitar elementos en «${field}».`,
    erase: "Solo un administrador puede borrar datos definitivamente.",
    attach: "No hay ningún campo al que usted pueda adjuntar un archivo.",
  },
  file: {
    missing: "Ese archivo no existe en este registro, o usted no puede verlo.",
    tooLarge: (limit) => `El archivo supera el límite de ${limit} (MAX_UPLOAD_MB).`,
    tooManyWaiting:
      "Hay demasiados archivos pendientes de personas sin sesión. Inicie sesión o inténtelo más tarde.",
  },
  teamwork: {
    noText: "El comentario necesita un texto.",
    tooLong: (limit) => `Un comentario admite como máximo ${limit} caracteres, sin NUL.`,
    notAuthor: "Solo quien escribió un comentario puede quitarlo.",
    noComment: "Ese comentario no existe.",
    hiddenMention: "Solo puede mencionar a personas que usted pueda ver.",
    tooManyViews: (limit) => `Puede guardar ${limit} vistas. Quite una primero.`,
    viewRole: "Solo puede compartir una vista con un rol que usted tenga.",
    noView: "Esa vista no existe.",
    viewName: (limit) => `La vista necesita un nombre de hasta ${limit} caracteres.`,
  },
  trouble: {
    busy: "La base de datos está ocupada y no se guardó nada. Inténtelo de nuevo en un momento.",
    sorting: "Esta lista larga se está preparando para este orden. Inténtelo de nuevo en un momento.",
    noFileStore:
      "El almacén de archivos no está disponible y no se cambió nada. Inténtelo de nuevo en un momento.",
    internal: (logId) => `Se produjo un error en el servidor. Id. de la incidencia: ${logId}`,
  },
};
