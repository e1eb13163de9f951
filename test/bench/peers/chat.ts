import type { Data } from '../../support/api.ts';
import { writeScratchFile } from '../client.ts';
import { formatNumber } from '../report.ts';
import { generateSillyTavernChat, toJsonLines } from '../workload.ts';

export const PAGE_SIZE = 50;

export type Chat = Awaited<ReturnType<typeof generateChat>>;

/** Generates the long conversation that every product imports. */
export async function generateChat(size: number) {
  const [header, ...messages]: Data[] = [...generateSillyTavernChat(size)];
  return {
    header,
    messages,
    /** As in "30,000 messages". */
    sizeLabel: `${formatNumber(size)} messages`,
    /** The path of the conversation as a SillyTavern JSONL file. */
    path: await writeScratchFile(toJsonLines([header, ...messages])),
    /** The two versions of the last reply. The first is selected. */
    lastSwipes: messages.at(-1).swipes as string[],
  };
}

/** Returns the texts of a page of SillyTavern messages. The newest page has the index 0. */
export function getPageTexts(messages: Data[], pageIndex: number) {
  const end = messages.length - pageIndex * PAGE_SIZE;
  return messages.slice(end - PAGE_SIZE, end).map(({ mes }): string => mes);
}
