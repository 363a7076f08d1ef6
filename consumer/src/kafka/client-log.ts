import type { KafkaConsumer } from '@confluentinc/kafka-javascript';
import type { Logger } from '@headway/common';

const SYSLOG_WARNING = 4;
const WARNING_INTERVAL_MS = 60_000;
/** The reader has its own words for an offset that is not held. */
const UNWANTED_KINDS = new Set(['CONFWARN', 'OFFSET']);

/** Passes librdkafka's warnings on. In an outage it fails again and again, so each kind is rationed. */
export function passOnWarnings(client: KafkaConsumer, logger: Logger): void {
  const nextWarningMs = new Map<string, number>();
  client.on('event.log', ({ severity, fac: kind, message }) => {
    if (severity > SYSLOG_WARNING || UNWANTED_KINDS.has(kind)) return;
    if (performance.now() < (nextWarningMs.get(kind) ?? 0)) return;
    nextWarningMs.set(kind, performance.now() + WARNING_INTERVAL_MS);
    logger.warn(`Kafka client: ${message.replace(/^\[thrd:.*?\]: /, '')}`);
  });
}
