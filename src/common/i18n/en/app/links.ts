export const links = {
  deadTitle: "This link does not work",
  deadWhy: "It has expired, has been revoked, or was not copied in full. Ask whoever sent it for a new one.",
  goneTitle: "There is nothing more to do here",
  goneWhy: "This link shows nothing at the moment. What it was about has moved on, or has been deleted.",
  footer: (address: string, until: string): string =>
    `This page is private to ${address}, and works until ${until}. Anyone with its link can act in your name.`,
  revoke: "Revoke private links",
  revokeWhy: "Every link that has been mailed for this record stops working. Later mails get new ones.",
  revoked: "The links have been revoked.",
  subscribe: "Subscribe",
  subscribeTitle: "Show this in your own calendar",
  subscribeWhy:
    "Your calendar program can follow this screen at a secret address. Anyone who has the address sees what you see here.",
  make: "Make an address",
  address: "Calendar address",
  addressHelp: "Paste it where your calendar program subscribes to an address. It is shown only this once.",
  made: (when: string): string => `Address made ${when}`,
  revokeFeed: "Revoke",
};
