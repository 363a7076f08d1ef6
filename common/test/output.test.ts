import { inspect } from 'node:util';
import { expect, test, vi } from 'vitest';
import {
  createLogger,
  loadKafkaClient,
  parseSettings,
  Secret,
  terminalJson,
  terminalText,
} from '../src/index.ts';
import { explainRefusedLogin, isLoginRefused } from '../src/kafka/login.ts';

vi.mock('@confluentinc/kafka-javascript', () => {
  throw new Error('Could not locate the bindings file');
});

test('a secret shows in no form of printing', () => {
  const secret = new Secret('abc');
  expect([`${secret}`, inspect(secret, { showHidden: true }), JSON.stringify(secret)].join()).not.toMatch(
    'abc',
  );
});

test("the log hides a secret that someone else's text has echoed", () => {
  const token = new Secret('to"ken#PLANTED').reveal();
  let written = '';
  const logger = createLogger('info', { write: (line) => (written += line) });
  logger.error({ err: new Error(token), url: `/?key=${encodeURIComponent(token)}` }, `refused ${token}`);
  expect(JSON.parse(written).msg).toBe('refused [secret]');
  expect(written).not.toMatch('PLANTED');
});

test("the log keeps its fields' names and its numbers, whatever the password spells", () => {
  for (const password of ['partition', '123456']) new Secret(password);
  let written = '';
  createLogger('info', { write: (line) => (written += line) }).info({ partition: 123456 }, 'not 123456');
  expect(JSON.parse(written)).toMatchObject({ partition: 123456, msg: 'not [secret]' });
});

test('text for a terminal loses its controls, and JSON keeps its meaning without them', () => {
  const hostile = 'Café\u001b[2J\u001b]0;title\u0007\r\n\u202estop\u009b';
  expect(terminalText(hostile)).toBe('Café stop ');
  const json = terminalJson(JSON.stringify(hostile));
  expect(json).toMatch(/^[ -~é]+$/);
  expect(JSON.parse(json)).toBe(hostile);
});

test.each([
  ['me@example.com', /Yours has 1 part/],
  ['acme/me/ocid1.stream.oc1..x', /must be the stream pool's OCID/],
  ['ocid1.tenancy.oc1..x/me/ocid1.streampool.oc1..x', /by name, not by OCID/],
  ['acme/Default/me/ocid1.streampool.oc1..x', /tenancy "acme", domain "Default", user "me"/],
])('a refused login as %s is explained', (KAFKA_USERNAME, explanation) => {
  expect(explainRefusedLogin(parseSettings({ KAFKA_USERNAME }))).toMatch(explanation);
});

test('a connection that is lost during the login is not a refusal', () => {
  const messages = [
    'authentication failure',
    'sasl_ssl://b:9092/1: SASL authentication error: Authentication failed (after 5ms in state AUTH_REQ)',
    'sasl_ssl://b:9092/1: SASL authentication error: SaslAuthenticateRequest failed: Local: Broker transport failure',
  ];
  expect(messages.map((message) => isLoginRefused({ message }))).toEqual([true, true, false]);
});

test('a missing Kafka client says how to get it', async () => {
  await expect(loadKafkaClient()).rejects.toThrow(/npm run setup.*CKJS_LINKING=dynamic/);
});
