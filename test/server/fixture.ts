import { expect } from "vitest";
import type { HttpReply } from "../support/http.ts";

export const PASSWORD = "correct horse battery";

/** A small specification that uses every route. Section 7 is a gap. */
export function notesSpec(limits: Record<string, number> = { MAX_REQUESTS_PER_MINUTE: 100_000 }) {
  return `# Notes

## 1. What the product does and for whom

Keeps notes.

## 2. Screens and routes

| Screen | Route | View | Of   | Where          | For   |
| ------ | ----- | ---- | ---- | -------------- | ----- |
| Open   | /open | list | Note | state = "Open" | Clerk |

## 3. Entities and their fields

### User

| Field  | Type |
| ------ | ---- |
| Salary | text |

### Folder

| Field | Type |
| ----- | ---- |
| Name  | text |

#### Starts with

| Name  |
| ----- |
| Inbox |

### Note

| Field  | Type      | Required |
| ------ | --------- | -------- |
| Title  | text      | yes      |
| Amount | money     |          |
| Copies | integer   |          |
| Due    | date      |          |
| Seen   | date-time |          |
| Folder | Folder    |          |
| Scan   | file      |          |
| Reason | text      |          |

### Item

| Field | Type                  |
| ----- | --------------------- |
| Label | text                  |
| Note  | part of Note as items |

## 4. States and transitions

### Note

- Starts: Open

| Action | From   | To     | By    | Asks   |
| ------ | ------ | ------ | ----- | ------ |
| Close  | Open   | Closed | Clerk |        |
| Reopen | Closed | Open   | Clerk | Reason |

## 5. Validation rules

none

## 6. Roles and permissions

| Role  | Who          |
| ----- | ------------ |
| Clerk | Writes notes |

| Role   | Can                          | Entity | Where           |
| ------ | ---------------------------- | ------ | --------------- |
| Clerk  | read, create, update, delete | Note   | created_by = me |
| Anyone | read                         | Folder |                 |

## 7. The calls it makes

not shown

## 8. The error catalogue

| Code  | Status | Message                  |
| ----- | ------ | ------------------------ |
| STALE | 412    | Someone got there first. |

## 9. Business constants and limits

| Name | Value |
| ---- | ----- |
${Object.entries(limits)
  .map(([name, value]) => `| ${name} | ${value} |`)
  .join("\n")}
`;
}

export function expectProblem(reply: HttpReply, status: number, code: string, detail = /./) {
  expect(reply.body).toMatchObject({ status, code, detail: expect.stringMatching(detail) });
  expect(reply.status).toBe(status);
  expect(reply.body.errors[0].code).toBe(code);
  expect(reply.headers.get("content-type")).toMatch(/^application\/problem\+json/);
  expect(reply.headers.get("cache-control")).toBe("no-store");
}

/** A clock that a test moves by hand. */
export function manualClock() {
  let now = Date.now();
  return {
    clock: () => now,
    advance(milliseconds: number) {
      now += milliseconds;
    },
  };
}

/** Each new note is sent to `env.URL`, and closes by itself after two seconds. */
export function timedNotesSpec() {
  const workflow = `| Action | From | To | By | After |
| - | - | - | - | - |
| Expire | Open | Closed | timer | duration("PT2S") |

## 5`;
  return notesSpec()
    .replace(/\| Action .*## 5/s, workflow)
    .replace(
      "not shown",
      "### Tell\n\n- For: Note\n- On: create\n- Request: POST {env.URL}\n- Body: { title: title }",
    );
}
