import type { Variables } from '@headway/common';

/** Where a scenario runs. */
export interface Venue {
  /** The settings that reach the stream, by variable name. */
  variables: Variables;
  /** Leaves the user's OCI config unread. */
  isUnsigned?: boolean;
  /** Stops the broker and starts it again, at the same address and on the same data. */
  restartBroker?(): Promise<void>;
  close?(): Promise<void>;
}
