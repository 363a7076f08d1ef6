import type { Writable } from 'node:stream';
import { type Logger, loadKafkaClient } from '@headway/common';
import { Cache } from './changes/cache.ts';
import { type LoopOptions, pollUntilStopped } from './loop.ts';
import { Pipeline } from './pipeline.ts';
import { KafkaPublisher } from './publish/kafka.ts';
import { printer } from './publish/printer.ts';
import { SavedState } from './state/saved-state.ts';
import { unsavedState } from './state/state.ts';
import { TflClient } from './tfl/client.ts';
import { Watch } from './watch/watch.ts';

export interface ProducerOptions extends LoopOptions {
  logger: Logger;
  /** Ignore the saved state. */
  fresh?: boolean;
  /** Print each value here, and touch neither Kafka nor the saved state. */
  dryRunTo?: Writable;
}

/** Polls and publishes until the signal, or for `polls` polls. */
export async function runProducer(options: ProducerOptions): Promise<{ unconfirmed: number }> {
  const { settings, logger, signal, fresh, dryRunTo } = options;
  const publisher = dryRunTo
    ? printer(dryRunTo)
    : new KafkaPublisher(await loadKafkaClient(), settings, logger);
  const state = dryRunTo
    ? unsavedState(new Cache(settings))
    : await SavedState.open(settings, logger, { fresh });
  const watch = new Watch(settings, logger);
  const pipeline = new Pipeline(settings, publisher, state, watch);
  try {
    await watch.start();
    await pollUntilStopped(new TflClient(settings, logger), pipeline, watch, options);
  } finally {
    await Promise.all([publisher.close(), state.close(), watch.close()]);
  }
  if (signal.aborted) watch.stopped(pipeline.unconfirmed);
  return { unconfirmed: pipeline.unconfirmed };
}
