export const shell = {
  shell: {
    skip: "Skip to content",
    menu: "Main menu",
    openMenu: "Open the menu",
    home: "Home",
    records: "Records",
    admin: "Admin",
    accountMenu: (name: string): string => `Account menu of ${name}`,
    switchAccount: "Switch demo account",
    dark: "Dark theme",
    light: "Light theme",
    signOut: "Sign out",
  },
  home: {
    screens: "Your screens",
    views: { list: "List", board: "Board", calendar: "Calendar", form: "Form", dashboard: "Dashboard" },
    nothing: "Nothing is shared with you yet",
    nothingWhy: "What you see here depends on your roles, which an Admin gives.",
    gaps: (count: number): string =>
      count === 1
        ? "1 section of the specification is missing"
        : `${count} sections of the specification are missing`,
    gapsWhy: "The app runs without them. Fill one in and start the app again to see what it adds.",
  },
};
