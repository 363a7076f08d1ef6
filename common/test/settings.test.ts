import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  hideSecrets,
  loadSettings,
  parseDotenv,
  parseSettings,
  readDotenv,
  readSettings,
  VARIABLE_NAMES,
} from '../src/index.ts';

function fileWith(content) {
  const folder = mkdtempSync(join(tmpdir(), 'headway-settings-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'file'), content);
  return join(folder, 'file');
}

function problemsOf(variables, needs) {
  try {
    parseSettings(variables, needs);
    return [];
  } catch (error) {
    expect(error.exitCode).toBe(78);
    return error.problems.map((problem) => problem.split(' ')[0]);
  }
}

describe('a .env', () => {
  test.each([
    ['A=ab#cd', 'ab#cd'],
    ["A='ab#cd", "'ab#cd"],
    ['A=#ab##cd#', '#ab##cd#'],
    ['A=ab#cd # a comment # more', 'ab#cd'],
    ['export A = ab#cd\r', 'ab#cd'],
    ['A="ab #cd"# a comment', 'ab #cd'],
    ["A='ab #cd'", 'ab #cd'],
    ['A=a(b)[c]:d;e<f=g$h', 'a(b)[c]:d;e<f=g$h'],
    ['# A=old\rA=ab#cd\rB=1', 'ab#cd'],
    // biome-ignore lint/suspicious/noTemplateCurlyInString: python-dotenv's own syntax
    ['USER=me\nA=tenancy/${USER}/pool', 'tenancy/me/pool'],
  ])('reads %j as %j', (text, value) => {
    expect(parseDotenv(text).A).toBe(value);
  });

  test('may start with a byte order mark', () => {
    expect(readDotenv(fileWith('\ufeffA=1'))).toEqual({ A: '1' });
  });

  test('that is missing, or is not UTF-8, is named', () => {
    expect(() => readDotenv('absent.env')).toThrow(/absent\.env/);
    expect(() => readDotenv(fileWith(Buffer.from('\ufeffA=1', 'utf16le')))).toThrow(/UTF-8/);
  });

  test('fills a reference from the environment first', () => {
    vi.stubEnv('TOKEN', 'ab#cd');
    onTestFinished(() => vi.unstubAllEnvs());
    expect(readDotenv(fileWith(`TOKEN=old\nA=\${TOKEN}`)).A).toBe('ab#cd');
  });

  test('gives way to the environment, unless that is blank', () => {
    vi.stubEnv('TFL_MODE', 'tube').stubEnv('KAFKA_TOPIC', '');
    onTestFinished(() => vi.unstubAllEnvs());
    const dotenv = fileWith('TFL_MODE=dlr\nKAFKA_TOPIC=mine');
    expect(readSettings({ dotenv })).toMatchObject({
      settings: { TFL_MODE: ['tube'], KAFKA_TOPIC: 'mine' },
      overridden: ['TFL_MODE'],
    });
  });

  test('gets a warning for each near miss of a name, also beside the errors', () => {
    const dotenv = fileWith('KAFKA_TOPICS=a\ntfl_lines=1\nKAFKA_USER=b\nGOPROXY=c\nKAFKA_HOME=d\nTFL=e');
    const meant = readSettings({ dotenv }).warnings.map((warning) => warning.match(/(\w+)\?$/)[1]);
    expect(meant).toEqual(['KAFKA_TOPIC', 'TFL_LINES', 'KAFKA_USERNAME']);
    expect(() => readSettings({ dotenv, needs: ['kafka'] })).toThrow(/is not set.*KAFKA_USER is not a/s);
  });

  test('may name a proxy in lower case, and its password is a secret', () => {
    vi.stubEnv('HTTPS_PROXY', '').stubEnv('https_proxy', '');
    onTestFinished(() => vi.unstubAllEnvs());
    const { HTTPS_PROXY } = loadSettings({ dotenv: fileWith('https_proxy=me:PLANTED@127.0.0.1:9') });
    expect(HTTPS_PROXY.reveal()).toBe('http://me:PLANTED@127.0.0.1:9');
    expect(hideSecrets('no PLANTED')).toBe('no [secret]');
  });
});

describe('settings', () => {
  test.each([
    ['TFL_RETRIES', '1.5'],
    ['DEDUP_MAX_IDS', '500,000'],
    ['DEDUP_MAX_IDS', '500.000'],
    ['POLL_INTERVAL_SEC', '2,5'],
    ['POLL_INTERVAL_SEC', '0'],
    ['TFL_COUNT', '0'],
    ['TFL_MODE', 'bus/../x'],
    ['TFL_LINES', '24 29'],
    ['TFL_LINES', ','],
    ['TFL_STOPS', '../x'],
    ['HTTP_PROXY', 'http://a b'],
    ['TFL_APP_KEY', '“abc”'],
    ['TFL_BASE_URL', 'http://127.0.0.1/?app_key=x'],
    ['KAFKA_BOOTSTRAP_SERVERS', 'https://127.0.0.1:9092'],
    ['KAFKA_BOOTSTRAP_SERVERS', '127.0.0.1:99999'],
    ['KAFKA_SECURITY_PROTOCOL', 'TLS'],
    ['KAFKA_SSL_CA_LOCATION', 'absent.pem'],
    ['KAFKA_SSL_CA_LOCATION', 'package.json'],
    ['KAFKA_PASSWORD_FILE', 'absent'],
  ])('refuse %s=%s by name', (name, value) => {
    expect(problemsOf({ [name]: value })).toEqual([name]);
  });

  test('report every problem at once, and ask for a login only where there is one', () => {
    expect(
      problemsOf({ LOG_LEVEL: 'loud', KAFKA_SECURITY_PROTOCOL: 'plaintext' }, ['kafka', 'rest']),
    ).toEqual(['LOG_LEVEL', 'KAFKA_BOOTSTRAP_SERVERS', 'OCI_STREAMING_ENDPOINT', 'OCI_STREAM_ID']);
  });

  test("take Python's spellings, and no wait for a source on loopback", () => {
    const variables = {
      LOG_LEVEL: 'WARNING',
      TFL_BACKOFF_START: '1.0',
      DEDUP_MAX_IDS: '500_000',
      POLL_INTERVAL_SEC: '0',
    };
    expect(parseSettings({ ...variables, TFL_BASE_URL: 'http://localhost:9/' })).toMatchObject({
      LOG_LEVEL: 'warn',
      TFL_BACKOFF_START: 1,
      DEDUP_MAX_IDS: 500_000,
      POLL_INTERVAL_SEC: 0,
      TFL_BASE_URL: 'http://localhost:9',
    });
  });

  test('read a secret from its file, and an empty file as no secret', () => {
    const settings = parseSettings({
      KAFKA_PASSWORD_FILE: fileWith('a #b\r\n'),
      TFL_APP_KEY_FILE: fileWith(''),
    });
    expect([settings.KAFKA_PASSWORD.reveal(), settings.TFL_APP_KEY]).toEqual(['a #b', undefined]);
    expect(problemsOf({ KAFKA_PASSWORD_FILE: fileWith('\n') }, ['kafka'])).toContain('KAFKA_PASSWORD');
    expect(problemsOf({ TFL_APP_KEY_FILE: fileWith('primary\nsecondary\n') })).toEqual(['TFL_APP_KEY_FILE']);
  });

  test('take lists of ids in any case and order, with or without spaces', () => {
    expect(
      parseSettings({ TFL_LINES: 'N29, 24,n29,', TFL_STOPS: '490005524f', TFL_MODE: 'Tube ,bus' }),
    ).toMatchObject({
      TFL_LINES: ['24', 'n29'],
      TFL_STOPS: ['490005524F'],
      TFL_MODE: ['bus', 'tube'],
    });
  });

  test("keep state in STATE_DIR, else systemd's folder, else .headway", () => {
    const given = [{ STATE_DIR: 'a', STATE_DIRECTORY: 'b' }, { STATE_DIRECTORY: 'b' }, {}];
    expect(given.map((variables) => parseSettings(variables).STATE_DIR)).toEqual(['a', 'b', '.headway']);
  });

  test('are all in the manual and in .env.example, whose commented values are the defaults', () => {
    const [manual, example] = ['docs/settings.md', '.env.example'].map((path) =>
      readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8'),
    );
    expect(
      VARIABLE_NAMES.filter((name) => !manual.includes(`\`${name}\``) || !example.includes(`${name}=`)),
    ).toEqual([]);
    expect(parseSettings(parseDotenv(example.replace(/^# (?=\w+=)/gm, '')))).toEqual(parseSettings({}));
  });
});
