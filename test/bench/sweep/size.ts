export interface Size {
  /** Also scales end users, and the conversations of one end user and of one project. */
  conversations: number;
  messages: number;
  /**
   * The number of swipes of one message, and of characters, files, projects, lorebooks, lorebook entries, ratings and
   * deletions. Also scales assistants, documents and responses.
   */
  versions: number;
  branches: number;
}

export const SMALL: Size = { conversations: 100, messages: 100, versions: 20, branches: 20 };
export const LARGE: Size = { conversations: 2000, messages: 30_000, versions: 1000, branches: 300 };
export const LARGEST: Size = { ...LARGE, conversations: 5000, branches: 1000 };
export const QUICK: Size = { conversations: 200, messages: 300, versions: 40, branches: 40 };
