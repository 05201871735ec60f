import type { documents as english } from "../../en/server/documents.ts";

export const documents: typeof english = {
  document: {
    page: (page, count) => `Página ${page} de ${count}`,
    notOffered: (label) => `El documento «${label}» no se ofrece para este registro en este momento.`,
    noFont: (character) =>
      `No se puede crear el PDF porque ninguna fuente tiene el carácter ${character}. Quítelo o añada una fuente que lo tenga (NINEFOLD_FONTS).`,
    badFont: (file) =>
      `No se puede crear el PDF porque ${file} (NINEFOLD_FONTS) falta o no es una fuente TrueType u OpenType de contornos simples.`,
    badImage: (file) => `No se puede crear el PDF porque la imagen ${file} falta o está dañada.`,
    tooManyRows: (limit) => `Las tablas de un documento admiten como máximo ${limit} filas.`,
    tooLong: (limit) => `Un documento admite como máximo ${limit} caracteres.`,
    tooManyPages: (limit) => `Un documento admite como máximo ${limit} páginas.`,
    tooSlow: (seconds) => `Se abandonó el PDF porque tardaba más de ${seconds} segundos.`,
    stillMissing: (entity, title) => `A un documento guardado en ${entity} «${title}» aún le falta el PDF.`,
    busy: "Se están creando demasiados PDF. Vuelva a intentarlo en un momento.",
  },
};
