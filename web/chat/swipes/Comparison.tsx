import { type ReactNode, useEffect, useState } from 'react';
import type { ListedSwipeFragment } from '../../generated.ts';
import { Dialog } from '../../lib/ui/Dialog.tsx';
import { NextPage } from '../../lib/ui/NextPage.tsx';
import { SegmentedControl } from '../../lib/ui/SegmentedControl.tsx';
import { ErrorCallout, Loading } from '../../lib/ui/Status.tsx';
import type { Diff, DiffChunk } from './diff.ts';
import { SwipeMetadata } from './SwipeMetadata.tsx';
import { useText } from './text.ts';

const TAGS = { same: 'span', removed: 'del', added: 'ins' } as const;

/**
 * Computes the diff in a worker, which is terminated on unmount. Returns undefined while pending, and null on
 * failure.
 */
function useDiff(older: string, newer: string): Diff | null | undefined {
  const [diff, setDiff] = useState<Diff | null>();
  useEffect(() => {
    const worker = new Worker(new URL('./diff.worker.ts', import.meta.url), { type: 'module' });
    worker.addEventListener('message', ({ data }: MessageEvent<Diff>) => setDiff(data));
    worker.addEventListener('error', () => setDiff(null));
    worker.postMessage([older, newer]);
    return () => worker.terminate();
  }, [older, newer]);
  return diff;
}

function DiffText({
  chunks,
  omittedKind,
}: {
  chunks: DiffChunk[];
  omittedKind?: DiffChunk['kind'];
}): ReactNode {
  return (
    <p className="difference">
      {chunks.map(({ kind, text }, index) => {
        const Tag = TAGS[kind];
        return kind !== omittedKind && <Tag key={index}>{text}</Tag>;
      })}
    </p>
  );
}

function DiffPages({
  pages,
  index,
  isSplit,
}: {
  pages: DiffChunk[][];
  index: number;
  isSplit: boolean;
}): ReactNode {
  const chunks = pages[index] ?? [];
  return (
    <>
      {isSplit ? (
        <div className="comparison-sides">
          <DiffText chunks={chunks} omittedKind="added" />
          <DiffText chunks={chunks} omittedKind="removed" />
        </div>
      ) : (
        <DiffText chunks={chunks} />
      )}
      {index + 1 < pages.length && (
        <NextPage>
          <DiffPages pages={pages} index={index + 1} isSplit={isSplit} />
        </NextPage>
      )}
    </>
  );
}

interface Props {
  older: ListedSwipeFragment;
  newer: ListedSwipeFragment;
  onClose: () => void;
}

export function Comparison({ older, newer, onClose }: Props): ReactNode {
  const text = useText();
  const diff = useDiff(older.text, newer.text);
  const [isSplit, setSplit] = useState(() => matchMedia('(min-width: 50rem)').matches);

  return (
    <Dialog title={text.comparison(older.index, newer.index)} className="comparison" onClose={onClose}>
      <SegmentedControl
        label={text.layout}
        options={[true, false]}
        getLabel={(split) => (split ? text.sideBySide : text.inline)}
        value={isSplit}
        onChange={setSplit}
      />
      <div className="comparison-sides">
        <div>
          <del>{text.version(older.index)}</del> {older.label}
          <SwipeMetadata swipe={older} />
        </div>
        <div>
          <ins>{text.version(newer.index)}</ins> {newer.label}
          <SwipeMetadata swipe={newer} />
        </div>
      </div>
      {older.text === newer.text && <p className="callout">{text.identical}</p>}
      {diff === undefined && <Loading />}
      {diff === null && <ErrorCallout error={new Error(text.diffFailed)} />}
      {diff && diff.unit !== 'words' && <p className="callout">{text.coarse[diff.unit]}</p>}
      {diff && (
        <div className="comparison-text">
          <DiffPages pages={diff.pages} index={0} isSplit={isSplit} />
        </div>
      )}
    </Dialog>
  );
}
