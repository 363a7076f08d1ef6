import { api } from '../api.ts';
import { KafkaRefusal } from '../errors.ts';
import { message } from '../wire/message.ts';
import { authorizedOperations, errorCode, errorMessage, throttleTimeMs } from '../wire/shared-fields.ts';
import { boolean, int8, int32, list, nullableString, string } from '../wire/types.ts';
import { clusterOf } from './metadata.ts';

const BROKERS = 1;

// v1 can ask for the controllers in place of the brokers.
export const DescribeCluster = message({
  name: 'DescribeCluster',
  key: 60,
  versions: [0, 1],
  flexibleSince: 0,
  request: { includeAuthorizedOperations: boolean, endpointType: int8.since(1).or(BROKERS) },
  response: {
    throttleTimeMs,
    errorCode,
    errorMessage,
    endpointType: int8.since(1).or(BROKERS),
    clusterId: string.or(''),
    controllerId: int32.or(-1),
    brokers: list({ nodeId: int32, host: string, port: int32, rack: nullableString.or(null) }).or([]),
    authorizedOperations,
  },
});

/** Metadata without the topics. Since Metadata 11, only this tells what a client may do to the cluster. */
export const describeCluster = api(DescribeCluster, {
  intent: () => ({ operation: 'metadata' }),
  handle: ({ includeAuthorizedOperations, endpointType }, exchange) =>
    exchange.attempt(() => {
      if (endpointType !== BROKERS) {
        throw new KafkaRefusal('MISMATCHED_ENDPOINT_TYPE', 'This is a broker: use bootstrap.servers.');
      }
      return clusterOf(exchange.session, includeAuthorizedOperations);
    }),
});
