import type { Via } from '../stream-message.ts';
import type { Trial } from './trial.ts';

/** A story to act out. It asserts nothing: the judge reads its history afterwards. */
export interface Scenario {
  name: string;
  claim: string;
  onlyVia?: Via;
  /** It restarts the broker or uses both protocols, which a user's stream does not allow. */
  needsOwnBroker?: boolean;
  run(trial: Trial): Promise<void>;
}

export const SCENARIOS: Scenario[] = [
  {
    name: 'resume',
    claim: 'a group resumes at the message after its commit',
    async run(trial) {
      await trial.write();
      const first = await trial.join({ fromStart: true });
      await trial.consumeSome(first);
      await first.stop();
      await trial.write();
      await trial.drain(await trial.join());
    },
  },
  {
    name: 'crash',
    claim: 'kill -9 redelivers only what was uncommitted',
    async run(trial) {
      await trial.write();
      const victim = await trial.join({ fromStart: true });
      await trial.consumeSome(victim);
      await trial.readBatch(victim);
      await victim.kill();
      await trial.drain(await trial.join());
    },
  },
  {
    name: 'rebalance',
    claim: 'a second member joins, and one dies',
    async run(trial) {
      await trial.write();
      const first = await trial.join({ fromStart: true });
      await trial.consumeSome(first);
      const [victim, survivor] = await trial.share(first, await trial.join());
      await trial.write();
      await trial.drain(victim, survivor);
      await trial.write();
      await trial.readBatch(victim);
      await victim.kill();
      await trial.drain(survivor);
    },
  },
  {
    name: 'stale-commit',
    claim: 'a member that was replaced cannot move the group back',
    async run(trial) {
      await trial.write();
      const stale = await trial.join({ fromStart: true, lapsesWhenIdle: true });
      await trial.consumeSome(stale);
      await trial.readBatch(stale);
      await trial.write();
      const successor = await trial.join();
      await trial.drain(successor);
      await stale.commit();
      await successor.checkPosition();
    },
  },
  {
    name: 'two-groups',
    claim: "one group's commits do not move another",
    async run(trial) {
      await trial.write();
      const slow = await trial.join({ fromStart: true });
      await trial.consumeSome(slow);
      await slow.stop();
      const fast = await trial.join({ fromStart: true, group: 'second' });
      await trial.write();
      await trial.drain(fast);
      const resumed = await trial.join();
      await trial.consumeSome(resumed);
      await fast.checkPosition();
      await trial.drain(resumed);
    },
  },
  {
    name: 'commit-on-get',
    claim: 'a get commits the batch before it, and not its own',
    onlyVia: 'rest',
    async run(trial) {
      await trial.write();
      const victim = await trial.join({ fromStart: true, commitOnGet: true });
      await trial.readBatch(victim);
      await trial.readBatch(victim);
      await victim.checkPosition();
      await victim.kill();
      await trial.drain(await trial.join());
    },
  },
  {
    name: 'reset',
    claim: 'a group that is moved back gets everything again',
    async run(trial) {
      await trial.write();
      const before = await trial.join({ fromStart: true });
      await trial.consumeSome(before);
      await trial.drain(before);
      await before.stop();
      await trial.drain(await trial.join({ fromStart: true }));
    },
  },
  {
    name: 'broker-restart',
    claim: 'messages and commits outlive the broker',
    needsOwnBroker: true,
    async run(trial) {
      await trial.write();
      const witness = await trial.join({ fromStart: true });
      await trial.consumeSome(witness);
      await trial.restartBroker();
      await witness.checkPosition();
      await trial.write();
      await trial.consumeSome(witness);
      await witness.stop();
      await trial.drain(await trial.join());
    },
  },
  {
    name: 'cross-protocol',
    claim: 'a commit over this protocol is resumed over the other',
    needsOwnBroker: true,
    async run(trial) {
      await trial.write();
      const first = await trial.join({ fromStart: true });
      await trial.consumeSome(first);
      await first.stop();
      await trial.drain(await trial.join({ via: trial.via === 'kafka' ? 'rest' : 'kafka' }));
    },
  },
];
