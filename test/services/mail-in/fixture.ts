import type { Sections } from "../../runtime/engine/support.ts";

export const RECEIVE = `
  - Receive: mail env.IMAP_URL
  - For: Ticket
  - When: request.subject != "Spam"
  - Then: if thread = null (create Ticket { subject: request.subject, email: request.from, text: request.text, files: request.files }); if thread != null (create Note { ticket: thread, text: request.text })`;

/** Each ticket and each note sends a mail to the customer, so an auto-reply would make a loop. */
export const DESK: Sections = {
  entities: `
    ### Ticket
    Field | Type | Required
    Subject | text | yes
    Email | email
    Text | long text
    Files | files
    ### Note
    Field | Type | Required
    Ticket | Ticket as notes | yes
    Text | long text`,
  validations: 'Entity | Rule | Error\nTicket | subject != "Bad" or count(Note) > 0 | "Not yet."',
  calls: `
    ### Receipt
    - For: Ticket
    - On: create
    - Email: [email, "lead@example.com"]
    - Subject: {subject}
    > We have it.
    ### Noted
    - For: Note
    - On: create
    - Email: ticket.email
    - Thread: ticket
    - Subject: {ticket.subject}
    > {text}
    ### Mail in
    ${RECEIVE}`,
};
