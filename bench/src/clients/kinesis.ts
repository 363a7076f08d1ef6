import { call, type Reply } from './http.ts';
import type { RestStream } from './rest-stream.ts';

const StreamName = 'bench';

export function kinesis(endpoint: string, action: string, input: object): Promise<Reply> {
  return send(endpoint, action, JSON.stringify({ StreamName, ...input }));
}

export function kinesisStream(endpoint: string): RestStream {
  return {
    preparePut(values) {
      const body = JSON.stringify({
        StreamName,
        Records: values.map((Data) => ({ PartitionKey: 'key', Data })),
      });
      return async () => {
        const { Records, FailedRecordCount } = JSON.parse((await send(endpoint, 'PutRecords', body)).text);
        return Records.length - FailedRecordCount;
      };
    },

    async openReader(Limit) {
      const start = { ShardId: 'shardId-000000000000', ShardIteratorType: 'TRIM_HORIZON' };
      let { ShardIterator } = JSON.parse((await kinesis(endpoint, 'GetShardIterator', start)).text);
      return async () => {
        const page = JSON.parse((await kinesis(endpoint, 'GetRecords', { ShardIterator, Limit })).text);
        ShardIterator = page.NextShardIterator;
        return page.Records.length;
      };
    },
  };
}

/** kinesalite wants the signature's headers, but does not check them. */
function send(endpoint: string, action: string, body: string): Promise<Reply> {
  return call(endpoint, body, {
    'content-type': 'application/x-amz-json-1.1',
    'x-amz-target': `Kinesis_20131202.${action}`,
    'x-amz-date': '20260101T000000Z',
    authorization: 'AWS4-HMAC-SHA256 Credential=none, Signature=none, SignedHeaders=none',
  });
}
