import type { common as english } from "../../en/app/common.ts";

export const common: typeof english = {
  common: {
    cancel: "Cancelar",
    close: "Cerrar",
    copy: "Copiar",
    copied: "Copiado",
    loading: "Cargando",
    loadMore: "Cargar más",
    retry: "Reintentar",
    yes: "Sí",
    no: "No",
    none: "Sin valor",
    untitled: "Sin título",
    restricted: "Restringido",
  },
  unhappyStates:
    /(?<!\p{L})(rechazad|cancelad|denegad|anulad|fallid|perdid|caducad|expirad|vencid|atrasad|retirad|bloquead)/iu,
  warnings: {
    title: "¿Continuar a pesar de esto?",
    goOn: "Continuar de todos modos",
    leaveOut: "Omitir",
    forAll: "Hacer lo mismo con los demás que tengan este aviso",
    confirmed: (codes) => `Avisos confirmados: ${codes}`,
    one: "Aviso",
    counted: (count, shown) => (count === 1 ? "1 aviso" : `${shown} avisos`),
    importAnyway: "Importar a pesar de los avisos",
  },
  failure: {
    unanswered:
      "No se puede conectar con el servidor. Puede que haya llegado. Inténtelo de nuevo: solo se aplica una vez.",
    confirmed: "El intento anterior no tuvo respuesta. Se aplicó una sola vez.",
    arrivedEarlier:
      "Su intento anterior había llegado y está guardado. Lo que cambió después no está guardado.",
    missing: "Aquí no hay nada",
    missingWhy: "Esta página no existe, o usted no tiene acceso a ella.",
    denied: "No tiene acceso",
    deniedWhy: "Sus roles no lo permiten. Un Admin puede cambiarlos.",
    offline: "Sin conexión con el servidor",
    offlineWhy: "No se puede conectar con el servidor. Compruebe su conexión e inténtelo de nuevo.",
    offlineBanner: "Sin conexión. Lo que ve puede estar desactualizado. Reconectando…",
    broken: "Algo salió mal",
    tooMany: "Demasiadas solicitudes",
    wait: (seconds) =>
      seconds === null || seconds <= 60
        ? "Espere un minuto e inténtelo de nuevo."
        : `Espere ${Math.ceil(seconds / 60)} minutos e inténtelo de nuevo.`,
    goHome: "Ir al inicio",
  },
};
