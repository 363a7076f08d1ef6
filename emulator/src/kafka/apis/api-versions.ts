import { idempotenceRefusal } from '../../streams/index.ts';
import { api } from '../api.ts';
import { message } from '../wire/message.ts';
import { errorCode, throttleTimeMs } from '../wire/shared-fields.ts';
import { int16, list, string } from '../wire/types.ts';

// v1 adds the throttle time, v2 is answered before a throttle, v3 names the client's software, and v4 mends a
// field that is not sent here.
export const ApiVersions = message({
  name: 'ApiVersions',
  key: 18,
  versions: [0, 4],
  flexibleSince: 3,
  request: { softwareName: string.since(3), softwareVersion: string.since(3) },
  response: {
    errorCode,
    apis: list({ key: int16, firstVersion: int16, lastVersion: int16 }),
    throttleTimeMs: throttleTimeMs.since(1),
  },
});

/** Lists the registered APIs. */
export const apiVersions = api(ApiVersions, {
  isOpenBeforeLogin: true,
  handle(_request, { service, session: { broker } }) {
    // Most idempotent producers give up on reading this reply, and send nothing that could be refused and explained.
    if (!broker.hasExplainedIdempotence && idempotenceRefusal(service.limits)) {
      broker.hasExplainedIdempotence = true;
      service.logger.info(
        'As on OCI, Kafka clients are not offered InitProducerId. A producer that fails at its start needs enable.idempotence=false.',
      );
    }
    return { apis: broker.offered };
  },
});
