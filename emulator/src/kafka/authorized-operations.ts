// There are no ACLs, so as on a Kafka with no authorizer, a client may do all that a kind of resource supports.

/** Kafka's code for each operation is its bit in the reply. */
const [READ, WRITE, CREATE, DELETE, ALTER, DESCRIBE] = [3, 4, 5, 6, 7, 8];
const [CLUSTER_ACTION, DESCRIBE_CONFIGS, ALTER_CONFIGS, IDEMPOTENT_WRITE] = [9, 10, 11, 12];

const SUPPORTED = {
  topic: [READ, WRITE, CREATE, DELETE, ALTER, DESCRIBE, DESCRIBE_CONFIGS, ALTER_CONFIGS],
  group: [READ, DELETE, DESCRIBE],
  cluster: [CREATE, ALTER, DESCRIBE, CLUSTER_ACTION, DESCRIBE_CONFIGS, ALTER_CONFIGS, IDEMPOTENT_WRITE],
};

export function operationsOn(kind: keyof typeof SUPPORTED, isRequested: boolean): number | undefined {
  return isRequested ? SUPPORTED[kind].reduce((bits, code) => bits | (1 << code), 0) : undefined;
}
