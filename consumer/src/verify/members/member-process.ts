import { createLogger, parseSettings, type Variables } from '@headway/common';
import { joinGroup } from '../../open-reader.ts';
import type { GroupReader, Membership } from '../../reader.ts';
import type { Via } from '../../stream-message.ts';
import { asSeen } from '../history.ts';

export interface JoinOrder {
  via: Via;
  membership: Membership;
  /** They hold the password, so they come over the IPC channel and never as arguments. */
  variables: Variables;
  isUnsigned?: boolean;
  logLevel: 'debug' | 'silent';
}

function ordersFor(reader: GroupReader) {
  return {
    read: async (limit: number) => (await reader.read(limit)).map(asSeen),
    commit: () => reader.commit(),
    committed: () => reader.committed(),
    standing: () => reader.standing(),
    close: () => reader.close(),
  };
}

export type Orders = ReturnType<typeof ordersFor>;
export type Answer = { result?: unknown; error?: string };

/** The child's side: a real consumer that joins a group, and then does one thing at a time as it is told. */
export function serveAsMember(): Promise<never> {
  if (!process.send) throw new Error('Only `headway verify` can start a member.');
  // The channel closes however the parent ends. A gentler exit would wait for the Kafka client's threads.
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));

  let orders: Orders;
  const obey = async (name: keyof Orders | 'join', argument: unknown) => {
    if (name !== 'join') return orders[name](argument as number);
    orders = ordersFor(await join(argument as JoinOrder));
  };
  process.on('message', ([name, argument]: Parameters<typeof obey>) => {
    obey(name, argument).then(
      (result) => process.send?.({ result } satisfies Answer),
      (error: Error) => process.send?.({ error: error.message } satisfies Answer),
    );
  });
  return new Promise(() => {});
}

function join({ via, membership, variables, isUnsigned, logLevel }: JoinOrder): Promise<GroupReader> {
  return joinGroup(via, membership, {
    settings: parseSettings(variables, [via]),
    logger: createLogger(logLevel),
    signal: new AbortController().signal,
    isUnsigned,
  });
}
