import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { startEmulator } from '@headway/emulator';
import { linesOf, test } from '../../testing/headway.ts';
import { produceBoards } from './support/flow.ts';

test('kcat reads over SASL_SSL what the producer wrote', async ({
  headway,
  folder,
  expect,
  onTestFinished,
}) => {
  const emulator = await startEmulator({ streams: ['tfl-stream-pool/tfl-arrivals:1'] });
  onTestFinished(() => emulator.close());
  const env = emulator.env();
  const { values } = await produceBoards(headway, env);

  const config = join(folder, 'kcat.conf');
  writeFileSync(
    config,
    `bootstrap.servers=${env.KAFKA_BOOTSTRAP_SERVERS}
security.protocol=SASL_SSL
ssl.ca.location=${env.KAFKA_SSL_CA_LOCATION}
sasl.mechanisms=PLAIN
sasl.username=${env.KAFKA_USERNAME}
sasl.password=${env.KAFKA_PASSWORD}
`,
  );
  const flags = ['-F', config, '-C', '-t', env.KAFKA_TOPIC, '-o', 'beginning', '-e', '-f', '%o %k %s\n'];
  const { stdout } = await promisify(execFile)('kcat', flags, { timeout: 45_000 });

  expect(linesOf(stdout)).toEqual(
    values.map((value, offset) => `${offset} ${JSON.parse(value).id} ${value}`),
  );
});
