export const LOCALES = ["en", "de", "sv", "da", "es", "cs", "pl", "tr", "fr", "el", "ru"];
export const ASIAN_LOCALES = ["ja", "zh", "ko", "th"];

/** Each is small, so that random texts often differ in no more than an accent, a case or a contraction. */
export const ALPHABETS = [
  "aAåÅäÄæÆeEéøØöoOz",
  "sSßẞśšzžźtþ",
  "cChHčćdlLłnñ",
  "iIıİjyüuÜvwgğ",
  "aA0019 -._²",
  "αάΑΆσςΣωϊΐ",
  "еёЕЁийЙіїь",
  ["e", "é", "e\u0301", ..."èêœŒoôcç'’€…\u200b"],
].map((each) => [...each]);

export const ASIAN_ALPHABETS = [
  [..."あアぁーかがカ山田川亜ｱ😀𠀀"],
  [..."가각나家韓ㄱ한a"],
  ["ก", "ข", "เก", "แข", "า", "ก่", "ข้", "ะ", " "],
];

export function textsOf(alphabet: readonly string[], count: number, random: (bound: number) => number) {
  const pick = () => alphabet[random(alphabet.length)];
  return Array.from({ length: count }, () => Array.from({ length: 1 + random(5) }, pick).join(""));
}
