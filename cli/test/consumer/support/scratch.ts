import { numbered, startStream } from '../../../../testing/stream.ts';

/** A scratch stream that already holds messages, and the settings of a user whose producer writes elsewhere. */
export async function startScratch({ onTestFinished }, partitions = 2) {
  const stream = await startStream({ onTestFinished }, { name: 'scratch', partitions });
  await stream.put(numbered(300));
  const { KAFKA_TOPIC, OCI_STREAM_ID, ...env } = stream.env;
  const flags = { kafka: `--topic=${KAFKA_TOPIC}`, rest: `--stream-id=${OCI_STREAM_ID}` };
  return { emulator: stream.emulator, env, flags };
}

export async function reportOf(run) {
  const { status, stdout, stderr } = await run.ended;
  if (!stdout) throw new Error(`No report: ${stderr}`);
  const report = JSON.parse(stdout);
  return { status, ...report, failures: report.scenarios.filter(({ ok }) => !ok) };
}
