import { kinesis } from '../clients/kinesis.ts';
import type { Scope } from '../scope.ts';
import { freePort, Program } from './process.ts';

// Its own command listens on every interface, and takes half a second to create a stream on purpose.
const SOURCE = `
  const [port, path] = process.argv.slice(1);
  require('kinesalite')({ path, createStreamMs: 0 }).listen(Number(port), '127.0.0.1');
`;

/** kinesalite with one stream of one shard, in memory unless given a folder. Gives its address. */
export async function startKinesalite(scope: Scope, dataDir?: string): Promise<string> {
  const port = await freePort();
  const program = new Program(scope, [
    process.execPath,
    '-e',
    SOURCE,
    `${port}`,
    ...(dataDir ? [dataDir] : []),
  ]);
  const endpoint = `http://127.0.0.1:${port}`;
  await program.answered(() => kinesis(endpoint, 'CreateStream', { ShardCount: 1 }));
  await program.answered(async () => {
    const { text } = await kinesis(endpoint, 'DescribeStreamSummary', {});
    if (!text.includes('"ACTIVE"')) throw new Error('The stream is not active.');
  });
  return endpoint;
}
