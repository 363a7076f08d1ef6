import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { judge } from '../src/verify/judge/judge.ts';

const at = (offset, value = `value ${offset}`) => ({ partition: 0, offset, value });
const all = (offsets) => offsets.map((offset) => at(offset));
const acknowledged = (messages) => messages.map((message) => ({ outcome: 'acknowledged', ...message }));
const write = (...offsets) => ({ type: 'write', sends: acknowledged(all(offsets)) });
const read = (member, ...offsets) => ({ type: 'delivery', group: 'g', member, messages: all(offsets) });
const commit = (member, offset, outcome = 'acknowledged') => ({
  type: 'commit',
  group: 'g',
  member,
  positions: [at(offset)],
  outcome,
});
const position = (offset) => ({ type: 'position', group: 'g', positions: [at(offset)] });
const audit = (...offsets) => ({ type: 'audit', messages: all(offsets) });
const drained = { type: 'drained', group: 'g' };
const reset = { type: 'reset', group: 'g' };

const found = (...history) => judge(history).findings.map(({ kind, offsets }) => [kind, ...offsets]);

describe('the judge finds', () => {
  it('an acknowledged message that the stream no longer holds, and does not call it skipped too', () => {
    expect(found(write(0, 1, 2), read('A', 0, 2), commit('A', 2), drained, audit(0, 2))).toEqual([
      ['lost', 1],
    ]);
  });

  it('a message that the group never got', () => {
    expect(found(write(0, 1, 2), read('A', 0, 2), commit('A', 2), drained, audit(0, 1, 2))).toEqual([
      ['skipped', 1],
    ]);
  });

  it('a message that a member died with, and that nobody got again', () => {
    expect(found(write(0, 1, 2), read('A', 0, 1), read('B', 2), commit('B', 2), drained)).toEqual([
      ['skipped', 0, 1],
    ]);
  });

  it('a reset that had no effect', () => {
    expect(found(write(0), read('A', 0), commit('A', 0), reset, drained)).toEqual([['skipped', 0]]);
  });

  it('a resume that is off by one', () => {
    expect(found(write(0, 1, 2), read('A', 0, 1), commit('A', 1), read('B', 1, 2))).toEqual([
      ['redelivered', 1],
    ]);
  });

  it('disorder inside a batch, between batches, and between writes', () => {
    expect(found(read('A', 0, 2, 1))).toEqual([['out-of-order', 1]]);
    expect(found(read('A', 0, 1), read('A', 1, 0))).toEqual([['out-of-order', 0]]);
    expect(found(read('A', 2, 3), commit('A', 3), read('A', 1))).toEqual([['out-of-order', 1]]);
    expect(found(write(5, 6), write(3))).toEqual([['out-of-order', 3]]);
  });

  it('a commit that was dropped, and one that a stale member undid', () => {
    expect(found(read('A', 0), commit('A', 0), position(-1))).toEqual([['commit-regressed', 0]]);
    const stale = [read('A', 0), read('B', 0, 1), commit('B', 1), commit('A', 0), position(0)];
    expect(found(...stale)).toEqual([['commit-regressed', 1]]);
  });

  it('two values at one offset', () => {
    const other = { ...read('A'), messages: [at(0, 'something else')] };
    expect(found(write(0), other)).toEqual([['conflicting-offset', 0]]);
  });
});

describe('the judge allows', () => {
  it.each(['refused', 'unknown'])('redelivery after a commit that was %s, and counts it', (outcome) => {
    const history = [write(0, 1), read('A', 0, 1), commit('A', 1, outcome), position(-1), read('B', 0, 1)];
    expect(judge(history)).toMatchObject({ findings: [], counts: { uncommittedRedeliveries: 2 } });
  });

  it('a second copy from a retried send, and counts it', () => {
    const history = [
      { type: 'write', sends: [{ outcome: 'unknown', value: 'twice', reason: 'timed out' }] },
      { type: 'write', sends: acknowledged([at(1, 'twice')]) },
      { type: 'audit', messages: [at(0, 'twice'), at(1, 'twice')] },
    ];
    const counts = { duplicates: 1, sends: { acknowledged: 1, unknown: 1, failed: 0 } };
    expect(judge(history)).toMatchObject({ findings: [], counts });
  });

  it('committed messages to come again after a reset, or to another group', () => {
    const consumed = [write(0), read('A', 0), commit('A', 0)];
    expect(found(...consumed, reset, position(-1), read('B', 0))).toEqual([]);
    expect(found(...consumed, { ...read('B', 0), group: 'other' })).toEqual([]);
  });
});

it('a finding tells the steps that led to it, in its own partition only', () => {
  const elsewhere = { ...read('A'), messages: [{ partition: 1, offset: 9, value: 'x' }] };
  const killed = { type: 'action', text: 'A was killed' };
  const history = [
    write(0, 1),
    read('A', 0),
    elsewhere,
    commit('A', 0),
    killed,
    read('B', 0, 1),
    audit(0, 1),
  ];
  expect(judge(history).findings).toEqual([
    {
      kind: 'redelivered',
      group: 'g',
      partition: 0,
      offsets: [0],
      summary: 'partition 0, offset 0: delivered again after a commit was acknowledged',
      steps: [
        'a write was acknowledged at offsets 0-1',
        'A received offset 0',
        'A committed through offset 0: acknowledged',
        'A was killed',
        'B received offsets 0-1',
      ],
    },
  ]);
});

describe('over random gaps, batches and crashes', () => {
  const plans = fc.record({
    gaps: fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 12, maxLength: 40 }),
    turns: fc.array(fc.record({ size: fc.integer({ min: 1, max: 5 }), commits: fc.boolean() }), {
      maxLength: 2,
    }),
  });

  /** Each turn is a member's life. The last member resumes `error` messages away from the right one. */
  function play({ gaps, turns }, error) {
    const offsets = gaps.map((_, index) => gaps.slice(0, index + 1).reduce((sum, gap) => sum + gap));
    const history = [write(...offsets)];
    let next = 0;
    for (const [member, { size, commits }] of [{ size: 1, commits: true }, ...turns].entries()) {
      history.push(read(`M${member}`, ...offsets.slice(next, next + size)));
      if (!commits) continue;
      next += size;
      history.push(commit(`M${member}`, offsets[next - 1]), position(offsets[next - 1]));
    }
    history.push(read('last', ...offsets.slice(next + error)), commit('last', offsets.at(-1)), drained);
    return found(...history, audit(...offsets)).map(([kind]) => kind);
  }

  it.each([
    ['at the next message passes', 0, []],
    ['one message early is a redelivery', -1, ['redelivered']],
    ['one message late is a skip', 1, ['skipped']],
  ])('resuming %s', (_name, error, kinds) => {
    fc.assert(
      fc.property(plans, (plan) => void expect(play(plan, error)).toEqual(kinds)),
      { seed: 5, numRuns: 200 },
    );
  });
});
