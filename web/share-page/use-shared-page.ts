import { useEffect, useState } from 'react';
import type { Source } from '../chat/message/Sources.tsx';
import { fetchJson } from '../lib/api/http.ts';

export interface SharedPage {
  title: string;
  createdAt: string;
  messageCount: number;
  pageCount: number;
  messages: { role: 'USER' | 'ASSISTANT'; name: string | null; text: string; sources?: Source[] }[];
}

interface FetchResult {
  /** Null if the server responds with 404. */
  data?: SharedPage | null;
  error?: Error;
}

async function fetchSharedPage(token: string, page: number): Promise<FetchResult> {
  const response = await fetchJson<SharedPage>(`/shares/${token}?page=${page}`, { credentials: 'omit' });
  return response.status === 404 ? { data: null } : response;
}

/**
 * The calling component must be keyed by `token` and `page`, because the result is not reset when they
 * change.
 */
export function useSharedPage(token: string, page: number): FetchResult {
  const [result, setResult] = useState<FetchResult>({});
  useEffect(() => void fetchSharedPage(token, page).then(setResult), [token, page]);
  return result;
}
