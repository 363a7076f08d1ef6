import type { Settings } from '@headway/common';
import { feedsOf } from '../tfl/feeds.ts';

const MAX_FEEDS_NAMED = 5;

/** The first line of the log: what goes where, and which variables of the environment overrode the file. */
export function describeRun(settings: Settings, overridden: string[], isDryRun = false): string {
  const feeds = feedsOf(settings).map(({ name }) => name);
  const source = feeds.length > MAX_FEEDS_NAMED ? `${feeds.length} feeds` : feeds.join(', ');
  const target = isDryRun
    ? 'standard output'
    : `the topic ${settings.KAFKA_TOPIC} at ${settings.KAFKA_BOOTSTRAP_SERVERS}`;
  const note = overridden.length > 0 ? `. The environment overrides the file's ${overridden.join(', ')}` : '';
  return `Publishing ${source} from ${settings.TFL_BASE_URL} to ${target}${note}`;
}
