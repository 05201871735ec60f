import type { Decimal } from "./decimal.ts";

// ISO 4217. `Intl` is no source for this: its answers change with Node, and stored amounts must not.

/** The currencies and funds that are in use, and those withdrawn since 2022. A code is never taken out. */
export const CURRENCIES: readonly string[] =
  `AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BOV BRL BSD BTN BWP BYN BZD CAD CDF CHE
CHF CHW CLF CLP CNY COP COU CRC CUC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ
GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL
LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MXV MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN
PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SLL SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD
TWD TZS UAH UGX USD USN UYI UYU UYW UZS VED VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG ZWL`.split(
    /\s/,
  );

/** Also those of an amount whose currency is empty, or hidden. */
export const USUAL_PLACES = 2;

export const MOST_PLACES = 4;

/** The currencies whose minor unit is not a hundredth, by their number of places. */
export const UNUSUAL_PLACES: readonly (readonly [places: number, codes: readonly string[]])[] = [
  [0, "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF".split(" ")],
  [3, "BHD IQD JOD KWD LYD OMR TND".split(" ")],
  [4, ["CLF", "UYW"]],
];

export function placesOfCurrency(code: string | null): number {
  return UNUSUAL_PLACES.find(([, codes]) => code !== null && codes.includes(code))?.[0] ?? USUAL_PLACES;
}

/** The currency's places, or more if the amount has more, as it may where its currency is hidden. */
export function placesToShow(amount: Decimal, code: string | null): number {
  let places = placesOfCurrency(code);
  while (!amount.fitsPlaces(places)) places++;
  return places;
}

/** As the API writes it. */
export function amountText(amount: Decimal, code: string | null): string {
  return amount.toFixed(placesToShow(amount, code));
}
