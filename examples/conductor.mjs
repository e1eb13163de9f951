// A webhook receiver that answers `@conductor::status` by appending a message. Scope: WRITE.
import { createServer } from 'node:http';
import { Webhook } from 'standardwebhooks';

const {
  THREADKEEP_URL = 'http://127.0.0.1:4000',
  THREADKEEP_KEY,
  WEBHOOK_SECRET,
  PORT = '4100',
} = process.env;
const webhook = new Webhook(WEBHOOK_SECRET);
const MAX_BODY_LENGTH = 100_000;

/** Returns the event, or throws if the request's signature is invalid or its timestamp is too old. */
async function readVerifiedEvent(request) {
  let body = '';
  for await (const text of request.setEncoding('utf8')) {
    body += text;
    if (body.length > MAX_BODY_LENGTH)
      throw new Error(`The request body exceeds ${MAX_BODY_LENGTH} characters.`);
  }
  return webhook.verify(body, request.headers);
}

async function appendMessage(conversationId, text, idempotencyKey) {
  const response = await fetch(`${THREADKEEP_URL}/graphql`, {
    method: 'POST',
    headers: { authorization: `Bearer ${THREADKEEP_KEY}`, 'content-type': 'application/json' },
    body: JSON.stringify({
      query: 'mutation ($input: AppendMessagesInput!) { appendMessages(input: $input) { __typename } }',
      variables: {
        input: { conversationId, idempotencyKey, messages: [{ role: 'SYSTEM', name: 'conductor', text }] },
      },
    }),
  });
  const [error] = (await response.json()).errors ?? [];
  // NOT_FOUND: the conversation was deleted. CONFLICT: an earlier delivery stored different text. Neither
  // needs a retry.
  if (error && !['NOT_FOUND', 'CONFLICT'].includes(error.extensions.code)) throw new Error(error.message);
}

/** Returns the HTTP response status. Any status other than 2xx causes a retry. */
async function handleDelivery(request) {
  const event = await readVerifiedEvent(request).catch(() => undefined);
  if (!event) return 401;
  const { conversationId, directive } = event.data;
  if (directive?.target === 'conductor' && directive.action === 'status') {
    // A redelivered event has the same `webhook-id`. Using it as the idempotency key stores the answer only
    // once.
    await appendMessage(
      conversationId,
      `Up for ${Math.round(process.uptime())} s.`,
      request.headers['webhook-id'],
    );
  }
  return 204;
}

const server = createServer((request, response) => {
  handleDelivery(request).then(
    (status) => response.writeHead(status).end(),
    (error) => {
      console.error(error.message);
      response.writeHead(500).end();
    },
  );
});
server.listen(Number(PORT), '127.0.0.1', () =>
  console.log(`Listening at http://127.0.0.1:${server.address().port}/`),
);
