import { parseSettings, type Variables } from '@headway/common';
import type { Via } from '../stream-message.ts';

/** Where a scenario runs. */
export interface Target {
  /** The settings that reach the stream, by variable name. */
  variables: Variables;
  /** Leaves the user's OCI config unread. */
  isUnsigned?: boolean;
  /** Stops the broker and starts it again, at the same address and on the same data. */
  restartBroker?(): Promise<void>;
  close?(): Promise<void>;
}

/** What a report says was tested. */
export type Tested =
  | { kind: 'own-emulator' }
  | {
      kind: 'given-stream';
      kafka?: { bootstrapServers?: string; topic: string };
      rest?: { endpoint?: string; streamId?: string };
    };

export function testedOn({ variables }: Target, vias: Via[]): Tested {
  const settings = parseSettings(variables);
  return {
    kind: 'given-stream',
    ...(vias.includes('kafka') && {
      kafka: { bootstrapServers: settings.KAFKA_BOOTSTRAP_SERVERS, topic: settings.KAFKA_TOPIC },
    }),
    ...(vias.includes('rest') && {
      rest: { endpoint: settings.OCI_STREAMING_ENDPOINT, streamId: settings.OCI_STREAM_ID },
    }),
  };
}
