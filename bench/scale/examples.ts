import type { JsonObject } from "../../src/common/protocol/json.ts";

/** How an entity's demo records are multiplied. In SQL, `t` is the record copied and `age` counts from the newest copy. */
export interface Copies {
  readonly entity: string;
  /** As many as the size being measured, unless given. */
  readonly count?: number;
  /** The share of that size which is enough for timing whole pages. */
  readonly share?: number;
  /** One for each copy of this entity, `p`, that meets the condition. */
  readonly per?: readonly [entity: string, condition: string];
  /** Which records are copied for all but the newest; any of them unless given. */
  readonly settled?: string;
  readonly set: Readonly<Record<string, string>>;
}

export interface Example {
  readonly name: string;
  /** For each role, a demo account that has it. */
  readonly accounts: Readonly<Record<string, string>>;
  /** An entity with references and formulas, and a role that reads it. */
  readonly richList: readonly [entity: string, role: string];
  /** A screen that the demo leaves empty for one of its roles, so that it has no pages to time. */
  readonly empty?: { readonly screen: string; readonly role: string };
  /** The entities whose own lists are opened, besides the screens. */
  readonly lists: readonly string[];
  readonly copies: readonly Copies[];
  /** What is created while pages are timed. `input` is given the id of the first record of `picks`. */
  readonly writes: {
    readonly role: string;
    readonly entity: string;
    readonly picks: string;
    input(picked: string): JsonObject;
  };
}

/** A number below `bound` that is the same for an age at every size. */
export function spread(bound: number | string, salt: number): string {
  return `((age * age % 1000003 * ${7919 + salt * 104_729} + age * 31) % 1000003 % ${bound})`;
}

const MADE = "made";
const day = (days: number): string => `date(${MADE}, '${days} days')`;
const ifSet = (column: string, value: string): string => `iif(t.${column} IS NULL, NULL, ${value})`;
const ANY_USER = `(SELECT id FROM people WHERE place = 1 + ${spread("(SELECT max(place) FROM people)", 1)})`;

export const EXAMPLES: readonly Example[] = [
  {
    name: "expenses",
    accounts: { Employee: "maya", Manager: "priya", Finance: "grace" },
    richList: ["claim", "Finance"],
    lists: ["claim"],
    writes: {
      role: "Employee",
      entity: "claim",
      picks: "cost_centre",
      input: (cost_centre) => ({
        purpose: "Visit",
        cost_centre,
        lines: [{ what: "Train", category: "Travel", amount: "12.50" }],
      }),
    },
    copies: [
      { entity: "user", count: 92, set: { email: "'person' || age || '@example.com'" } },
      {
        entity: "claim",
        settled: "state IN ('Paid', 'Rejected')",
        set: {
          number: "'EXP-0-' || age",
          created_by: ANY_USER,
          total: `100 + ${spread(24_000, 2)}`,
          submitted_at: ifSet("submitted_at", MADE),
          paid_on: ifSet("paid_on", day(0)),
        },
      },
      {
        entity: "claim_line",
        per: ["claim", "TRUE"],
        set: { claim: "p.id", amount: "p.total", spent_on: day(-2), _position: "0" },
      },
    ],
  },
  {
    name: "helpdesk",
    accounts: { Customer: "carla", Agent: "nadia", Supervisor: "ruth" },
    richList: ["ticket", "Supervisor"],
    empty: { screen: "unassigned", role: "Agent" },
    lists: ["ticket"],
    writes: {
      role: "Customer",
      entity: "ticket",
      picks: "topic",
      input: (topic) => ({ subject: "No sound", description: "Since today.", topic }),
    },
    copies: [
      {
        entity: "ticket",
        settled: "state = 'Closed'",
        set: {
          number: "'HD-0-' || age",
          email: `iif(${spread(200, 1)} = 0, 'carla', 'customer' || ${spread(50_000, 2)}) || '@example.com'`,
          waiting_since: ifSet("waiting_since", MADE),
          first_answered_at: ifSet("first_answered_at", MADE),
        },
      },
    ],
  },
  {
    name: "orders",
    accounts: { Buyer: "luca", Sales: "niamh", Warehouse: "pawel", Accounts: "orla" },
    richList: ["invoice", "Accounts"],
    lists: ["customer", "product", "order", "invoice", "payment"],
    // The copies have used up every customer's credit, so no order could be added.
    writes: {
      role: "Warehouse",
      entity: "stock_change",
      picks: "product",
      input: (product) => ({ product, quantity: 1 }),
    },
    copies: [
      {
        entity: "product",
        share: 0.1,
        settled: "in_stock > reorder_at",
        set: {
          name: `t.name || ' ' || ${spread(1000, 1)}`,
          code: "'P' || age",
          // Stock is spread on either side of the reorder level, so that a low number alone does not mean low stock.
          reorder_at: spread(200, 2),
          in_stock: `iif(t.in_stock > t.reorder_at, ${spread(200, 2)} + 1 + ${spread(300, 3)}, ${spread(200, 2)} / 2)`,
        },
      },
      {
        entity: "order",
        settled: "state IN ('Shipped', 'Cancelled')",
        set: {
          number: "'SO-0-' || age",
          total: `100 + ${spread(90_000, 2)}`,
          wanted_on: day(3),
          shipped_on: ifSet("shipped_on", day(2)),
        },
      },
      {
        entity: "order_line",
        per: ["order", "TRUE"],
        set: { order: "p.id", quantity: "1", unit_price: "p.total", amount: "p.total", _position: "0" },
      },
      {
        entity: "invoice",
        per: ["order", "TRUE"],
        settled: "state = 'Paid'",
        set: {
          number: ifSet("number", "'IN-0-' || age"),
          order: "p.id",
          company: "p.company",
          customer: "p.customer",
          total: "p.total",
          issued_on: ifSet("issued_on", day(0)),
          due_on: ifSet("due_on", day(30)),
          paid_on: ifSet("paid_on", day(0)),
        },
      },
      {
        entity: "payment",
        per: ["invoice", "p.state = 'Paid'"],
        set: { invoice: "p.id", amount: "p.total", received_on: day(0) },
      },
    ],
  },
];
