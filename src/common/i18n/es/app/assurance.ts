import type { assurance as english } from "../../en/app/assurance.ts";

export const assurance: typeof english = {
  assurance: {
    title: "Garantías",
    heading: (app) => `Informe de garantías: ${app}`,
    print: "Imprimir informe",
    checking: "Comprobando la especificación",
    checkingWhy: "Esto ocurre una vez tras cada arranque y puede tardar medio minuto.",
    checkedAt: "Fecha de comprobación",
    hash: "SHA-256 de la especificación",
    line: (line) => `Línea ${line}`,
    promises: {
      title: "Promesas",
      none: "Esta especificación no hace promesas. Añada una tabla de promesas a la sección 6 para que se demuestren.",
      tally: (proved, all) => `Demostradas: ${proved} de ${all}.`,
      results: { proved: "Demostrada", broken: "Incumplida", undecided: "Sin decidir" },
      entity: "Entidad",
      never: "Nunca",
      when: "Cuando",
      story: "Estos pasos la incumplen, y así ocurrió al reproducirlos en una base de datos vacía:",
    },
    findings: {
      title: "Hallazgos",
      none: "Las comprobaciones no encontraron nada más.",
      severities: { error: "Error", warning: "Advertencia", note: "Nota" },
    },
    roles: {
      title: "Roles",
      role: "Rol",
      who: "Quién",
      anyone: "Alguien que no ha iniciado sesión",
      member: "Alguien que ha iniciado sesión y no tiene ningún rol",
      admin: "Se ocupa de los usuarios y las operaciones",
    },
    rights: {
      title: "Quién puede hacer qué",
      help: [
        "Cada fila corresponde a alguien con solo ese rol. Varios roles se suman. Lo que no figura nunca está permitido.",
        "Si una acción tiene filas numeradas, cada una con su estado de destino, se aplica la primera cuya condición se cumple.",
        "Una acción también puede cambiar los campos que pide y lo que asignen sus efectos. Eso no figura aquí.",
        "Las condiciones son las reglas de la propia especificación, sin lo que ya determina el estado. En ellas, «me» es la persona que actúa.",
        "Una modificación debe cumplir la condición de su permiso antes y después, y las validaciones aún pueden rechazar cualquier cambio.",
      ],
      role: "Rol",
      where: "Dónde",
      may: "Puede",
      always: "Siempre",
      nobody: "Nadie puede hacer nada con estos registros.",
      partOf: (parent) =>
        `Estos registros se modifican a través del que los contiene (${parent}), con sus permisos.`,
      abilities: {
        read: "Leer",
        create: "Crear",
        update: "Modificar",
        delete: "Eliminar",
        actions: "Acciones",
      },
      allFields: "todos los campos",
      allExcept: (fields) => `todos los campos excepto ${fields}`,
      noFields: "ninguno de sus propios campos",
      addAndRemove: (parts) => `${parts} (añadir y quitar)`,
      unattended: { timer: "Un temporizador", auto: "Automático", effect: "Un efecto" },
      after: "Después de",
    },
    workflows: {
      title: "Flujos de trabajo",
    },
    scope: {
      title: "Qué abarca una demostración",
      results: {
        proved:
          "Se cumple en toda ejecución desde una base de datos vacía, con cualesquiera usuarios y roles, escriba quien escriba: ediciones, acciones, efectos, temporizadores, llamadas y Admin.",
        broken: "Hay pasos que incumplen la promesa, y se han reproducido en el sistema real.",
        undecided: "No se encontró ni una demostración ni tales pasos. La promesa puede cumplirse o no.",
      },
      leftOut: "Qué deja fuera",
      omissions: [
        "El código anfitrión. Un programa que integra Ninefold, o cualquier cosa que acceda directamente a la base de datos, no está sujeto a la especificación.",
        "Lo que se puede deducir. Una promesa sobre la lectura dice qué se muestra a alguien, no lo que podría deducir de un rechazo, un correo u otros datos que ve.",
        "Los datos migrados o guardados con una especificación anterior. Una demostración parte de una base de datos vacía y no examina los registros actuales.",
        "Cualquier otra especificación. Este informe solo vale para el texto con el hash indicado arriba.",
      ],
    },
  },
};
