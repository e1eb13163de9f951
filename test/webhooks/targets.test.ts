// Requests go only to receivers that this file starts. Other addresses are only classified.
import { describe, expect, onTestFinished, test } from 'vitest';
import { WebhookSender } from '../../api/webhooks/sender.ts';
import { TargetPolicy } from '../../api/webhooks/targets.ts';
import { startReceiver } from '../support/receiver.ts';

const resolveToLoopback = async () => ['127.0.0.1'];

function createSender(allowed: string[], { resolve = resolveToLoopback, timeoutMs = 30_000 } = {}) {
  const sender = new WebhookSender(new TargetPolicy(allowed, resolve), timeoutMs);
  onTestFinished(() => sender.close());
  return (url: string) => sender.send({ id: 'one', url, secret: 'whsec_c2VjcmV0', body: '{}' });
}

describe('classifying an address', () => {
  const policy = new TargetPolicy([], resolveToLoopback);

  test.each(
    `0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.0.1 172.16.0.1 192.168.1.1 198.18.0.1 224.0.0.1 255.255.255.255
     :: ::1 ::7f00:1 ::ffff:10.1.2.3 ::ffff:a01:203 64:ff9b::a01:203 2002:a01:203:: fc00::1 fe80::1 fec0::1 ff02::1`.split(
      /\s+/,
    ),
  )('%s is not public', (address) => expect(policy.isAddressAllowed(address)).toBe(false));

  test.each(['11.0.0.1', '172.32.0.1', '::ffff:11.0.0.1', '2a00::1'])('%s is public', (address) =>
    expect(policy.isAddressAllowed(address)).toBe(true),
  );

  test('allow-listed ranges do not allow adjacent addresses', () => {
    const permissivePolicy = new TargetPolicy(['10.1.0.0/16', 'fd00::1'], resolveToLoopback);
    const addresses = ['10.1.9.9', '::ffff:10.1.9.9', 'fd00::1', '10.2.0.1', 'fd00::2'];
    expect(addresses.filter((address) => permissivePolicy.isAddressAllowed(address))).toEqual(
      addresses.slice(0, 3),
    );
  });

  test.each(['ftp://hooks.test/', 'hooks.test', 'https://me:pass@hooks.test/', 'http://[::1]/'])(
    '%s is not a valid webhook URL',
    (url) =>
      expect(() => policy.validateUrl(url)).toThrow(expect.objectContaining({ code: 'BAD_USER_INPUT' })),
  );
});

describe('sending', () => {
  test.each([
    'hooks.test',
    'localhost',
    '127.0.0.1',
    '127.1',
    '2130706433',
    '0x7f.0.0.1',
    '[::ffff:127.0.0.1]',
  ])('loopback written as %s gets no connection', async (host) => {
    const receiver = await startReceiver();
    const result = await createSender([])(`http://${host}:${receiver.port}/`);
    expect([result, receiver.connections]).toEqual([
      { error: expect.stringContaining('not a public address') },
      0,
    ]);
  });

  test.each(['hooks.test', '127.0.0.1', '127.0.0.0/8'])(
    'allow-listing %s permits the request',
    async (allowed) => {
      const receiver = await startReceiver();
      expect(await createSender([allowed])(`http://hooks.test:${receiver.port}/`)).toEqual({
        responseStatus: 204,
      });
    },
  );

  test('allowing a name allows no other name for its address', async () => {
    const receiver = await startReceiver();
    const sendRequest = createSender(['hooks.test']);
    await sendRequest(`http://hooks.test:${receiver.port}/`);
    expect((await sendRequest(`http://other.test:${receiver.port}/`)).error).toContain(
      'not a public address',
    );
    expect(receiver.requests).toHaveLength(1);
  });

  test('a name is resolved once for each connection', async () => {
    const receiver = await startReceiver(
      (_received, response) => void response.setHeader('connection', 'close').end(),
    );
    const dnsResults = [['127.0.0.1'], []];
    const sendRequest = createSender(['127.0.0.1'], { resolve: async () => dnsResults.shift()! });
    const url = `http://hooks.test:${receiver.port}/`;
    expect([await sendRequest(url), await sendRequest(url)]).toEqual([
      { responseStatus: 200 },
      { error: 'hooks.test was not found in DNS.' },
    ]);
  });

  test('a redirect is a failure, and is not followed', async () => {
    const receiver = await startReceiver(
      (_received, response) => void response.writeHead(307, { location: '/next' }).end(),
    );
    expect((await createSender(['127.0.0.1'])(receiver.url)).error).toContain('Redirects are not followed');
    expect(receiver.requests.map(({ path }) => path)).toEqual(['/hook']);
  });

  test('a timeout is a failure, and an oversized response body is aborted', async () => {
    const receiver = await startReceiver(() => {});
    expect((await createSender(['127.0.0.1'], { timeoutMs: 50 })(receiver.url)).error).toContain(
      'did not answer',
    );
    receiver.answer = (_received, response) => void response.write('x'.repeat(200_000));
    expect(await createSender(['127.0.0.1'], { timeoutMs: 600_000 })(receiver.url)).toEqual({
      responseStatus: 200,
    });
  });

  test('a request is retried if the receiver closes a keep-alive connection', async () => {
    const receiver = await startReceiver((_received, response) =>
      receiver.requests.length === 2 ? void response.destroy() : 204,
    );
    const sendRequest = createSender(['127.0.0.1']);
    await sendRequest(receiver.url);
    await new Promise(setImmediate);
    expect(await sendRequest(receiver.url)).toEqual({ responseStatus: 204 });
  });
});
