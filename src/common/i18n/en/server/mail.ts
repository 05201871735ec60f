export const mail = {
  mail: {
    ifNotYou: "If you did not ask for this, you can ignore this mail: nothing has changed.",
    invitationSubject: (app: string): string => `You are invited to ${app}`,
    invitation: (app: string): string =>
      `An account has been made for you in ${app}. Choose your password here:`,
    forThreeDays: "The link works once, for three days.",
    resetSubject: (app: string): string => `Reset your password for ${app}`,
    reset: (app: string): string => `Someone asked to reset your password for ${app}. Choose a new one here:`,
    noPassword: (app: string): string =>
      `Someone asked to reset your password for ${app}, but your account has none. Sign in with single sign-on here:`,
    forAnHour: "The link works once, for an hour.",
    confirmSubject: (app: string): string => `Confirm your address for ${app}`,
    confirm: (app: string): string => `To finish signing up for ${app}, choose your password here:`,
    forADay: "The link works once, for a day.",
    knownSubject: (app: string): string => `You already have an account in ${app}`,
    known: (app: string): string =>
      `Someone asked to sign up for ${app} with this address, which already has an account. Sign in, or reset your password, here:`,
    commentWithheld: "This mail quotes a comment that you may not read, or that has been removed.",
    linkWithheld: "[This link is shown only to the person who asked for it, in their browser.]",
    resetNotSent:
      "Someone asked to reset this user’s password. The app sends no mail, so no link was made. If it was really they who asked, make a password link on their page.",
    signUpNotSent: (role: string): string =>
      `Someone asked to sign up with this address. The app sends no mail, so no link was made. To let them in, add them as a user (${role}), and give them a password link from their page.`,
    mentionSubject: (who: string, title: string): string => `${who} mentioned you on ${title}`,
  },
  /** What Operations calls each mail. */
  notices: {
    withheld: (promise: string, jobs: string): string =>
      `The promise “${promise}” applies to you, so this page leaves out what could tell its secret: ${jobs}.`,
    withheldMailFailed: "At least one incoming mail that this page leaves out could not be taken.",
    findingWithheld:
      "The server’s log has each failure of these, with its id, which the API takes for a retry. Whoever may read the whole record also sees them on its page, where an Admin can retry them.",
    invitation: "Invitation",
    reset: "Password reset",
    signUp: "Sign-up",
    mention: "Mention",
    inbox: "Inbox",
  },
  inboxMail: {
    newsSubject: (app: string): string => `News in your inbox in ${app}`,
    digestSubject: (app: string): string => `Your day in ${app}`,
    someone: "Someone",
    system: "The system",
    acted: (who: string, action: string): string => `${who} chose ${action}`,
    actedAlone: (action: string): string => `${action} happened automatically`,
    edited: (who: string, fields: string): string => `${who} changed ${fields}`,
    commented: (who: string): string => `${who} commented`,
    wrote: (who: string, label: string): string => `${label} from ${who}`,
    waiting: (plural: string, count: string): string => `${plural} waiting for you: ${count}`,
    more: "There is more in your inbox.",
    why: "You asked for this mail. Change that in your inbox:",
    notKept: "The app sends no mail, and the outbox keeps nothing of what this one would have said.",
  },
};
