// Folding removes differences of case, accents and compatibility forms such as full-width letters.

const VOICED_KANA = /[ぁ-ヿｦ-ﾝ][\u3099\u309Aﾞﾟ]/u;
const DECOMPOSED_HANGUL = /[\u1100-\u1112][\u1161-\u1175][\u11A8-\u11C2]?/u;
/** Excludes the common characters that need only `toLowerCase`, so that the scan skips them. */
const NEEDS_NORMALIZATION = /[^\p{ASCII}、。ぁ-ゖァ-ヺ\u4E00-\u9FFF가-힣а-ик-яก-ฮ]/u;
const CLUSTER = new RegExp(
  `${VOICED_KANA.source}|${DECOMPOSED_HANGUL.source}|${NEEDS_NORMALIZATION.source}`,
  'gu',
);
const NOT_ASCII = /[\u0080-\uFFFF]/;

/** Marks that users omit when typing. Kana, Thai and Indic marks distinguish words, and are kept. */
const OPTIONAL_MARKS =
  /(?=\p{M})[\u0300-\u036F\p{sc=Cyrillic}\p{scx=Hebrew}\p{scx=Arabic}]|\u0640|\p{Default_Ignorable_Code_Point}/gu;
/** Letters that have no Unicode decomposition. */
const LETTER_REPLACEMENTS: Record<string, string> = {
  ß: 'ss',
  ς: 'σ',
  ı: 'i',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ħ: 'h',
  æ: 'ae',
  œ: 'oe',
};

const MAX_CACHED_CLUSTERS = 20_000;
const clusterCache = new Map<string, string>();

function foldCluster(cluster: string): string {
  let foldedCluster = clusterCache.get(cluster);
  if (foldedCluster === undefined) {
    const strippedCluster = cluster
      .normalize('NFKD')
      .toLowerCase()
      .replace(OPTIONAL_MARKS, '')
      .normalize('NFC');
    foldedCluster = Array.from(strippedCluster, (letter) => LETTER_REPLACEMENTS[letter] ?? letter).join('');
    if (clusterCache.size === MAX_CACHED_CLUSTERS) clusterCache.clear();
    clusterCache.set(cluster, foldedCluster);
  }
  return foldedCluster;
}

export function foldText(text: string): string {
  return (NOT_ASCII.test(text) ? text.replace(CLUSTER, foldCluster) : text).toLowerCase();
}

export interface TextRange {
  start: number;
  end: number;
}

/** Maps sorted, disjoint `ranges` of `foldText(text)` to the corresponding ranges of `text`. */
export function unfoldRanges(text: string, ranges: TextRange[]): TextRange[] {
  const clusters = text.matchAll(CLUSTER);
  let next = clusters.next().value;
  let shift = 0;

  function unfoldOffset(offset: number, isEnd: boolean): number {
    for (; next; next = clusters.next().value) {
      const { index, 0: cluster } = next;
      const { length } = foldCluster(cluster);
      const offsetInCluster = offset + shift - index;
      if (offsetInCluster < length)
        return offsetInCluster <= 0 ? offset + shift : index + (isEnd ? cluster.length : 0);
      shift += cluster.length - length;
    }
    return offset + shift;
  }
  return ranges.map(({ start, end }) => ({
    start: unfoldOffset(start, false),
    end: unfoldOffset(end, true),
  }));
}
