import { api } from '../api.ts';
import { InitProducerId } from '../messages/records.ts';
import { ApiVersions } from '../messages/session.ts';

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
