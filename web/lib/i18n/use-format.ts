import { usePreferences } from '../preferences.ts';

type Format = Record<'count' | 'bytes' | 'price', (value: number) => string> & {
  cost: (value: number | null) => string;
  day: (day: string) => string;
};

export function useFormat(): Format {
  const language = usePreferences((preferences) => preferences.language);
  return {
    count: (value) => value.toLocaleString(language),
    bytes(value) {
      const [amount, unit] = value < 1e6 ? [Math.ceil(value / 1e3), 'kilobyte'] : [value / 1e6, 'megabyte'];
      return amount.toLocaleString(language, { style: 'unit', unit, maximumFractionDigits: 1 });
    },
    price: (value) => value.toLocaleString(language, { minimumFractionDigits: 2, maximumFractionDigits: 10 }),
    // Costs below 0.01 use significant digits, so that they do not round to zero.
    cost: (value) =>
      value?.toLocaleString(
        language,
        value > 0 && value < 0.01
          ? { maximumSignificantDigits: 2 }
          : { minimumFractionDigits: 2, maximumFractionDigits: 2 },
      ) ?? '–',
    day: (day) => new Date(day).toLocaleDateString(language, { dateStyle: 'medium', timeZone: 'UTC' }),
  };
}
