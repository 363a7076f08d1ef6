import type { Logger } from '@headway/common';

const SYSLOG_WARNING = 4;
const WARNING_INTERVAL_MS = 60_000;

/** Passes librdkafka's log on. In an outage it fails many times a second, so each kind of warning is rationed. */
export class ClientLog {
  /** Why a connection last failed. The client's own errors say "transport failure" whatever happened. */
  lastFailure: string | undefined;
  private readonly nextWarningMs = new Map<string, number>();

  constructor(private readonly logger: Logger) {}

  add({ severity, fac: kind, message }: { severity: number; fac: string; message: string }): void {
    const text = message.replace(/^\[thrd:.*?\]: /, '');
    if (kind === 'FAIL') this.lastFailure = text;
    // The client can raise this as an error instead, but drops any error that follows messages in a batch.
    if (kind === 'OFFSET' && /out of range/i.test(text)) {
      this.logger.error(
        'Fell behind retention (or the stream was made anew): unread messages are gone. ' +
          `Going on from the oldest one held. ${text}`,
      );
    } else if (severity <= SYSLOG_WARNING && kind !== 'CONFWARN') {
      this.warn(kind, `Kafka client: ${text}`);
    } else {
      this.logger.debug(`Kafka client: ${text}`);
    }
  }

  private warn(kind: string, text: string): void {
    const isDue = performance.now() >= (this.nextWarningMs.get(kind) ?? 0);
    if (isDue) this.nextWarningMs.set(kind, performance.now() + WARNING_INTERVAL_MS);
    this.logger[isDue ? 'warn' : 'debug'](text);
  }
}
