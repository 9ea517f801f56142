export type DecimalMark = '.' | ',';

export interface Reading {
  /** `null` where the text holds no number, or digits that no notation explains. */
  value: number | null;
  /** Why another reading is possible. */
  doubt?: 'mark' | 'several' | 'unreadable';
}

/** The zeros of the Arabic, Persian, Devanagari, Bengali and Thai digits. */
const ZEROS = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50];
const OTHER_DIGIT = /[\u0660-\u0669\u06f0-\u06f9\u0966-\u096f\u09e6-\u09ef\u0e50-\u0e59]/g;

/** Digits with their marks. A space groups only threes, and `.5` counts unless the dot ends a word such as `Rs.`. */
const NUMERAL = /(?<!\d)(?:\d{1,3}(?: \d{3}(?!\d))+|\d+|(?<![\p{L}.,])(?=[.,]\d))(?:[.,']\d+)*/gu;
const CODES = Intl.supportedValuesOf('currency').filter((code) => !['ALL', 'TOP', 'CUP', 'PEN'].includes(code));
const NAMES = `${CODES.join('|')}|RMB|R|[Kk]r|zł|Kč|Ft|TL|R[psM]|Fr|lei|[Ee]uros?|руб|грн|лв|đ`;
const SIGN = `(?:[A-Z]{0,2}\\p{Sc}|[元円원]|(?<!\\p{L})(?:${NAMES})(?!\\p{L})\\.?)`;
const CURRENCY = new RegExp(SIGN, 'u');
const MONEY_BEFORE = new RegExp(`${SIGN} ?-?$`, 'u');
/** Also at the start of a range, as in 10-20 €. In "3 $5" the sign is the next number's. */
const MONEY_AFTER = new RegExp(`^(?:[.,]-+| ?- ?[\\d.,]+)? ?${SIGN}(?!\\d)`, 'u');
/** Dinars and rials have three decimals. */
const THREE_DECIMALS = /KWD|BHD|OMR|JOD|TND|LYD|\b(?:KD|BD|JD|DT)\b|د\.[كبأت]|ر\.ع/;
/** Money that is written with a decimal point in some countries or in all. */
const POINT_CURRENCY = /(?<!R)\$|[£¥₹]|USD|GBP/;
const MINUS_BEFORE = new RegExp(`(?:^|[ (:=])(?:-(?:[^\\d -]{1,5} ?)?|${SIGN} ?-)$`, 'u');
/** What may follow a number, and the power of ten that it stands for. */
const SCALES: [RegExp, number][] = [
  [/^( ?¢|p$)/, -2],
  [/^ ?(k(?![\p{L}\d])|thousand|千(?!克|米))/iu, 3],
  [/^ ?[万萬]/, 4],
  [/^ ?lakh/i, 5],
  [/^(M(?![\p{L}\d])| ?([Mm]illion|Mio\b))/u, 6],
  [/^ ?crore/i, 7],
  [/^ ?[亿億]/, 8],
  [/^(B(?![\p{L}\d])| ?(billion|bn\b|Mrd\b))/u, 9],
];
const MAX_CHARACTERS = 1000;
const CONTEXT_CHARACTERS = 14;

/** To ASCII digits and marks, with cents that a shop's markup has set apart joined to their amount. */
function normalise(text: string): string {
  return text
    .replace(/(?<=\d)([⁰¹²³⁴-⁹]{2})|[⁰¹²³⁴-⁹]/g, (_, cents?: string) => (cents ? `.${cents}` : ''))
    .replace(/[’ʼ´`٬]/g, "'")
    .normalize('NFKC')
    .replace(OTHER_DIGIT, (digit) => {
      const code = digit.charCodeAt(0);
      return String(code - (ZEROS.findLast((zero) => zero <= code) ?? 0));
    })
    .replace(/\p{Cf}/gu, '')
    .replace(/٫/g, '.')
    .replace(/[−–]/g, '-')
    .replace(/\s+/g, ' ')
    .replace(/^(\D*\d+(?:[.,' ]\d{3})*) ?([.,]) ?(\d\d ?\D{0,4})$/, '$1$2$3')
    .replace(/^(\D*\d+(?:[. ]\d{3})*) ?€ ?(\d\d)(?=[^\d€%]*$)/, '$1,$2€');
}

/** Which mark of `numeral` is the decimal one, if any, and whether that is a guess. */
function decimalMarkOf(numeral: string, around: string): { mark?: string; guessed?: boolean } {
  const marks = numeral.match(/[.,' ]/g) ?? [];
  const mark = marks.at(-1);
  if (mark !== '.' && mark !== ',') return {};
  if (marks.length > 1) return marks[0] === mark ? {} : { mark };
  if (!/^[1-9]\d{0,2}.\d{3}$/.test(numeral) || THREE_DECIMALS.test(around)) return { mark };
  // 1.299 or 1,299: no price has three decimals, but a weight or a litre of fuel may.
  if (mark === ',') return { guessed: /^[^€]*\d ?€/.test(around) };
  return CURRENCY.test(around) ? { guessed: POINT_CURRENCY.test(around) } : { mark, guessed: true };
}

/** As JavaScript writes it, or `undefined` if the groups are not thousands or India's lakhs: a date, a version. */
function plainDigits(numeral: string, mark: string | undefined): string | undefined {
  const [whole = '', fraction = '0', ...rest] = mark ? numeral.split(mark) : [numeral];
  const isGrouped = /^(\d*|[1-9]\d{0,2}([.,' ])(\d{3}\2)*\d{3}|[1-9]\d?,(\d\d,)+\d{3})$/.test(whole);
  return isGrouped && rest.length === 0 && /^\d+$/.test(fraction)
    ? `0${whole.replace(/\D/g, '')}.${fraction}`
    : undefined;
}

/** A numeral with the text on either side of it. */
interface Candidate {
  numeral: string;
  before: string;
  after: string;
}

function candidatesIn(text: string): Candidate[] {
  const found = [...text.matchAll(NUMERAL)]
    .filter(([numeral]) => numeral !== '')
    .map(({ 0: numeral, index }) => ({
      numeral,
      before: text.slice(Math.max(0, index - CONTEXT_CHARACTERS), index),
      after: text.slice(index + numeral.length, index + numeral.length + CONTEXT_CHARACTERS),
    }));
  const firstAmount = found.findIndex(({ before, after }) => MONEY_BEFORE.test(before) || MONEY_AFTER.test(after));
  // What comes before an amount is a count or a discount, and what comes after it may be its cents.
  return found
    .slice(Math.max(0, firstAmount))
    .filter(
      ({ before, after }, index) =>
        index === 0 || firstAmount < 0 || MONEY_BEFORE.test(before) || MONEY_AFTER.test(after) || /\d\s$/.test(before),
    );
}

/** The first amount of money in `given`, or else its first number, as shops print them. */
export function readNumber(given: string, decimal?: DecimalMark): Reading {
  if (/^-?\d+(\.\d+)?e[+-]?\d{1,2}$/i.test(given)) return { value: Number(given) };
  const text = given.slice(0, MAX_CHARACTERS);
  if (/[¼-¾⅐-⅞]/.test(text)) return { value: null, doubt: 'unreadable' };
  const [first, ...others] = candidatesIn(normalise(text));
  if (!first) return { value: null };
  const { numeral, before, after } = first;
  const exponent = SCALES.find(([word]) => word.test(after))?.[1] ?? 0;
  const around = exponent === 0 ? before + numeral + after : numeral;
  const { mark, guessed } = decimal ? { mark: decimal, guessed: false } : decimalMarkOf(numeral, around);
  const size = Number(`${plainDigits(numeral, mark)}e${exponent}`);
  if (!(size <= Number.MAX_SAFE_INTEGER)) return { value: null, doubt: 'unreadable' };
  const value = size > 0 && MINUS_BEFORE.test(before) ? -size : size;
  if (guessed) return { value, doubt: 'mark' };
  return others.some((other) => other.numeral !== numeral) ? { value, doubt: 'several' } : { value };
}
