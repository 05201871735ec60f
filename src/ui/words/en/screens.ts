export const screens = {
  calendar: { previous: "Previous month", next: "Next month", today: "Today", empty: "Nothing this month" },
  dashboard: { empty: "No figures yet" },
};
