import { readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { expect } from 'vitest';
import { test } from '../../../testing/headway.ts';
import { serverSettings } from '../../src/deploy/server-settings.ts';
import { REPOSITORY } from './support/programs.ts';

const LOGIN = { KAFKA_BOOTSTRAP_SERVERS: '127.0.0.1:9', KAFKA_USERNAME: 'a/b/c', KAFKA_PASSWORD: 'token#1' };
const SOME_FILE = `${REPOSITORY}LICENSE`;

test("the server gets the product's own settings only, with the secrets apart", () => {
  const laptop = {
    PATH: '/bin',
    AWS_SECRET_ACCESS_KEY: 'other',
    STATE_DIR: '/home/me',
    OCI_CONFIG_FILE: '~/.oci',
  };
  expect(serverSettings({ ...LOGIN, ...laptop, TFL_COUNT: '-1' })).toEqual({
    settings: 'TFL_COUNT="-1"\nKAFKA_BOOTSTRAP_SERVERS="127.0.0.1:9"\nKAFKA_USERNAME="a/b/c"\n',
    KAFKA_PASSWORD: 'token#1',
    TFL_APP_KEY: '',
  });
});

test('a setting that names a file is sent as its content', ({ folder }) => {
  const ca = join(folder, 'ca.pem');
  writeFileSync(ca, rootCertificates[0]);
  const files = serverSettings({ ...LOGIN, TFL_APP_KEY_FILE: SOME_FILE, KAFKA_SSL_CA_LOCATION: ca });
  expect(files.TFL_APP_KEY).toBe(readFileSync(SOME_FILE, 'utf8').trim());
  expect(files['kafka-ca.pem']).toEqual(readFileSync(ca));
  for (const path of [SOME_FILE, ca]) expect(files.settings).not.toContain(path);
});

test.each([
  ['KAFKA_PASSWORD', ''],
  ['TFL_RETRIES', 'many'],
  ['LOG_LEVEL', 'warn'],
  ['KAFKA_SSL_CA_LOCATION', tmpdir()],
])('a %s that cannot work on the server is refused by name', (name, value) => {
  expect(() => serverSettings({ ...LOGIN, [name]: value })).toThrow(
    expect.objectContaining({ exitCode: 78, message: expect.stringContaining(name) }),
  );
});
