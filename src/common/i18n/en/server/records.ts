export const records = {
  /** Each follows the field's label, in `sentence`. */
  field: {
    sentence: (label: string, problem: string): string => `${label} ${problem}.`,
    sentenceOf: (label: string, entity: string, problem: string): string =>
      `${label} of ${entity} ${problem}.`,
    required: "is required",
    text: "must be text",
    unicode: "must be valid Unicode text without a NUL character",
    email: "must be an email address such as name@example.com",
    url: "must be a web address that begins with https:// or http://",
    phone: "must be a phone number such as +44 20 7946 0000",
    boolean: "must be true or false",
    number: (example: string): string => `must be a number such as ${example}`,
    whole: "must be a whole number",
    places: (count: number): string =>
      `can have at most ${count} decimal ${count === 1 ? "place" : "places"}`,
    digits: (count: number): string => `can have at most ${count} digits`,
    percentSign: "must be a percentage with its sign, such as 12.5%",
    duration: "must be a duration without months or years, written like PT37H30M",
    hours: "must be hours and minutes, such as 37:30",
    currency: "must be a currency's ISO 4217 code, such as EUR",
    currencyPlaces: "has more decimal places than its currency has",
    otherCurrency: (actual: string, stated: string): string =>
      `would be in ${actual}, but the row says ${stated}`,
    bareAmount: "must be a number without a currency's sign or code",
    date: "must be a real date, written like 2026-03-01",
    instant: "must be a real date and time with its offset, written like 2026-03-01T09:30:00Z",
    oneOf: (choices: string): string => `must be one of ${choices}`,
    anyOf: (choices: string): string => `must be a list of any of ${choices}`,
    choosable: "is not one of those that can be chosen here",
    visible: (entity: string): string => `must be the id of one ${entity} that you may see`,
    existing: (entity: string): string => `must be an existing ${entity}`,
    uploaded: "must be the id of a file that you uploaded and have not yet attached",
  },
  record: {
    duplicate: (entity: string, fields: readonly string[]): string =>
      `Another ${entity} has the same ${fields.join(" and ")}.`,
    stale: (entity: string): string => `This ${entity} has changed since you read it.`,
    notFound: (entity: string): string => `There is no such ${entity}, or you may not see it.`,
    wrongState: (action: string, entity: string, state: string): string =>
      `${action} is not possible while the ${entity} is in the state "${state}".`,
    wrongHiddenState: (action: string, entity: string): string =>
      `${action} is not possible while the ${entity} is in its present state.`,
    notNow: (action: string, entity: string): string => `${action} is not possible for this ${entity} now.`,
    tooManyItems: (field: string, limit: number): string =>
      `${field} can hold at most ${limit} items (MAX_PARTS).`,
    rangeTooLong: (limit: number): string =>
      `This would go through more than ${limit} numbers or days. Shorten the range.`,
    tooMuchWork: (steps: number, rule: string | null): string =>
      `This would take more than ${steps} steps of work (MAX_WORK), so nothing was stored.${rule ? ` The costliest rule: ${rule}.` : ""}`,
    tooMuchTime: (seconds: number, rule: string | null): string =>
      `This was stopped after ${seconds} s in the database (MAX_WORK), so nothing was stored.${rule ? ` The last rule: ${rule}.` : ""}`,
    tooManyParts: (entity: string, limit: number): string =>
      `${entity} can hold at most ${limit} parts in all (MAX_PARTS).`,
    currencyInUse: "A currency cannot change while other records hold amounts in it.",
    inUse: (entity: string, plural: string): string =>
      `This ${entity} cannot be deleted: ${plural} refer to it.`,
    inHiddenUse: (entity: string): string => `This ${entity} cannot be deleted: other records refer to it.`,
    noDeleted: "There is no such deleted record, or you may not see it.",
    inHistory: "This User cannot be deleted: history names them. Make them inactive instead.",
  },
  forbidden: {
    read: (plural: string): string => `You may not read ${plural}.`,
    create: (plural: string): string => `You may not create ${plural}.`,
    change: (entity: string): string => `You may not change this ${entity} now.`,
    delete: (entity: string): string => `You may not delete this ${entity} now.`,
    act: (action: string): string => `You may not take the action ${action}.`,
    open: (screen: string): string => `You may not open ${screen}.`,
    write: (field: string): string => `You may not write ${field} here.`,
    createWith: (entity: string): string => `You may not create this ${entity} with these values.`,
    saveWith: (entity: string): string => `You may not save this ${entity} with these values.`,
    reshape: (field: string): string => `You may not add or remove ${field}.`,
    erase: "Only an Admin can erase.",
    attach: "There is no field that you may attach a file to.",
  },
  file: {
    missing: "There is no such file in this record, or you may not see it.",
    tooLarge: (limit: string): string => `The file is larger than ${limit} (MAX_UPLOAD_MB).`,
    tooManyWaiting:
      "Too many uploads by people who are not signed in are waiting. Sign in, or try again later.",
  },
  teamwork: {
    noText: "A comment needs some text.",
    tooLong: (limit: number): string => `A comment is at most ${limit} characters of text, without NUL.`,
    notAuthor: "Only its author can remove a comment.",
    noComment: "There is no such comment.",
    hiddenMention: "A mention must be of a user whom you may see.",
    tooManyViews: (limit: number): string => `A user can keep ${limit} views. Remove one first.`,
    viewRole: "You can share a view only with a role that you have.",
    noView: "You have no such view.",
    viewName: (limit: number): string => `A view needs a name of up to ${limit} characters.`,
  },
  trouble: {
    busy: "The database is busy, and nothing was stored. Try again shortly.",
    sorting: "This long list is being prepared for sorting in this order. Try again shortly.",
    noFileStore: "The file store is not available, and nothing was changed. Try again shortly.",
    internal: (logId: string): string => `Something went wrong on the server. Log id: ${logId}`,
  },
};
