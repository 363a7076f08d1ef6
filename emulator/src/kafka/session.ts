import { randomUUID } from 'node:crypto';
import { type Pool, type Stream, StreamingError } from '../streams/index.ts';
import type { Broker } from './broker.ts';
import { logIn } from './login.ts';
import type { Connection } from './network/connection.ts';
import type { Address } from './network/listener.ts';

const MAX_FRAME_BYTES = 32 * 1024 * 1024;
const MAX_FRAME_BYTES_BEFORE_LOGIN = 64 * 1024;

/** What the broker knows of one connection. */
export class Session {
  readonly id = randomUUID();
  /** After SaslHandshake 0 the token comes as a bare frame; after 1, in a SaslAuthenticate request. */
  awaitedToken: 'bare' | 'wrapped' | undefined;
  readonly #openedAtMs: number;
  #poolId: string | undefined;
  #heldUntilMs = 0;

  constructor(
    readonly broker: Broker,
    readonly connection: Connection,
    readonly advertised: Address,
    readonly clientHost: string,
  ) {
    const { clock, limits, pools } = broker.service;
    this.#openedAtMs = clock.steadyMs();
    // A token that could be got round by not logging in would protect nothing.
    if (limits.profile === 'open' && broker.authToken === undefined) this.#poolId = pools.default.id;
  }

  get ageMs(): number {
    return this.broker.service.clock.steadyMs() - this.#openedAtMs;
  }

  get maxFrameBytes(): number {
    return this.#poolId === undefined ? MAX_FRAME_BYTES_BEFORE_LOGIN : MAX_FRAME_BYTES;
  }

  logIn(token: Buffer): void {
    const { service, authToken } = this.broker;
    this.awaitedToken = undefined;
    this.#poolId = logIn(token, { profile: service.limits.profile, pools: service.pools, authToken }).id;
  }

  /** The pool whose topics the client sees. Throws if it has not logged in. */
  pool(): Pool {
    const pool = this.#poolId === undefined ? undefined : this.broker.service.pools.find(this.#poolId);
    if (pool && !this.awaitedToken) return pool;
    const explanation =
      this.#poolId === undefined || pool
        ? 'A client sent a request before logging in. It needs security.protocol=SASL_SSL, sasl.mechanism=PLAIN, a username and a password.'
        : `The stream pool ${this.#poolId}, which a client had logged in to, has been deleted.`;
    throw new StreamingError('not-authenticated', 'Authentication failed', explanation);
  }

  findTopic(name: string): Stream | undefined {
    return this.broker.service.streams.findTopic(this.pool(), name);
  }

  /** As Kafka does, a throttled client is answered at once, and then not listened to for a while. */
  holdBack(throttleMs: number): void {
    if (throttleMs > 0) this.#heldUntilMs = Math.max(this.#heldUntilMs, performance.now() + throttleMs);
  }

  async sitOutThrottle(): Promise<void> {
    await this.connection.wait(this.#heldUntilMs - performance.now());
  }
}
