import type { Overview, PoolOverview, StreamOverview } from '../api.ts';
import { bytes, counted, duration, number } from '../format.ts';
import { PageHeader } from '../parts/layout.tsx';
import type { Sample } from '../state/history.ts';
import { type Route, streamLink } from '../state/route.ts';
import { ChartsTab } from './charts/charts-tab.tsx';
import { DeliveriesTab } from './deliveries/deliveries-tab.tsx';
import { GroupsTab } from './groups-tab.tsx';
import { HeadsTab } from './heads-tab.tsx';
import { MessagesTab } from './messages/messages-tab.tsx';
import { SendButton } from './messages/send-button.tsx';
import { SettingsTab } from './settings-tab.tsx';
import { totalsOf } from './totals.ts';

export interface TabProps {
  overview: Overview;
  stream: StreamOverview;
  samples: Sample[];
  route: Route;
}

const TABS = [
  { name: 'messages', title: 'Messages', View: MessagesTab },
  { name: 'groups', title: 'Groups', View: GroupsTab },
  { name: 'charts', title: 'Charts', View: ChartsTab },
  { name: 'deliveries', title: 'Deliveries', View: DeliveriesTab },
  { name: 'heads', title: 'Latest by key', View: HeadsTab },
  { name: 'settings', title: 'Settings', View: SettingsTab },
] as const;

export function StreamPage({ pool, ...props }: TabProps & { pool: PoolOverview }) {
  const { stream, samples, route } = props;
  const current = TABS.find(({ name }) => name === route.path[2]) ?? TABS[0];
  const totals = totalsOf(stream, samples);
  const retentionSec = stream.settings.retention_ttl;
  const facts = [
    `In ${pool.name}`,
    counted(stream.partitions.length, 'partition'),
    retentionSec === 0 ? 'kept for ever' : `kept for ${duration(retentionSec * 1000)}`,
    counted(totals.messages, 'message'),
    bytes(totals.sizeBytes),
    `${number(totals.messagesPerSec)} written a second`,
  ];
  return (
    <>
      <PageHeader title={stream.name} about={facts.join(' · ')}>
        <a class="button" href={`#/pools/${pool.id}?stream=${stream.id}`}>
          Connect
        </a>
        <SendButton stream={stream} />
      </PageHeader>
      <nav class="tabs" aria-label="Views of the stream">
        {TABS.map(({ name, title }) => (
          <a
            key={name}
            href={streamLink(stream.id, name)}
            aria-current={name === current.name ? 'page' : undefined}
          >
            {title}
          </a>
        ))}
      </nav>
      <current.View {...props} />
    </>
  );
}
