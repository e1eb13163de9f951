import type { ReactNode } from 'react';
import { usePreferences } from '../preferences.ts';

function getShortestFormat(date: Date): Intl.DateTimeFormatOptions {
  const now = new Date();
  if (date.toDateString() === now.toDateString()) return { timeStyle: 'short' };
  return date.getFullYear() === now.getFullYear()
    ? { month: 'short', day: 'numeric' }
    : { dateStyle: 'medium' };
}

export function Time({ value }: { value: string }): ReactNode {
  const language = usePreferences((preferences) => preferences.language);
  const date = new Date(value);
  return (
    <time dateTime={value} title={date.toLocaleString(language)}>
      {date.toLocaleString(language, getShortestFormat(date))}
    </time>
  );
}
