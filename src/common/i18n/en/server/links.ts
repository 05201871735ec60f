export const links = {
  link: {
    dead: "This link does not work. It has expired, has been revoked, or was not copied in full.",
    beyond: "A private link is only for reading its own record and taking that record's actions.",
    holder: (role: string): string => `${role}, by private link`,
    mayNotRevoke: "Only someone who may edit this record, or an Admin, can revoke its links.",
    unsent: "[A private link is made only when its mail goes to a mail server.]",
  },
  feed: {
    dead: "This calendar address does not work. It has been revoked, or was not copied in full.",
    tooMany: (most: number): string => `You have ${most} calendar addresses. Revoke one first.`,
  },
};
