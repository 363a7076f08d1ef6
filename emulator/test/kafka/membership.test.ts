import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Coordinator } from '../../src/streams/groups/kafka/coordinator.ts';
import { LIMITS } from '../../src/streams/limits.ts';

const SESSION_MS = 10_000;
const REBALANCE_MS = 60_000;

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function newGroup() {
  const departures = [];
  const coordinator = new Coordinator(LIMITS.oci, () => ({
    departed: (_, why) => departures.push(why),
    assigned() {},
  }));
  const joinRequest = ({ protocols = ['range'], topics = 'events', ...overrides } = {}) => ({
    ...{ memberId: '', instanceId: null, clientId: 'client', clientHost: '::1', protocolType: 'consumer' },
    ...{ sessionTimeoutMs: SESSION_MS, rebalanceTimeoutMs: REBALANCE_MS },
    protocols: protocols.map((name) => ({ name, metadata: Buffer.from(topics) })),
    ...overrides,
  });
  const group = coordinator.openTo(joinRequest(), 'pool', 'group');
  const join = async (overrides) => ({
    instanceId: overrides?.instanceId ?? null,
    ...(await group.join(joinRequest(overrides))),
  });

  /** Has them join together. Each is assigned its own place in the list. */
  async function settle(...joinRequests) {
    const joining = Promise.all(joinRequests.map(join));
    await vi.advanceTimersByTimeAsync(100);
    const members = await joining;
    const assignments = new Map(
      members.map(({ memberId }, place) => [memberId, { bytes: Buffer.of(place) }]),
    );
    await Promise.all(members.map((member) => group.sync(member, assignments)));
    return members;
  }
  return { coordinator, group, joinRequest, join, settle, departures };
}

function reasonOf(action) {
  return Promise.resolve()
    .then(action)
    .then(
      () => 'allowed',
      ({ reason }) => reason,
    );
}

test('members that start together share a generation, with the protocol that most prefer', async () => {
  const { settle } = newGroup();
  const members = await settle(
    ...[
      ['a', 'b'],
      ['b', 'a'],
      ['c', 'b', 'a'],
    ].map((protocols) => ({ protocols })),
  );
  expect(members.map(({ generation, protocol, members }) => [generation, protocol, members.length])).toEqual([
    [1, 'b', 3],
    [1, 'b', 0],
    [1, 'b', 0],
  ]);
});

test('a new member with no protocol in common, or too short a session, is refused and disturbs nobody', async () => {
  const { coordinator, group, joinRequest, join, settle } = newGroup();
  await settle({});
  expect(await reasonOf(() => join({ protocols: ['other'] }))).toBe('inconsistent-protocol');
  const hasty = joinRequest({ sessionTimeoutMs: 5999 });
  expect(await reasonOf(() => coordinator.openTo(hasty, 'pool', 'group'))).toBe('invalid-session-timeout');
  expect(group.state).toBe('Stable');
});

test('heartbeats keep a member in, and silence for a session puts it out', async () => {
  const { group, settle, departures } = newGroup();
  const [lively, silent] = await settle({}, {});
  await vi.advanceTimersByTimeAsync(SESSION_MS - 1);
  group.heartbeat(lively);
  await vi.advanceTimersByTimeAsync(1);
  expect(await reasonOf(() => group.heartbeat(lively))).toBe('rebalancing');
  expect(await reasonOf(() => group.requireMayCommit(silent))).toBe('unknown-member');
  expect(departures).toEqual(['timed-out']);
});

test('a member that heartbeats but never rejoins is dropped at the rebalance timeout', async () => {
  const { group, join, settle } = newGroup();
  const [stuck] = await settle({});
  const newcomer = join();
  for (let elapsedMs = 0; elapsedMs < REBALANCE_MS; elapsedMs += 5000) {
    expect(await reasonOf(() => group.heartbeat(stuck))).toBe('rebalancing');
    await vi.advanceTimersByTimeAsync(5000);
  }
  expect(await newcomer).toMatchObject({ generation: 2, members: { length: 1 } });
});

test('a member may commit before it rejoins, but not before it has its new assignment, nor for an old generation', async () => {
  const { group, join, settle } = newGroup();
  const [before] = await settle({});
  const newcomer = join();
  expect(await reasonOf(() => group.requireMayCommit(before))).toBe('allowed');
  const [after] = await Promise.all([join({ memberId: before.memberId }), newcomer]);
  expect(await reasonOf(() => group.requireMayCommit(after))).toBe('rebalancing');
  await group.sync(after, new Map());
  expect(await reasonOf(() => group.requireMayCommit(after))).toBe('allowed');
  expect(await reasonOf(() => group.requireMayCommit(before))).toBe('stale-generation');
});

test.for([
  ['a newcomer arrives', ({ join }) => void join()],
  ['the leader dies', () => vi.advanceTimersByTimeAsync(SESSION_MS)],
])('members that wait for their assignments are sent back to join when %s', async ([, interrupt]) => {
  const setting = newGroup();
  const joining = Promise.all([setting.join(), setting.join()]);
  await vi.advanceTimersByTimeAsync(100);
  const [, follower] = await joining;
  const outcome = reasonOf(() => setting.group.sync(follower, new Map()));
  await vi.advanceTimersByTimeAsync(0);
  await interrupt(setting);
  expect(await outcome).toBe('rebalancing');
});

test("a follower's repeated join changes nothing, unless its subscription has changed", async () => {
  const { group, join, settle } = newGroup();
  const [, { memberId }] = await settle({}, {});
  expect(await join({ memberId })).toMatchObject({ generation: 1 });
  expect(group.state).toBe('Stable');
  void join({ memberId, topics: 'more' });
  expect(group.state).toBe('PreparingRebalance');
});

test("a static leader's successor takes its assignment and fences it", async () => {
  const { group, join, settle } = newGroup();
  const [old] = await settle({ instanceId: 'a' }, { instanceId: 'b' });
  const successor = await join({ instanceId: 'a' });
  expect(successor).toMatchObject({ generation: 1, leaderId: old.memberId, members: [] });
  expect(await group.sync(successor, new Map())).toEqual({ bytes: Buffer.of(0) });
  expect(await reasonOf(() => group.heartbeat(old))).toBe('fenced-instance');
});

test('a group is forgotten once its last member has left and its pending ids have lapsed', async () => {
  const { coordinator, group, joinRequest, settle } = newGroup();
  const [member] = await settle({});
  group.addPending(joinRequest());
  group.leave(member);
  coordinator.forgetDeserted();
  expect([group.state, coordinator.in('pool').size]).toEqual(['Empty', 1]);
  await vi.advanceTimersByTimeAsync(SESSION_MS + 1);
  coordinator.forgetDeserted();
  expect([coordinator.in('pool').size, vi.getTimerCount()]).toEqual([0, 0]);
});
