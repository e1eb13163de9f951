import { useSearchParams } from 'wouter';

/** Parses the URL parameters that `paths.message` writes. */
export function useTarget(): { messageId?: string; swipeIndex?: number; matchText?: string } {
  const [parameters] = useSearchParams();
  const swipe = parameters.get('swipe') ?? '';
  return {
    messageId: parameters.get('message') ?? undefined,
    swipeIndex: /^\d{1,9}$/.test(swipe) ? Number(swipe) : undefined,
    matchText: parameters.get('match') ?? undefined,
  };
}
