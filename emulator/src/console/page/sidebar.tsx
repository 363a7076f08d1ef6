import type { ComponentChildren } from 'preact';
import type { Overview } from './api.ts';
import { type Route, streamLink } from './state/route.ts';

/** The rest are on the first page. */
const MAX_LISTED_STREAMS = 20;

const PROFILES = { oci: 'OCI’s limits apply', open: 'No rate limits or quotas' };

export function Sidebar({ overview, route }: { overview?: Overview; route: Route }) {
  const [page, id] = route.path;
  const streams = overview?.pools.flatMap((pool) => pool.streams.map((stream) => ({ pool, stream }))) ?? [];
  const isAmbiguous = (name: string) => streams.filter(({ stream }) => stream.name === name).length > 1;
  return (
    <aside class="sidebar">
      <div class="brand">
        <img src="_emulator/console/icon.svg" alt="" width="28" height="28" />
        <div>
          <strong>Headway</strong>
          <small>OCI Streaming emulator</small>
        </div>
      </div>
      <nav aria-label="Pages">
        <Link href="#/" isCurrent={page === undefined || page === 'pools'}>
          Streams
        </Link>
        <div class="nested">
          {streams.slice(0, MAX_LISTED_STREAMS).map(({ pool, stream }) => (
            <Link key={stream.id} href={streamLink(stream.id)} isCurrent={stream.id === id}>
              <span>{isAmbiguous(stream.name) ? `${pool.name}/${stream.name}` : stream.name}</span>
            </Link>
          ))}
        </div>
        <Link href="#/refusals" isCurrent={page === 'refusals'} count={overview?.refusals.length}>
          Refusals
        </Link>
        <Link href="#/faults" isCurrent={page === 'faults'} count={overview?.faults.length}>
          Faults and clock
        </Link>
      </nav>
      {overview && (
        <footer>
          Profile <code>{overview.profile}</code>
          <br />
          {PROFILES[overview.profile]}
          <br />
          <a href="metrics">Prometheus metrics</a>
        </footer>
      )}
    </aside>
  );
}

function Link(props: { href: string; isCurrent: boolean; count?: number; children: ComponentChildren }) {
  return (
    <a href={props.href} aria-current={props.isCurrent ? 'page' : undefined}>
      {props.children}
      {!!props.count && <span class="badge warn">{props.count}</span>}
    </a>
  );
}
