import type { importing as english } from "../../en/server/importing.ts";

export const importing: typeof english = {
  importing: {
    repeated: "Esta importación ya se había guardado, así que no se añadió nada de nuevo.",
    tooLarge: (limit) => `El archivo ocupa más de ${limit} (MAX_IMPORT_MB).`,
    tooLong: (limit) =>
      `El archivo tiene más de ${limit} filas (MAX_IMPORT_ROWS). Divídalo, o pida que se importe con el comando «ninefold import», que admite cualquier tamaño.`,
    tooSlow: (seconds, rows) =>
      `Estas filas impedirían guardar a los demás durante más de ${seconds} segundos, así que no se ha guardado nada. Divida el archivo en partes de ${rows} filas como máximo, o pida que se importe con el comando «ninefold import».`,
    busy: "Hay otra importación en curso. Inténtelo de nuevo cuando termine.",
    unknownColumn: (entity, header) => `«${entity}» no tiene el campo ${header}.`,
    otherUnit: (header, field) => `${header} está en otra unidad que el campo ${field}.`,
    meant: (label) => `¿Quería decir «${label}»?`,
    twoColumns: (header, field) => `La columna ${header} ya se lee en «${field}».`,
    noColumn: (header) => `El archivo no tiene la columna ${header}.`,
    noMatch: (field) => `Para buscar por ${field}, una columna debe dar ese campo, con un valor por fila.`,
    passedOver: (headers) => `Estas columnas no se pueden importar y se omiten: ${headers}.`,
    headerAgain: "Esta fila repite el encabezado. Elimínela.",
    strayCell: (text) => `${text} no está bajo ningún encabezado.`,
    useQuotes: "Una celda con el separador debe ir entre comillas.",
    badCell: (sentence, text) => `${sentence} La celda contiene ${text}.`,
    sameRecord: (row) => `La fila ${row} trata del mismo registro.`,
    none: (text, entity) => `${text} no nombra ningún registro de tipo «${entity}» que usted pueda ver.`,
    several: (text, plural) =>
      `${text} coincide con varios registros de «${plural}». Use un id o un valor único.`,
    tooLongForXlsx: (limit) => `Una hoja admite ${limit} filas. Acote la lista o expórtela como CSV.`,
    notAnId: "debe ser un id de esta aplicación; el de otro sistema va en un campo propio",
    partsApart: "se importa desde un archivo propio, en el que una columna nombra este registro",
  },
};
