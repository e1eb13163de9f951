const WORD_CHARACTER = String.raw`[\p{L}\p{N}\p{M}]`;

function listTextNodes(root: Node): Text[] {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes: Text[] = [];
  while (walker.nextNode()) nodes.push(walker.currentNode as Text);
  return nodes;
}

/**
 * Returns the first occurrence of `phrase` in `roots`, preferring whole words. Separators between the words
 * are ignored, because `phrase` is Markdown source and `roots` hold rendered text.
 */
export function findTextRange(roots: Iterable<Node>, phrase: string): Range | undefined {
  const pattern = phrase.match(new RegExp(`${WORD_CHARACTER}+`, 'gu'))?.join(String.raw`[^\p{L}\p{N}]*`);
  if (!pattern) return undefined;
  const nodes = [...roots].flatMap(listTextNodes);
  // The separator keeps the last word of one block apart from the first word of the next.
  const text = nodes.map(({ data }) => data).join('\n');
  const match =
    new RegExp(`(?<!${WORD_CHARACTER})${pattern}(?!${WORD_CHARACTER})`, 'u').exec(text) ??
    new RegExp(pattern, 'u').exec(text);
  if (!match) return undefined;

  const range = new Range();
  let start = match.index;
  let end = start + match[0].length;
  for (const node of nodes) {
    if (start >= 0 && start < node.length) range.setStart(node, start);
    if (end > 0 && end <= node.length) range.setEnd(node, end);
    start -= node.length + 1;
    end -= node.length + 1;
  }
  return range;
}
