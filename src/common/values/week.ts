/** The day on which a locale's weeks begin: 1 is Monday and 7 is Sunday. For the server, since not every browser knows it. */
export function firstWeekdayOf(locale: string): number {
  type WeekInfo = { readonly firstDay: number };
  // Node 20 has the property, and later releases the method.
  const known: Intl.Locale & { getWeekInfo?: () => WeekInfo; weekInfo?: WeekInfo } = new Intl.Locale(locale);
  return ((known.getWeekInfo?.() ?? known.weekInfo) as WeekInfo).firstDay;
}
