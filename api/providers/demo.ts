import { setTimeout as sleep } from 'node:timers/promises';
import { isTextFile } from './files.ts';
import type { Model } from './model.ts';

const WORD_INTERVAL_MS = 15;

const DEMO_REPLY = `**This is a demo reply.** No model wrote it, and nothing read your message.

To talk to a real model, add a provider under **Settings**, or put one of these in a \`.env\` file and restart:

| Provider | Setting |
|---|---|
| Ollama, llama.cpp, vLLM | \`OPENAI_BASE_URL=http://localhost:11434/v1\` (Ollama's address) |
| OpenAI | \`OPENAI_API_KEY=…\` |
| Anthropic | \`ANTHROPIC_API_KEY=…\` |
| Gemini | \`GEMINI_API_KEY=…\` |

Everything else already works. Try to:

- reload the page while a reply is streaming: it carries on where it was;
- stop a reply, or ask for another and swipe between the two.`;

export const demoModel: Model = {
  id: 'demo/demo',
  capabilities: {
    reasoningEfforts: [],
    structuredOutput: false,
    tools: false,
    images: false,
    unsupportedSettings: [],
  },
  acceptsMediaType: isTextFile,
  async stream(_request, onDelta, signal) {
    for (const word of DEMO_REPLY.split(/(?<=\s)(?=\S)/)) {
      if (signal.aborted) return { ending: 'aborted', usage: {} };
      onDelta('text', word);
      await sleep(WORD_INTERVAL_MS);
    }
    return { ending: 'finished', finishReason: 'STOP', toolCalls: [], usage: {} };
  },
};
