import { Fetch, Metadata } from '@headway/emulator/kafka-wire';
import { control, longestStallMs } from '../clients/control.ts';
import { call } from '../clients/http.ts';
import { KafkaSocket } from '../clients/kafka-socket.ts';
import { type EmulatorProcess, STREAM_ID, startEmulator, TOPIC } from '../programs/emulator.ts';
import { requireCount } from '../rounds.ts';
import type { Contestant, Row } from '../row.ts';
import type { Scope } from '../scope.ts';

const CREATE = 'CPU ms per create';
const FETCH = 'CPU ms per fetch by id';
const LIST = 'CPU ms per list by name';
const UPKEEP = 'CPU ms per upkeep';
const STALL = 'longest stall in upkeep ms';
const MEMORY = 'peak MB';
const UPKEEPS = 10;

/** Gives the way to make a stream in the benchmark's pool, which resolves with its address. */
async function creator({ endpoint }: EmulatorProcess): Promise<(name: string) => Promise<string>> {
  const url = `${endpoint}/20180418/streams`;
  const { streamPoolId } = JSON.parse((await call(`${url}/${STREAM_ID}`)).text);
  return async (name) => {
    const { text } = await call(url, JSON.stringify({ name, partitions: 1, streamPoolId }));
    return `${url}/${JSON.parse(text).id}`;
  };
}

async function fetcherById(scope: Scope, { kafkaPort }: EmulatorProcess): Promise<() => Promise<void>> {
  const socket = await KafkaSocket.open(kafkaPort);
  scope.defer(() => socket.close());
  const known = await socket.ask<{ topics: { id: string }[] }>(Metadata, 12, { topics: [{ name: TOPIC }] });
  const topics = known.topics.map(({ id }) => ({
    id,
    partitions: [{ index: 0, offset: 0, maxBytes: 1000 }],
  }));
  return async () => {
    const reply = await socket.ask<{ topics: { partitions: { errorCode: number }[] }[] }>(Fetch, 13, {
      topics,
    });
    requireCount('errors', reply.topics[0]?.partitions[0]?.errorCode ?? 1, 0);
  };
}

function among(count: number, calls: number): Contestant {
  return async (scope) => {
    const emulator = await startEmulator(scope);
    async function cpuMsEach(times: number, work: (index: number) => Promise<unknown>) {
      const beforeSec = emulator.program.cpuSeconds();
      for (let index = 0; index < times; index++) await work(index);
      return ((emulator.program.cpuSeconds() - beforeSec) * 1000) / times;
    }
    const create = await creator(emulator);
    await cpuMsEach(count - calls, (index) => create(`early-${index}`));
    const createMs = await cpuMsEach(calls, (index) => create(`late-${index}`));
    const fetchMs = await cpuMsEach(4 * calls, await fetcherById(scope, emulator));
    const named = `${emulator.endpoint}/20180418/streams?compartmentId=ocid1.compartment.oc1..emulator&name=late-0`;
    const listMs = await cpuMsEach(4 * calls, async () =>
      requireCount('streams', JSON.parse((await call(named)).text).length, 1),
    );
    // Each move of the clock runs the upkeep that otherwise comes every five seconds.
    const upkeeps = () => cpuMsEach(UPKEEPS, () => control(emulator, 'POST', 'clock', { advanceMs: 1 }));
    const upkeepMs = await upkeeps();
    return {
      [CREATE]: createMs,
      [FETCH]: fetchMs,
      [LIST]: listMs,
      [UPKEEP]: upkeepMs,
      [STALL]: await longestStallMs(emulator, upkeeps),
    };
  };
}

export const manyStreams: Row = {
  name: 'many-streams',
  about: 'the cost of a call among 10,000 streams, beside 1,000',
  needs: ['linux'],
  maxRounds: 3,
  prepare: async (_, tiny) =>
    tiny
      ? { few: among(110, 100), many: among(200, 100) }
      : { few: among(1000, 500), many: among(10_000, 500) },
  targets: [
    {
      label: 'A create among ten times the streams',
      of: ['many', CREATE],
      over: ['few', CREATE],
      atMost: 1.5,
    },
    { label: 'A fetch by topic id, the same', of: ['many', FETCH], over: ['few', FETCH], atMost: 1.5 },
    { label: 'A look-up by name, the same', of: ['many', LIST], over: ['few', LIST], atMost: 1.5 },
    { label: 'Longest stall in upkeep, in ms', of: ['many', STALL], atMost: 200 },
  ],
};

function churning(count: number): Contestant {
  return async (scope) => {
    const emulator = await startEmulator(scope);
    const create = await creator(emulator);
    for (let index = 0; index < count; index++) {
      const url = await create(`brief-${index}`);
      await call(`${url}/messages`, JSON.stringify({ messages: [{ value: btoa('value') }] }));
      await call(`${url}/groupCursors`, JSON.stringify({ groupName: 'readers', type: 'TRIM_HORIZON' }));
      await call(url, undefined, {}, 'DELETE');
    }
    return { [MEMORY]: emulator.program.peakMemoryMB() };
  };
}

export const streamChurn: Row = {
  name: 'stream-churn',
  about: '50,000 streams are made, used and deleted, one after another, beside 5,000',
  needs: ['linux'],
  maxRounds: 1,
  prepare: async (_, tiny) => ({ few: churning(tiny ? 10 : 5000), many: churning(tiny ? 20 : 50_000) }),
  targets: [
    {
      label: 'Peak memory after ten times as many',
      of: ['many', MEMORY],
      over: ['few', MEMORY],
      atMost: 1.25,
    },
  ],
};
