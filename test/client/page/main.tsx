// An application's page. `package.test.ts` builds it against the packed client library.
import { StrictMode, useState } from 'react';
import { createRoot } from 'react-dom/client';
import { ThreadkeepClient } from 'threadkeep-client';
import { useThreadkeepChat } from 'threadkeep-client/react';

/** The test supplies these in place of the application's backend. */
declare const getServerUrl: () => Promise<string>;
declare const getToken: () => Promise<string>;

const client = new ThreadkeepClient({ url: await getServerUrl(), token: () => getToken() });

function ChatView({
  conversationId,
  onCreated,
}: {
  conversationId: string | null;
  onCreated: (id: string) => void;
}) {
  const chat = useThreadkeepChat(client, {
    conversationId,
    onConversationCreated: onCreated,
    onToolCall({ toolCall: { toolName, toolCallId } }) {
      void chat.addToolOutput({ tool: toolName, toolCallId, output: document.title });
    },
  });
  return (
    <form action={(form) => void chat.sendMessage({ text: form.get('text') as string })}>
      {chat.messages.map(({ id, parts }) => (
        <p key={id}>{parts.map((part) => (part.type === 'text' ? part.text : '')).join('')}</p>
      ))}
      <output>{chat.isLoading ? 'loading' : chat.status}</output>
      {chat.error && <div role="alert">{chat.error.message}</div>}
      <input name="text" />
      <button type="button" onClick={() => void chat.stop()}>
        Stop
      </button>
      <button type="button" onClick={() => void chat.regenerate()}>
        Regenerate
      </button>
    </form>
  );
}

function App() {
  const [conversationId, setConversationId] = useState(location.hash.slice(1) || null);
  const [isOpen, setOpen] = useState(true);

  function selectConversation(id: string | null) {
    location.hash = id ?? '';
    setConversationId(id);
  }

  return (
    <>
      <button onClick={() => setOpen(!isOpen)}>Toggle</button>
      <button onClick={() => selectConversation(null)}>New</button>
      {isOpen && <ChatView conversationId={conversationId} onCreated={selectConversation} />}
    </>
  );
}

createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
