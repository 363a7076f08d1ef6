import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadKafkaClient, parseSettings, type Settings } from '@headway/common';
import { type Emulator, startEmulator } from '@headway/emulator';
import { type PollReport, runProducer } from '@headway/producer';
import { explainFailure } from '../emulator/failure.ts';
import { DemoConsumer, GROUP } from './consumer.ts';
import { labelled, say, screenLogger, styled } from './screen.ts';
import { Show } from './show.ts';
import { type DemoFlags, openSource, type Source } from './source.ts';
import { summarise } from './summary.ts';

const POOL = 'tfl-stream-pool';
const TOPIC = 'tfl-arrivals';
const USUAL_PORT = 4599;
const USUAL_KAFKA_PORT = 9092;
/** The stream grows by half a gigabyte an hour, so a demo that is forgotten must not fill the disk. */
const LONGEST_OPEN_RUN_MS = 3_600_000;

/** Runs the whole pipeline in this process, over real sockets. True if the stream folds to the board. */
export async function runDemo(flags: DemoFlags, stopSignal: AbortSignal): Promise<boolean> {
  await loadKafkaClient();
  const source = await openSource(flags);
  const stateDir = await mkdtemp(join(tmpdir(), 'headway-demo-'));
  let emulator: Emulator | undefined;
  try {
    emulator = await startDemoEmulator(source.partitions, flags);
    const polls = flags.polls ?? source.polls;
    introduce(source, emulator, polls);
    const variables = { ...emulator.env(POOL), ...source.variables, STATE_DIR: stateDir };
    return await perform(parseSettings(variables, ['kafka']), polls, endOfShow(stopSignal, polls));
  } finally {
    await Promise.all([source.close(), emulator?.close(), rm(stateDir, { recursive: true, force: true })]);
  }
}

async function perform(settings: Settings, polls: number | undefined, signal: AbortSignal): Promise<boolean> {
  const consumer = new DemoConsumer(settings, screenLogger('warn'));
  const show = new Show(consumer, signal, polls);
  consumer.start();
  try {
    const onPoll = (report: PollReport) => show.afterPoll(report);
    const { unconfirmed } = await runProducer({
      settings,
      logger: screenLogger('info'),
      signal,
      polls,
      onPoll,
    });
    await consumer.finish();
    return summarise(show, consumer, unconfirmed);
  } finally {
    await consumer.stop();
  }
}

/** A port that was not asked for is the usual one, or any other if that is taken. */
function startDemoEmulator(partitions: number, { port, kafkaPort }: DemoFlags): Promise<Emulator> {
  const streams = [`${POOL}/${TOPIC}:${partitions}`];
  return startEmulator({ streams, port: port ?? USUAL_PORT, kafkaPort: kafkaPort ?? USUAL_KAFKA_PORT })
    .catch(() => startEmulator({ streams, port, kafkaPort }))
    .catch(explainFailure);
}

function endOfShow(stopSignal: AbortSignal, polls: number | undefined): AbortSignal {
  if (polls !== undefined) return stopSignal;
  // Not AbortSignal.timeout, which Node may collect while only AbortSignal.any holds it.
  const end = new AbortController();
  setTimeout(() => end.abort(), LONGEST_OPEN_RUN_MS).unref();
  return AbortSignal.any([stopSignal, end.signal]);
}

function introduce(source: Source, emulator: Emulator, polls: number | undefined): void {
  say(
    '',
    `${styled('bold', 'Headway')}: bus arrivals → producer → OCI Streaming, emulated → consumer`,
    '',
    labelled('Source', ...source.description),
    labelled('Producer', 'Polls the whole board, and publishes only what has changed.'),
    labelled('Emulator', `Kafka on ${emulator.bootstrapServers}, with SASL_SSL and OCI's limits.`),
    labelled('Consumer', `Reads ${TOPIC} in the group "${GROUP}", and rebuilds the board.`),
    labelled('Console', `${styled('underline', `${emulator.endpoint}/`)} shows the stream while this runs.`),
  );
  if (source.credit) say('', styled('dim', source.credit));
  if (polls === undefined)
    say('', 'Press Ctrl-C to stop and check the result. It stops by itself after an hour.');
}
