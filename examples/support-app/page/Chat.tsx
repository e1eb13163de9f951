import { useState, type ReactNode } from 'react';
import type { ThreadkeepClient } from 'threadkeep-client';
import { useThreadkeepChat } from 'threadkeep-client/react';
import { fetchToken } from './backend.ts';
import { Message } from './Message.tsx';

interface Props {
  client: ThreadkeepClient;
  conversationId: string | null;
  onConversationCreated: (id: string) => void;
  openOrderId: string;
  openOrder: (id: unknown) => boolean;
}

export function Chat({ client, openOrderId, openOrder, ...conversationOptions }: Props): ReactNode {
  const chat = useThreadkeepChat(client, {
    ...conversationOptions,
    getContextToken: () => fetchToken(`context-token?orderId=${openOrderId}`),
    onToolCall({ toolCall: { toolName, toolCallId, input } }) {
      // The model writes `input`, so it can have any shape.
      const isOpen = openOrder((input as { id?: unknown } | null)?.id);
      const output = isOpen ? 'The order is open.' : 'The customer has no order with that id.';
      void chat.addToolOutput({ tool: toolName, toolCallId, output });
    },
  });
  const [pageError, setPageError] = useState<Error>();
  const isReplying = chat.status === 'submitted' || chat.status === 'streaming';

  function sendMessage(form: FormData): void {
    void chat.sendMessage({ text: form.get('text') as string });
  }

  function loadEarlierMessages(): void {
    setPageError(undefined);
    chat.loadEarlierMessages().catch(setPageError);
  }

  return (
    <main>
      <div className="scroller">
        <div role="log">
          {chat.hasEarlierMessages && <button onClick={loadEarlierMessages}>Show earlier messages</button>}
          {chat.hasEarlierMessages && pageError && <p role="alert">{pageError.message}</p>}
          {!chat.isLoading && !chat.error && chat.messages.length === 0 && <p>How can we help?</p>}
          {chat.messages.map((message) => (
            <Message key={message.id} client={client} message={message} />
          ))}
          {chat.error && <p role="alert">{chat.error.message}</p>}
          {chat.status === 'error' && <button onClick={() => void chat.regenerate()}>Try again</button>}
        </div>
      </div>
      <form action={sendMessage}>
        <input
          name="text"
          aria-label="Message"
          placeholder="Ask about an order"
          autoComplete="off"
          required
        />
        {isReplying && (
          <button type="button" onClick={() => void chat.stop()}>
            Stop
          </button>
        )}
        <button disabled={isReplying}>Send</button>
      </form>
    </main>
  );
}
