import type { sheets as english } from "../../en/server/sheets.ts";

export const sheets: typeof english = {
  sheet: {
    empty: "El archivo está vacío.",
    unknownFormat: "No es un archivo CSV, TSV, xlsx, ods ni JSON. Guárdelo en uno de esos formatos.",
    oldExcel:
      "Es un archivo antiguo de Excel (.xls) o tiene contraseña. Guárdelo como .xlsx, sin contraseña.",
    damagedWorkbook: (why) => `El libro está dañado (${why}). Guárdelo o descárguelo de nuevo.`,
    workbookTooLarge: (megabytes) =>
      `Una parte del libro ocupa más de ${megabytes} MB al descomprimirla. Guárdelo como CSV.`,
    tooWide: (limit) => `La tabla tiene más de ${limit} columnas.`,
    rowTooLong: (row, megabytes) =>
      `La fila ${row} ocupa más de ${megabytes} MB. Puede que unas comillas no se cierren.`,
    openQuote: (row) =>
      `La fila ${row} tiene unas comillas (") que no se cierran, o texto tras las de cierre.`,
    notRecords: (record) => `El JSON debe ser una matriz de objetos, y falla en el registro ${record}.`,
    otherEncoding: (encoding, line) =>
      `El archivo no está en ${encoding}, como muestra la línea ${line}. Guárdelo como UTF-8 o indique su codificación: en la lista de la página o con --encoding, por ejemplo windows-1252, windows-1250 o shift_jis.`,
    unknownEncoding: (name) =>
      `${name} no es una codificación conocida. Algunas son utf-8, windows-1252, windows-1250, windows-1251, shift_jis y gbk.`,
    noHeader: (row, text) =>
      `La fila ${row} parece un registro y no un encabezado, ya que contiene ${text}. Añada encima una fila que dé nombre a cada columna.`,
    twoRowHeader: (upper, lower) =>
      `El encabezado ocupa dos filas, la ${upper} y la ${lower}. Únalas en una, con un nombre propio para cada columna.`,
    maybeTotals: (row) =>
      `La fila ${row} es la suma de las anteriores y puede ser su total. Si lo es, elimínela o rotúlela Total. Si es un registro, muévala más arriba.`,
    innerTotal: (row) =>
      `La fila ${row} parece un total y tiene más filas debajo. Elimine los subtotales y las notas al pie de la tabla. Si es un registro, muévala al principio.`,
    restMissing: (row, header) =>
      `En la fila ${row}, el texto de «${header}» continúa en celdas al final de la fila, que faltan. Restáurelas o vuelva a exportar.`,
    merged: (range) => `Las celdas ${range} están combinadas. Sepárelas y rellene cada una.`,
    noSheet: (name, names) => `El libro no tiene la hoja «${name}», sino ${names}.`,
    severalSheets: (names) => `Las hojas ${names} encajan por igual. Indique cuál se debe leer.`,
    sheetChosen: (name, others) => `Se lee la hoja «${name}», y no ${others}.`,
    headerRow: (row) => `El encabezado es la fila ${row}. Lo que hay encima se omite.`,
    shortRow: (row) =>
      `Algunas filas, como la ${row}, terminan antes de la última columna. Lo que falta cuenta como vacío.`,
    totalsRow: (row) => `La fila ${row} contiene los totales y se omite.`,
  },
  column: {
    ambiguous: (text, first, second) =>
      `${text} puede ser ${first} o ${second}, y ninguna otra celda lo aclara. Indique la configuración regional del archivo, como es-ES o en-US.`,
    otherEra: (text) =>
      `El año de ${text} puede ser de la era budista. Indique la configuración regional del archivo, que en ese caso es th-TH.`,
    byLocale: (header, text, read, locale) =>
      `En «${header}», ${text} se lee como ${read}, según la configuración regional ${locale}.`,
    byFile: (header, text, read) =>
      `En «${header}», ${text} se lee como ${read}, según cómo está escrito el archivo.`,
    remarks: {
      rounded: (header, text, row) =>
        `En «${header}», ${text} de la fila ${row} se toma tal como se muestra, sin los demás decimales de la celda.`,
      linkDropped: (header, text, row) =>
        `En «${header}», ${text} de la fila ${row} tiene un enlace que no se guarda. Un campo de tipo url lo tomaría.`,
      zerosDropped: (header, text, row) =>
        `En «${header}», ${text} de la fila ${row} se guarda como número, sin los ceros iniciales.`,
      asFraction: (header, text, row) =>
        `En «${header}», ${text} de la fila ${row} se guarda como fracción, como 0,2 para 20 %.`,
    },
    cellsLikeIt: (count) => `Celdas de este tipo: ${count}.`,
    shortYears: (header, text) =>
      `En «${header}», un año de dos cifras, como en ${text}, se lee como uno entre 1950 y 2049.`,
    notNumber: "debe ser un número, sin más unidad que la moneda de la aplicación",
    notDate: "debe ser una fecha real, como 2026-03-01 o 1 de marzo de 2026",
    notBoolean: "debe ser sí o no",
    hasTime: "solo guarda un día, así que se perdería la hora",
    unlikeTheRest: "se escribe aquí de otra forma que en el resto de la columna",
    formulaFailed: "tiene aquí una fórmula que falló o nunca se calculó",
    digitsCut:
      "ha perdido aquí dígitos que cortó una hoja de cálculo; dé allí formato de texto a la columna o importe el propio libro",
    percentOrFraction:
      "es un número simple, que podría guardar 20 % como 20 o como 0,2; quite el signo o dé al campo el tipo percent",
    digitsLost:
      "es aquí un número, del que una hoja de cálculo solo conserva 15 cifras; dé formato de texto a la columna",
  },
};
