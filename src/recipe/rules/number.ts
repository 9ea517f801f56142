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
const CURRENCY = /\p{Sc}|(?<!\p{L})(?:[A-Z]{3}|[Kk]r|zł|Kč|Ft|TL|Rp|Rs|lei|[Ee]uros?|руб|грн|лв|đ|元|円|원)(?!\p{L})/u;
/** Dinars and rials have three decimals. */
const THREE_DECIMALS = /KWD|BHD|OMR|JOD|TND|LYD|\b(?:KD|BD|JD|DT)\b|د\.[كبأت]|ر\.ع/;
/** Money that is written with a decimal point in some countries or in all. */
const POINT_CURRENCY = /(?<!R)\$|[£¥₹]|USD|GBP/;
const MINUS_BEFORE = /(?:^|[\s(:=])(?:-(?:[A-Z]{0,2}\p{Sc} ?|[A-Z]{3} ?)?|(?:\p{Sc}|[A-Z]{3}) ?-)$/u;
const MAGNITUDE =
  /^(?: ?([kK]|thousand|[Mm]illions?|Mio|[Bb]illions?|bn|Mrd|lakhs?|crores?)(?![\p{L}\d])|([MB])(?![\p{L}\d])| ?([千万萬亿億]))/u;
const EXPONENTS: [RegExp, number][] = [
  [/^(k|thousand|千)/i, 3],
  [/万|萬/, 4],
  [/lakh/, 5],
  [/crore/, 7],
  [/亿|億/, 8],
  [/^(b|Mrd)/i, 9],
  [/^m/i, 6],
];

function normalise(text: string): string {
  return text
    .replace(/(?<=\d)[⁰¹²³⁴-⁹]{2}/g, '.$&')
    .replace(/[⁰¹²³⁴-⁹](?<![\d.⁰¹²³⁴-⁹].)/g, '')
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
    .replace(/(?<=\d)(?: ([.,]) ?|([.,]) )(?=\d\d(?![\d.,]| ?[%\p{L}]{4}))/gu, '$1$2')
    .replace(/(?<![\d.,])(\d+|\d{1,3}(?:[ .]\d{3})+) ?€(\d\d)(?![\d.,]| ?€)/g, '$1,$2€');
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

/** The first amount of money in `given`, or else its first number, as shops print them. */
export function readNumber(given: string, decimal?: DecimalMark): Reading {
  if (/^-?\d+(\.\d+)?e[+-]?\d{1,2}$/i.test(given)) return { value: Number(given) };
  const text = normalise(given);
  const found = [...text.matchAll(NUMERAL)]
    .filter(([numeral]) => numeral !== '')
    .map(({ 0: numeral, index }) => {
      const end = index + numeral.length;
      const before = text.slice(Math.max(0, index - 8), index);
      const after = text.slice(end, end + 12);
      const neighbours = `${/[^\d\s]*\s?$/.exec(before)} ${/^(?:[.,]-+)?\s?[^\d\s]*(?![^\s]*\d)/.exec(after) ?? ''}`;
      return { numeral, before, after, isMoney: CURRENCY.test(neighbours) };
    });
  const money = found.filter(({ isMoney }) => isMoney);
  const candidates = money.length > 0 ? money : found;
  if (!candidates[0]) return { value: null };
  const { numeral, before, after } = candidates[0];
  const magnitude = MAGNITUDE.exec(after)?.[0].trim() ?? '';
  const exponent = EXPONENTS.find(([name]) => name.test(magnitude))?.[1] ?? 0;
  const { mark, guessed } = decimal
    ? { mark: decimal, guessed: false }
    : decimalMarkOf(numeral, exponent ? numeral : before + numeral + after);
  const digits = plainDigits(numeral, mark);
  const size = Number(`${digits}e${exponent}`);
  if (!(size <= Number.MAX_SAFE_INTEGER)) return { value: null, doubt: 'unreadable' };
  const value = size > 0 && MINUS_BEFORE.test(before) ? -size : size;
  if (guessed) return { value, doubt: 'mark' };
  return candidates.some((other) => other.numeral !== numeral) ? { value, doubt: 'several' } : { value };
}
