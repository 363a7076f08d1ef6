import { api } from '../api.ts';
import { message } from '../wire/message.ts';
import { errorCode, throttleTimeMs } from '../wire/shared-fields.ts';
import { int16, list, string } from '../wire/types.ts';
import { InitProducerId } from './init-producer-id.ts';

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
    const isOci = service.limits.profile === 'oci';
    // Most idempotent producers give up on reading this reply, and send nothing that could be refused and explained.
    if (isOci && !broker.hasExplainedIdempotence) {
      broker.hasExplainedIdempotence = true;
      service.logger.info(
        'As on OCI, Kafka clients are not offered InitProducerId. A producer that fails at its start needs enable.idempotence=false.',
      );
    }
    const offered = [...broker.apis.values()].filter(
      ({ message }) => !isOci || message.key !== InitProducerId.key,
    );
    return {
      apis: offered.map(({ message: { key, firstVersion, lastVersion }, advertisedSince }) => ({
        key,
        firstVersion: advertisedSince ?? firstVersion,
        lastVersion,
      })),
    };
  },
});
