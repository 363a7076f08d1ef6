import { fold, parseSettings } from '@headway/common';
import { Cache } from '../../src/changes/cache.ts';
import { Pipeline } from '../../src/pipeline.ts';
import { SavedState } from '../../src/state/saved-state.ts';
import { unsavedState } from '../../src/state/state.ts';
import { parseBoard } from '../../src/tfl/board.ts';
import { Shortcut } from '../../src/tfl/shortcut.ts';
import { dated, START_MS } from './records.ts';
import { recordingLogger } from './surroundings.ts';

/** The pipeline between boards that a test writes and a stream in memory, on the test's own clock. */
export class Rig {
  stream = [];
  keys = [];
  url = 'http://127.0.0.1:9/Mode/bus/Arrivals';
  log = recordingLogger();
  /** Given a message's position, `lost` or `unknown` (it lands, unacknowledged) makes its send fail. */
  fateOf = (_position) => 'acknowledged';
  shortcut = new Shortcut();

  constructor(variables = {}) {
    this.settings = parseSettings({ TFL_BASE_URL: 'http://127.0.0.1:9', ...variables });
    this.#use(unsavedState(new Cache(this.settings)));
  }

  /** Starts again from the saved state. A crash lets go of the lock and writes nothing. */
  async restart({ crash = false, fresh = false, ...changes } = {}) {
    await (crash ? this.state.lock : this.state)?.close();
    this.settings = { ...this.settings, ...changes };
    this.#use(await SavedState.open(this.settings, this.log.logger, { fresh }));
    return this;
  }

  /** Polls a board that was made at `seconds`, and gives the messages that it led to. */
  poll(seconds, records, polledAt = seconds) {
    return this.pollBody(JSON.stringify(dated(seconds, records)), polledAt);
  }

  async pollBody(body, polledAt = 0) {
    const before = this.stream.length;
    const { rows, ...outline } = parseBoard(Buffer.from(body), this.shortcut);
    const board = { ...outline, url: this.url, rows: () => rows };
    this.outcome = await this.pipeline.publish(
      board,
      START_MS + polledAt * 1000,
      new AbortController().signal,
    );
    return this.stream.slice(before);
  }

  get folded() {
    return [...fold(this.stream).values()];
  }

  #use(state) {
    const ends = () => ({ 0: this.stream.length });
    let isOpen = false;
    const open = async () => {
      const found = isOpen ? {} : ends();
      isOpen = true;
      return found;
    };
    const send = async (messages) => {
      const endsBefore = ends();
      const fates = messages.map((_, position) => this.fateOf(position));
      for (const { key, value } of messages.filter((_, position) => fates[position] !== 'lost')) {
        this.stream.push(JSON.parse(value));
        this.keys.push(key);
      }
      const acknowledged = messages.filter((_, position) => fates[position] === 'acknowledged');
      const failure = acknowledged.length < messages.length ? new Error('Timed out') : undefined;
      return { acknowledged, endsBefore, endsAfter: ends(), failure };
    };
    this.state = state;
    this.pipeline = new Pipeline(this.settings, { open, send }, state, { delivered() {} });
  }
}

/** `+a` for a prediction of the bus `a`, and `-a` for its removal. */
export const brief = (messages) =>
  messages.map((message) => `${message.removedAt ? '-' : '+'}${message.vehicleId}`);
