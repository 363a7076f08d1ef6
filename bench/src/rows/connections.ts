import { promisify } from 'node:util';
import { loadKafkaClient } from '@headway/common';
import { connectClient } from '../clients/confluent.ts';
import { GroupMember } from '../clients/group-member.ts';
import { KafkaSocket } from '../clients/kafka-socket.ts';
import { messageValue } from '../data/message.ts';
import { startEmulator, TOPIC } from '../programs/emulator.ts';
import { secondsTaken } from '../rounds.ts';
import type { Contestant, Row } from '../row.ts';
import { Scope } from '../scope.ts';

const GROUP_SIZE = 10;
const MESSAGES_PER_PARTITION = 100;
const RATE = 'messages/s';

async function fill(scope: Scope, brokers: string, partitions: number): Promise<void> {
  const { Producer } = await loadKafkaClient();
  const producer = new Producer({ 'bootstrap.servers': brokers, 'batch.num.messages': 10, dr_cb: true });
  await connectClient(scope, producer);
  const value = Buffer.from(messageValue());
  for (let sent = 0; sent < partitions * MESSAGES_PER_PARTITION; sent++) {
    producer.produce(TOPIC, sent % partitions, value);
  }
  producer.setPollInterval(10);
  await promisify(producer.flush.bind(producer))(60_000);
}

/** Any error code, closed connection or idle member fails the row. */
function reading(groups: number, partitions: number, durationMs: number): Contestant {
  return async (scope) => {
    const { brokers, kafkaPort } = await startEmulator(scope, { dataDir: await scope.folder(), partitions });
    await Scope.run((filling) => fill(filling, brokers, partitions));
    const members: GroupMember[] = [];
    while (members.length < groups * GROUP_SIZE) {
      const socket = await KafkaSocket.open(kafkaPort);
      scope.defer(() => socket.close());
      members.push(new GroupMember(socket, `group-${members.length % groups}`));
    }
    await Promise.all(members.map((member) => member.join(GROUP_SIZE, partitions)));

    let messages = 0;
    const endMs = performance.now() + durationMs;
    async function keepReading(member: GroupMember) {
      do {
        const count = await member.read();
        if (count === 0) throw new Error('A fetch from a full partition came back empty.');
        messages += count;
      } while (performance.now() < endMs);
    }
    const seconds = await secondsTaken(() => Promise.all(members.map(keepReading)));
    return { [RATE]: messages / seconds };
  };
}

export const connections: Row = {
  name: 'connections',
  about: '1,000 connections in 100 groups read 200 partitions and commit, beside 100 in 10 groups',
  needs: [],
  maxRounds: 3,
  prepare: async (_, tiny) =>
    tiny
      ? { few: reading(1, 10, 100), many: reading(3, 10, 100) }
      : { few: reading(10, 200, 4000), many: reading(100, 200, 4000) },
  targets: [
    {
      label: 'Total rate with ten times the connections',
      of: ['many', RATE],
      over: ['few', RATE],
      atLeast: 0.7,
    },
  ],
};
