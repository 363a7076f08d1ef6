import type { KafkaContext } from '@headway/common/kafka';
import type { Command } from 'commander';
import { print } from './print.ts';
import { stopSignal } from './stop-signal.ts';

/** What a command needs to reach Kafka. Its `--topic` stands for KAFKA_TOPIC. */
export async function kafkaContext(command: Command): Promise<KafkaContext> {
  const { dotenv, topic } = command.optsWithGlobals();
  const { createLogger, loadSettings } = await import('@headway/common');
  const settings = loadSettings({ dotenv, needs: ['kafka'] });
  return {
    settings: { ...settings, KAFKA_TOPIC: topic ?? settings.KAFKA_TOPIC },
    logger: createLogger(settings.LOG_LEVEL),
    signal: stopSignal(),
  };
}

/** Prints a command's answer as lines for a person, or as JSON if it was given `--json`. */
export async function printAnswer<Answer>(
  command: Command,
  answer: Answer,
  render: (answer: Answer) => string[],
) {
  const { terminalJson } = await import('@headway/common');
  const lines = command.optsWithGlobals().json
    ? [terminalJson(JSON.stringify(answer, null, 2))]
    : render(answer);
  await print(`${lines.join('\n')}\n`);
}
