import { Download, FileImage, FileJson, MessageCircle, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import { useCharacterQuery, useDeleteCharacterMutation, type CharacterFieldsFragment } from '../generated.ts';
import { paths } from '../lib/paths.ts';
import { useLiveQuery } from '../lib/sync/use-live-query.ts';
import { Button, IconButton } from '../lib/ui/Button.tsx';
import { ConfirmationDialog } from '../lib/ui/Dialog.tsx';
import { Menu, MenuItem, MenuSeparator } from '../lib/ui/Menu.tsx';
import { PageHeader } from '../lib/ui/PageHeader.tsx';
import { ErrorCallout, PendingState, Placeholder } from '../lib/ui/Status.tsx';
import { useCommonText } from '../lib/ui/text.ts';
import { CardFields } from './CardFields.tsx';
import { useText } from './text.ts';
import { useEditor, type Editor } from './use-editor.ts';
import { useStartConversation } from './use-start-conversation.ts';
import './editor.css';

function downloadFile(href: string): void {
  Object.assign(document.createElement('a'), { href, download: '' }).click();
}

/** Export and "start chat" save first, so that they use the displayed values. */
function Actions({ character, editor }: { character: CharacterFieldsFragment; editor: Editor }): ReactNode {
  const text = useText();
  const startConversation = useStartConversation();
  const [, deleteCharacter] = useDeleteCharacterMutation();
  const [isDeleting, setDeleting] = useState(false);
  const createSaveHandler = (action: (value: string) => void, value: string) => () =>
    void editor.save().then((isSaved) => isSaved && action(value));

  async function confirmDeletion(): Promise<{ error?: Error }> {
    const { error } = await deleteCharacter({ input: { characterId: character.id } });
    if (error) return { error };
    editor.discard();
    navigate(paths.characters);
    return {};
  }

  return (
    <>
      <Menu label={text.export} icon={Download}>
        <MenuItem
          icon={FileImage}
          label="PNG"
          hint={text.pngHint}
          onClick={createSaveHandler(downloadFile, character.pngUrl)}
        />
        <MenuItem
          icon={FileJson}
          label="JSON"
          hint={text.jsonHint}
          onClick={createSaveHandler(downloadFile, character.jsonUrl)}
        />
        <MenuSeparator />
        <MenuItem
          icon={FileJson}
          label={text.asSpec('V3')}
          onClick={createSaveHandler(downloadFile, character.v3Url)}
        />
        <MenuItem
          icon={FileJson}
          label={text.asSpec('V2')}
          onClick={createSaveHandler(downloadFile, character.v2Url)}
        />
        <MenuItem
          icon={FileJson}
          label={text.asSpec('V1')}
          hint={text.v1Hint}
          onClick={createSaveHandler(downloadFile, character.v1Url)}
        />
      </Menu>
      {!character.deleted && (
        <IconButton icon={Trash2} label={text.remove} onClick={() => setDeleting(true)} />
      )}
      <Button
        tone="primary"
        className="character-start"
        onClick={createSaveHandler(startConversation, character.id)}
      >
        <MessageCircle />
        {text.start}
      </Button>
      {isDeleting && (
        <ConfirmationDialog
          title={text.remove}
          onConfirm={confirmDeletion}
          onClose={() => setDeleting(false)}
        >
          {text.removeWarning(character.name)}
        </ConfirmationDialog>
      )}
    </>
  );
}

function CardEditor({
  character,
  onDiscard,
}: {
  character?: CharacterFieldsFragment;
  onDiscard?: () => void;
}): ReactNode {
  const text = useText();
  const commonText = useCommonText();
  const editor = useEditor(character);
  return (
    <>
      <PageHeader title={editor.card.name.trim() || text.create}>
        {character && <Actions character={character} editor={editor} />}
      </PageHeader>
      <form
        className="character-form"
        onSubmit={(event) => {
          event.preventDefault();
          void editor.save();
        }}
      >
        <div className="page-body">
          <div className="column character-editor">
            {character?.deleted && <p className="callout">{text.deleted}</p>}
            <CardFields editor={editor} />
          </div>
        </div>
        <div className="character-save">
          <div className="column stack">
            {editor.error && <ErrorCallout error={editor.error} />}
            <div className="row">
              <p className="grow soft" role="status">
                {editor.isChanged ? text.unsaved : character && text.saved}
              </p>
              <Button
                aria-disabled={!editor.isChanged}
                onClick={() => {
                  editor.discard();
                  onDiscard?.();
                }}
              >
                {text.discard}
              </Button>
              <Button type="submit" tone="primary" aria-disabled={!editor.isChanged}>
                {commonText.save}
              </Button>
            </div>
          </div>
        </div>
      </form>
    </>
  );
}

function StoredCardEditor({ id }: { id: string }): ReactNode {
  const text = useText();
  const { data, error, refresh } = useLiveQuery(useCharacterQuery({ variables: { id } }));
  if (data?.character) return <CardEditor character={data.character} onDiscard={refresh} />;
  return (
    <>
      <PageHeader title={text.characters} />
      {data ? (
        <Placeholder title={text.notFound}>
          <Link className="button" href={paths.characters}>
            {text.characters}
          </Link>
        </Placeholder>
      ) : (
        <PendingState error={error} onRetry={refresh} />
      )}
    </>
  );
}

export default function EditorPage({ id }: { id: string }): ReactNode {
  return id === 'new' ? <CardEditor /> : <StoredCardEditor key={id} id={id} />;
}
