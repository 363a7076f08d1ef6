import { type Logger, parseSettings, SettingsError, type Variables } from '@headway/common';
import type { Via } from '../stream-message.ts';
import type { Target } from './target.ts';

export interface NamedStream {
  topic?: string;
  streamId?: string;
  via?: Via;
}

const USE_SCRATCH = 'verify writes test messages, so give it a scratch stream.';

/** The stream that the user named, on the user's settings, unless it is the one that the producer writes to. */
export async function givenStream(
  { topic, streamId, via }: NamedStream,
  userVariables: Variables,
  context: { logger: Logger; signal: AbortSignal },
): Promise<{ target: Target; vias: Via[] }> {
  const named = { kafka: topic, rest: streamId };
  const vias = via ? [via] : (['kafka', 'rest'] as const).filter((each) => named[each] !== undefined);
  // A blank name would fall back to the settings, and so to a stream that was not given.
  const unnamed = vias.find((each) => !named[each]?.trim());
  if (unnamed) {
    throw new SettingsError([
      `${unnamed === 'kafka' ? '--topic' : '--stream-id'} must name a stream, to verify over ${unnamed}`,
    ]);
  }

  const own = parseSettings(userVariables);
  const variables = { ...userVariables, KAFKA_TOPIC: topic, OCI_STREAM_ID: streamId };
  const settings = parseSettings(variables, vias);
  if (vias.includes('kafka') && settings.KAFKA_TOPIC === own.KAFKA_TOPIC) {
    throw new SettingsError([`--topic is the producer's KAFKA_TOPIC (${own.KAFKA_TOPIC}). ${USE_SCRATCH}`]);
  }
  if (vias.includes('rest')) {
    const { findStreamName } = await import('./streams/rest-scratch.ts');
    const name = await findStreamName({ ...context, settings });
    if (name === undefined ? settings.OCI_STREAM_ID === own.OCI_STREAM_ID : name === own.KAFKA_TOPIC) {
      throw new SettingsError([
        `--stream-id is the producer's stream (KAFKA_TOPIC ${own.KAFKA_TOPIC}). ${USE_SCRATCH}`,
      ]);
    }
  }
  return { target: { variables }, vias };
}
