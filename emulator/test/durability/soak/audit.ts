import { type Clients, messagesIn } from '../clients.ts';
import type { History } from './history.ts';
import { PARTITIONS, TOPIC } from './load.ts';

/** Reads everything back, and adds a finding for each promise that was broken. */
export async function audit(clients: Clients, streamId: string, history: History) {
  const unseen = new Set(history.messages.keys());
  for (let partition = 0; partition < PARTITIONS; partition++) {
    let expected = 0;
    for await (const { offset, value } of messagesIn(clients, streamId, partition)) {
      if (offset !== expected)
        history.findings.push(`Partition ${partition} goes from ${expected - 1} to ${offset}`);
      expected = offset + 1;
      history.noteMessage(partition, offset, value);
      unseen.delete(`${partition}:${offset}`);
    }
  }
  for (const place of unseen) history.findings.push(`The message at ${place} is lost`);

  const kafkaAdmin = clients.kafka.admin();
  await kafkaAdmin.connect();
  // KafkaJS learns of the broker here, or else on a retry.
  await kafkaAdmin.listTopics();
  for (const [groupId, commits] of history.commits) {
    const [{ partitions }] = await kafkaAdmin.fetchOffsets({ groupId, topics: [TOPIC] });
    for (const { partition, offset } of partitions) {
      if (Number(offset) >= (commits.get(partition) ?? -1)) continue;
      history.findings.push(
        `${groupId} committed ${commits.get(partition)} on ${partition}, and has ${offset}`,
      );
    }
  }
  await kafkaAdmin.disconnect();

  for (const [id, state] of history.streams) {
    const found = await clients.admin.getStream({ streamId: id }).then(
      ({ stream }) => stream.lifecycleState,
      (error) => error.message,
    );
    if (found !== state) history.findings.push(`${id} should be ${state}, and is: ${found}`);
  }
}
