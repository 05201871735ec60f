export interface SectionDescription {
  readonly number: number;
  readonly title: string;
  /** What goes in the section. */
  readonly hint: string;
}

export const SECTIONS: readonly SectionDescription[] = [
  {
    number: 1,
    title: "What the product does and for whom",
    hint: "A few sentences for the home page. A list can set the Locale, Time zone, Currency and Sign-up.",
  },
  {
    number: 2,
    title: "Screens and routes",
    hint: "A table of the lists, boards, calendars, forms and dashboards in the menu. Every entity has a list, a page and a form without it.",
  },
  {
    number: 3,
    title: "Entities and their fields",
    hint: "A ### heading for each kind of record, and under it a table with the columns Field and Type.",
  },
  {
    number: 4,
    title: "States and transitions",
    hint: "A ### heading for each entity that has states, with the state it Starts in and a table of actions: Action, From, To and By.",
  },
  {
    number: 5,
    title: "Validation rules",
    hint: "A table of the rules that every write must meet, with the columns Entity, Rule and Error.",
  },
  {
    number: 6,
    title: "Roles and permissions",
    hint: "A table of roles (Role, Who) and one of what each may do (Role, Can, Entity). Until it is written, Admin alone may do everything.",
  },
  {
    number: 7,
    title: "The calls it makes",
    hint: "A ### heading for each email, web request or incoming webhook, with a list that says when it happens and what it carries.",
  },
  {
    number: 8,
    title: "The error catalogue",
    hint: "A table of the messages that people see when a rule refuses them, with the columns Code, Status and Message.",
  },
  {
    number: 9,
    title: "Business constants and limits",
    hint: "A table of the named values that rules use, such as thresholds and deadlines, with the columns Name, Value and Meaning.",
  },
];

/** How messages name a section: `section 5 (Validation rules)`. */
export function sectionName(number: number): string {
  return `section ${number} (${SECTIONS[number - 1]?.title})`;
}
