import type {
  GroupOverview,
  GroupResults,
  Metadata,
  TopicPartition,
  TopicPartitionOffset,
} from '@confluentinc/kafka-javascript';
import { type Call, KafkaAdmin, type KafkaContext, KafkaError } from '@headway/common/kafka';

/** By the client's number for a group's state. It is 0, for unknown, on brokers older than Kafka 2.6. */
const HAS_MEMBERS = [null, true, true, true, false, false];

/** The service lacks one of Kafka's admin calls, or will not let this user make it. */
export class MissingCallError extends Error {
  override readonly name = 'MissingCallError';
}

/** Runs `work` with a connection that is closed afterwards. */
export async function withAdmin<Result>(
  context: KafkaContext,
  work: (admin: KafkaAdmin) => Promise<Result>,
): Promise<Result> {
  const admin = await KafkaAdmin.connect(context);
  return work(admin).finally(() => admin.close());
}

/** The partitions of one topic, or else of all but Kafka's own, in the order of their names. */
export async function partitionsByTopic(admin: KafkaAdmin, only?: string): Promise<Map<string, number[]>> {
  if (only !== undefined) return new Map([[only, await admin.partitions(only)]]);
  const { topics } = await ask<Metadata>(admin, 'Metadata', (timeout, done) => {
    admin.connection.client.getMetadata({ allTopics: true, timeout }, done);
  });
  return new Map(
    topics
      .filter(({ name, partitions }) => !name.startsWith('__') && partitions.length > 0)
      .sort((a, b) => a.name.localeCompare(b.name, 'en'))
      .map(({ name, partitions }) => [name, partitions.map(({ id }) => id).sort((a, b) => a - b)]),
  );
}

/**
 * Every group, and whether it has members. DescribeGroups would count them, but the client (1.11) crashes the
 * process when that call fails for a group.
 */
export async function membershipByGroup(admin: KafkaAdmin): Promise<Map<string, boolean | null>> {
  const groups = await ask<GroupOverview[]>(admin, 'ListGroups', (timeout, done) => {
    admin.client.listGroups({ timeout }, (failure, answer) =>
      done(failure ?? answer.errors[0], answer?.groups),
    );
  });
  return new Map(groups.map(({ groupId, state }) => [groupId, HAS_MEMBERS[state] ?? null]));
}

/** The offset that a group will read next, in those of the partitions that have one. */
export async function commitsOf(
  admin: KafkaAdmin,
  groupId: string,
  partitions: TopicPartition[],
): Promise<TopicPartitionOffset[]> {
  if (partitions.length === 0) return [];
  const [result] = await ask<GroupResults[]>(admin, 'OffsetFetch', (timeout, done) => {
    admin.client.listConsumerGroupOffsets([{ groupId, partitions }], { timeout }, (failure, answers) => {
      done(failure ?? answers[0]?.error, answers);
    });
  });
  return result?.partitions.filter(({ offset }) => offset >= 0) ?? [];
}

async function ask<Result>({ connection }: KafkaAdmin, name: string, call: Call<Result>): Promise<Result> {
  try {
    return await connection.ask(call);
  } catch (error) {
    if (!(error instanceof KafkaError && error.kind === 'forbidden')) throw error;
    throw new MissingCallError(`This service lacks the admin call ${name}, or forbids it. ${error.message}.`);
  }
}
