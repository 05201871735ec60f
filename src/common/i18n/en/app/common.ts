export const common = {
  common: {
    cancel: "Cancel",
    close: "Close",
    copy: "Copy",
    copied: "Copied",
    loading: "Loading",
    loadMore: "Load more",
    retry: "Try again",
    yes: "Yes",
    no: "No",
    none: "None",
    untitled: "Untitled",
    restricted: "Restricted",
  },
  /** States whose names match are shown in red. */
  unhappyStates: /\b(reject|cancel|declin|denied|refus|fail|void|lost|expir|overdue|withdrawn|blocked)/i,
  warnings: {
    title: "Continue in spite of this?",
    goOn: "Continue anyway",
    leaveOut: "Leave it out",
    forAll: "Do the same for the others with this warning",
    confirmed: (codes: string): string => `Confirmed warnings: ${codes}`,
    one: "Warning",
    counted: (count: number, shown: string): string => (count === 1 ? "1 warning" : `${shown} warnings`),
    importAnyway: "Import in spite of the warnings",
  },
  failure: {
    unanswered: "The server cannot be reached. This may have arrived. Try again: it takes effect only once.",
    confirmed: "The earlier try got no answer. This took effect once.",
    arrivedEarlier: "Your earlier try had arrived and is saved. What you changed after it is not saved.",
    missing: "Nothing here",
    missingWhy: "This page does not exist, or you do not have access to it.",
    denied: "You don’t have access",
    deniedWhy: "Your roles do not allow this. An Admin can change them.",
    offline: "Can’t reach the server",
    offlineWhy: "The server cannot be reached. Check your connection and try again.",
    offlineBanner: "Offline. What you see may be out of date. Reconnecting…",
    broken: "Something went wrong",
    tooMany: "Too many requests",
    wait: (seconds: number | null): string => {
      if (seconds === null || seconds <= 60) return "Wait a minute, then try again.";
      return `Wait ${Math.ceil(seconds / 60)} minutes, then try again.`;
    },
    goHome: "Go to Home",
  },
};
