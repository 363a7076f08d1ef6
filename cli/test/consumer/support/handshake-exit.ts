import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { freePort } from '../../../../testing/free-port.ts';
import { eventually } from '../../../../testing/headway.ts';
import { numbered, startStream } from '../../../../testing/stream.ts';
import { startDoor } from './door.ts';

/** A group's consumer whose broker went away while a commit was in flight. */
export async function cutOffMidCommit({ headway, onTestFinished }) {
  let kafkaExternalPort = 0;
  const door = await startDoor(() => kafkaExternalPort);
  onTestFinished(door.close);
  const kafkaExternalAddress = `127.0.0.1:${door.port}`;
  // It tries again if a test beside this one takes the port first.
  const { emulator, env, put } = await eventually(async () => {
    kafkaExternalPort = await freePort();
    return startStream({ onTestFinished }, { kafkaExternalPort, kafkaExternalAddress });
  });
  await put(numbered(3));
  const commits = emulator.faults.add({ kind: 'latency', operation: 'commit', delayMs: 5000, count: 1 });
  const run = headway(['consume', '--group=g'], { ...env, KAFKA_BOOTSTRAP_SERVERS: kafkaExternalAddress });
  await eventually(() => expect(commits.timesFired).toBe(1));
  door.shut();
  return { run, door };
}

/**
 * Stops such a consumer, and lets its TLS handshakes resume `lateMs` after it has given up on the commit, which is
 * when it is about to exit. Gives its exit status, or the signal that ended it.
 */
export async function exitDuringHandshake(context, lateMs) {
  const { run, door } = await cutOffMidCommit(context);
  const gaveUp = new Promise((resolve) => {
    run.child.stderr.on('data', () => run.stderr.includes('last commit') && resolve(undefined));
  });
  run.child.kill('SIGTERM');
  await Promise.race([gaveUp, run.ended]);
  expect(door.waitingCount()).toBeGreaterThan(0);
  if (lateMs > 0) await sleep(lateMs);
  // A crash is rare even with bad timing, but an exit at this point is what would allow one.
  expect(run.child.exitCode).toBeNull();
  door.open();
  return (await run.ended).status ?? run.child.signalCode;
}
