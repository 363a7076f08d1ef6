import prettyBytes from 'pretty-bytes';
import { type GroupListing, troubleIn } from '../admin/groups.ts';
import { duration } from '../data-age.ts';
import { terminalTable } from '../terminal-table.ts';
import type { Status } from './status.ts';

/** A producer's first board is sent whole, and weighs on a window shorter than this. */
const STEADY_AFTER_SEC = 600;

const figure = (amount: number) =>
  amount.toLocaleString('en', { maximumFractionDigits: amount < 10 ? 1 : 0 });
const dollars = (usd: number) => (usd > 0 && usd < 0.01 ? 'under $0.01' : `$${usd.toFixed(2)}`);

export function renderStatus(status: Status): string[] {
  const { cost, groups } = status;
  const sections = {
    Stream: [status.stream],
    Data: [describeAge(status)],
    Rate: describeRate(status),
    Cost: [
      `${dollars(cost.usdPerMonthToWrite)} a month to write, and the same for each reader`,
      `(${prettyBytes(Math.round(cost.gbPerMonth * 1e9))} in 30 days at $${cost.usdPerGb} a GB, without storage)`,
    ],
    Groups: groups?.length ? groups.map(describeGroup) : [groups ? 'none' : 'not listed by this service'],
  };
  return terminalTable(
    Object.entries(sections).flatMap(([label, lines]) =>
      lines.map((line, at) => [at === 0 ? label : '', line]),
    ),
  );
}

function describeAge({ isStale, dataAgeSec, lastMessageAgeSec, staleAfterSec }: Status): string {
  if (dataAgeSec === null || lastMessageAgeSec === null)
    return 'STALE: the stream is empty. Is the producer running?';
  const age = `${duration(dataAgeSec * 1000)} old`;
  if (!isStale) return age;
  return lastMessageAgeSec > staleAfterSec
    ? `STALE: ${age}. Is the producer running?`
    : `STALE: ${age} by TfL's clock, though a message came ${duration(lastMessageAgeSec * 1000)} ago`;
}

function describeRate({ window, messagesPerMinute, bytesPerMinute, partitions }: Status): string[] {
  if (window.messages === 0) return ['no messages in the last hour'];
  const share = Math.max(...partitions.map(({ shareOfLimit }) => shareOfLimit));
  return [
    `${figure(messagesPerMinute)} messages and ${prettyBytes(Math.round(bytesPerMinute))} a minute, ` +
      `over the last ${duration(window.seconds * 1000)}${window.seconds < STEADY_AFTER_SEC ? ' (too short to be steady)' : ''}`,
    `${figure(share * 100)}% of OCI's 1 MB a second${partitions.length > 1 ? ', on the busiest partition' : ''}`,
  ];
}

function describeGroup({ name, hasMembers, lag, partitions }: GroupListing): string {
  const trouble = partitions.map(troubleIn).find(Boolean);
  return [`${name}: lag ${figure(lag)}`, hasMembers === false && 'no Kafka members', trouble]
    .filter(Boolean)
    .join(', ');
}
