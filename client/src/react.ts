import { useChat, type UseChatHelpers } from '@ai-sdk/react';
import { generateId, type ChatInit, type UIMessage } from 'ai';
import { useEffect, useLayoutEffect, useState } from 'react';
import { getMetadata, hasAnsweredToolCalls, isUnfinished, type ThreadkeepMessage } from './ai-sdk/message.ts';
import { ThreadkeepChatTransport, type ChatOptions } from './ai-sdk/transport.ts';
import type { ThreadkeepClient } from './client.ts';

export type UseThreadkeepChatOptions<Message extends UIMessage = ThreadkeepMessage> = ChatOptions &
  Omit<ChatInit<Message>, 'id' | 'messages' | 'transport'> & { throttle?: number };

export type ThreadkeepChat<Message extends UIMessage = ThreadkeepMessage> = UseChatHelpers<Message> & {
  /** True until the stored messages have loaded, or failed to. */
  isLoading: boolean;
  hasEarlierMessages: boolean;
  loadEarlierMessages: () => Promise<void>;
};

interface Session<Message extends UIMessage> {
  id: string;
  client: ThreadkeepClient;
  transport: ThreadkeepChatTransport<Message>;
  /** The last value of the `conversationId` option. */
  requestedId: string | undefined;
  /** True if the conversation existed before the session. */
  hasHistory: boolean;
}

/** Starts a new session when the client or conversation changes, except to the one that the session created. */
function useSession<Message extends UIMessage>(
  client: ThreadkeepClient,
  options: ChatOptions,
): Session<Message> {
  const requestedId = options.conversationId ?? undefined;
  const createSession = (): Session<Message> => ({
    id: generateId(),
    client,
    transport: new ThreadkeepChatTransport(client, options),
    requestedId,
    hasHistory: requestedId !== undefined,
  });
  const [session, setSession] = useState(createSession);
  const { transport } = session;
  if (session.client !== client) setSession(createSession());
  else if (session.requestedId !== requestedId)
    setSession(requestedId === transport.conversationId ? { ...session, requestedId } : createSession());

  useLayoutEffect(() => transport.setOptions(options));
  // This clean-up precedes that of `useChat`, whose call of `stop` would otherwise stop the reply.
  useEffect(() => () => transport.close(), [transport]);
  return session;
}

/**
 * `useChat` for a Threadkeep conversation. It loads the stored messages, resumes an unfinished reply, and
 * submits approvals and tool results. Unmounting leaves the reply running.
 */
export function useThreadkeepChat<Message extends UIMessage = ThreadkeepMessage>(
  client: ThreadkeepClient,
  options: UseThreadkeepChatOptions<Message> = {},
): ThreadkeepChat<Message> {
  const { id, transport, hasHistory } = useSession<Message>(client, options);
  const chat = useChat<Message>({ sendAutomaticallyWhen: hasAnsweredToolCalls, ...options, id, transport });
  const { setMessages, resumeStream } = chat;
  // The result of the last load or stop, neither of which `useChat` reports.
  const [lastResult, setLastResult] = useState<{ id: string; error?: Error }>();

  useEffect(() => {
    let isCurrent = true;
    // oxlint-disable-next-line react/immutability -- the transport is an external object
    transport.onStopError = async (error) => {
      if (!isCurrent) return;
      setLastResult({ id, error });
      await resumeStream();
      if (isCurrent) setLastResult({ id });
    };
    const cleanUp = (): void => void (isCurrent = false);
    if (!transport.conversationId) return cleanUp;
    // The effect can run again for the same chat, as it does under `<Activity>`.
    setMessages((messages) => messages.filter((message) => !transport.isStored(message)));
    transport.loadMessages().then(
      (messages) => {
        if (!isCurrent) return;
        let isSending = false;
        setMessages((sentMessages) => {
          isSending = sentMessages.length > 0;
          return [...messages, ...sentMessages];
        });
        setLastResult({ id });
        if (!isSending && isUnfinished(getMetadata(messages.at(-1)).status)) void resumeStream();
      },
      (error: Error) => isCurrent && setLastResult({ id, error }),
    );
    return cleanUp;
  }, [id, transport, setMessages, resumeStream]);

  const result = lastResult?.id === id ? lastResult : undefined;
  return {
    ...chat,
    error: chat.error ?? result?.error,
    isLoading: hasHistory && !result,
    hasEarlierMessages: transport.hasEarlierMessages,
    async loadEarlierMessages() {
      const messages = await transport.loadEarlierMessages();
      setMessages((current) => [...messages, ...current]);
    },
  };
}
