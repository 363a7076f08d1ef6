import fc from 'fast-check';
import { expect, test } from 'vitest';
import { emulatorWithSdk } from './support/emulator.ts';
import { expectRefusal } from './support/sdk.ts';

const TIMEOUT_MS = 30_000;
const CURSOR_LIFE_MS = 300_000;

/** The rules of a group. Which partition goes to whom is the emulator's choice: the model checks it and adopts it. */
class Model {
  nowMs = 0;
  epoch = 0;
  instances = new Map();

  constructor(partitionCount) {
    const each = (value) => Array(partitionCount).fill(value);
    Object.assign(this, { ends: each(0), committed: each(-1), owners: each(undefined) });
  }

  isLive = (name) => this.instances.get(name)?.untilMs > this.nowMs;
  next = (partition) => this.committed[partition] + 1;
  holds = (instance, partition) => instance.epoch === this.epoch && this.owners[partition] === instance.name;

  renew(instance, owners) {
    instance.untilMs = this.nowMs + TIMEOUT_MS;
    const live = [...this.instances.keys()].filter(this.isLive);
    const count = (list, name) => list.filter((owner) => owner === name).length;
    const shares = live.map((name) => count(owners, name));
    expect(live).toEqual(expect.arrayContaining([...new Set(owners)]));
    expect(Math.max(...shares) - Math.min(...shares)).toBeLessThanOrEqual(1);
    for (const name of live) {
      const kept = owners.filter((owner, partition) => owner === name && this.owners[partition] === name);
      expect(kept).toHaveLength(Math.min(count(owners, name), count(this.owners, name)));
    }
    this.owners = owners;
  }

  commit(instance) {
    for (const [partition, offset] of instance.unstored) {
      this.committed[partition] = Math.max(this.committed[partition], offset);
    }
    instance.unstored = new Map();
  }
}

const steps = {
  async put({ stream, model }, { count }) {
    for (const { partition } of (await stream.put(...'x'.repeat(count))).entries) model.ends[partition]++;
  },
  async join({ stream, model }, { name, commitOnGet }) {
    const reader = await stream.join(name, { commitOnGet, timeoutInMs: TIMEOUT_MS });
    const instance = { name, reader, commitOnGet, epoch: model.epoch, unstored: new Map() };
    model.instances.set(name, instance);
    model.renew(instance, await stream.owners());
  },
  async get({ stream, model }, { count }, instance) {
    const { items } = await instance.reader.get(count);
    const forgetLost = () => {
      instance.unstored = new Map(
        [...instance.unstored].filter(([partition]) => model.holds(instance, partition)),
      );
    };
    forgetLost();
    model.renew(instance, await stream.owners());
    forgetLost();
    instance.epoch = model.epoch;
    if (instance.commitOnGet) model.commit(instance);

    const position = (partition) =>
      Math.max(model.next(partition), (instance.unstored.get(partition) ?? -1) + 1);
    const unread = model.ends.map((end, partition) =>
      model.holds(instance, partition) ? end - position(partition) : 0,
    );
    expect(items).toHaveLength(
      Math.min(
        count,
        unread.reduce((a, b) => a + b),
      ),
    );
    for (const { partition, offset } of items) {
      expect([model.owners[partition], offset]).toEqual([instance.name, position(Number(partition))]);
      instance.unstored.set(Number(partition), offset);
    }
  },
  async commit({ stream, model }, _, instance) {
    const lost = (partition) => !model.isLive(instance.name) || !model.holds(instance, partition);
    const isStale = [...instance.unstored.keys()].some(lost);
    if (isStale) return expectRefusal(instance.reader.commit(), 400, 'InvalidParameter', 'unreserved');
    await instance.reader.commit();
    model.commit(instance);
    model.renew(instance, await stream.owners());
  },
  async heartbeat({ stream, model }, _, instance) {
    await instance.reader.heartbeat();
    model.renew(instance, await stream.owners());
  },
  async wait({ emulator, model }, { waitMs }) {
    await emulator.clock.advance(waitMs);
    model.nowMs += waitMs;
  },
  async reset({ stream, model }, { type }) {
    await stream.moveGroup({ type });
    model.epoch++;
    model.committed = model.ends.map((end) => (type === 'LATEST' ? end - 1 : -1));
  },
};

const weights = { put: 5, get: 7, commit: 5, wait: 3, join: 1, heartbeat: 1, reset: 1 };
const step = (names) =>
  fc.record({
    kind: fc.constantFrom(...Object.entries(weights).flatMap(([kind, weight]) => Array(weight).fill(kind))),
    name: fc.constantFrom(...names),
    count: fc.integer({ min: 1, max: 6 }),
    waitMs: fc.constantFrom(TIMEOUT_MS / 2, TIMEOUT_MS - 1, TIMEOUT_MS),
    commitOnGet: fc.boolean(),
    type: fc.constantFrom('TRIM_HORIZON', 'LATEST'),
  });

test('random joins, gets, commits, timeouts and resets follow the rules of a group', {
  timeout: 600_000,
}, async () => {
  const { emulator, oci } = await emulatorWithSdk({ profile: 'open' });
  const histories = fc
    .constantFrom('a', 'ab', 'abc')
    .chain((names) => fc.array(step(names), { minLength: 60, maxLength: 60 }));
  const property = fc.asyncProperty(
    fc.integer({ min: 1, max: 5 }),
    histories,
    async (partitions, history) => {
      const model = new Model(partitions);
      const world = { emulator, model, stream: await oci.stream({ partitions }) };
      await steps.join(world, history[0]);
      for (const action of history) {
        const instance = model.instances.get(action.name);
        const needsCursor = ['get', 'commit', 'heartbeat'].includes(action.kind);
        const hasCursor = model.nowMs - (instance?.untilMs - TIMEOUT_MS) < CURSOR_LIFE_MS;
        await steps[needsCursor && !hasCursor ? 'join' : action.kind](world, action, instance);

        const reservations = await world.stream.reservations();
        expect(reservations.map((each) => [each.committedOffset, each.reservedInstance])).toEqual(
          model.owners.map((owner, partition) => [
            model.committed[partition],
            model.isLive(owner) ? owner : undefined,
          ]),
        );
      }
    },
  );
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 1),
    unbiased: true,
    numRuns: Number(process.env.RUNS ?? 8),
  });
});
