import type { Hour, PredictionError } from '../figures.ts';
import { counted, duration, percent, TOO_LITTLE } from '../wording.ts';
import { html, type Markup } from './markup.ts';

const PLOT = { left: 54, right: 466, top: 10, bottom: 206 };
const STEPS_SEC = [15, 30, 60, 120, 300, 600];
const NOTHING = html`<p class="nothing">There is ${TOO_LITTLE} for this chart.</p>`;

/** How far out a prediction is, by how far ahead it was made. */
export function errorCurve(errors: PredictionError[]): Markup {
  const known = errors.filter(({ meanErrorSec }) => meanErrorSec !== null);
  if (known.length === 0) return NOTHING;
  const furthest = Math.max(...known.map(({ minutesAhead }) => minutesAhead));
  const x = (minutes: number) => PLOT.left + (minutes / furthest) * (PLOT.right - PLOT.left - 8);
  const { y, axis } = durationAxis(
    known.flatMap((error) => [error.meanErrorSec ?? 0, error.p90ErrorSec ?? 0]),
  );
  const points = (figure: 'meanErrorSec' | 'p90ErrorSec') =>
    known.map((error) => html`${x(error.minutesAhead)},${y(error[figure] ?? 0)} `);

  const marks = known.map(
    ({ minutesAhead, meanErrorSec, withinMinuteShare }) => html`
      <circle class="even" cx="${x(minutesAhead)}" cy="${y(meanErrorSec ?? 0)}" r="3.5">
        <title>${minutesAhead} min ahead: out by ${duration(meanErrorSec)}, and ${percent(withinMinuteShare)} within a minute</title>
      </circle>${label(x(minutesAhead), String(minutesAhead))}`,
  );
  return chart(
    'Minutes before the bus was due',
    html`${axis}<polyline class="curve upper" points="${points('p90ErrorSec')}"/>
      <polyline class="curve" points="${points('meanErrorSec')}"/>${marks}`,
  );
}

export function hourBars(hours: Hour[]): Markup {
  const known = hours.filter(({ waitSec }) => waitSec !== null);
  const [first, last] = [known[0], known.at(-1)];
  if (!first || !last) return NOTHING;
  const slot = (PLOT.right - PLOT.left) / (last.hour - first.hour + 1);
  const width = Math.min(slot * 0.7, 48);
  const { y, axis } = durationAxis(known.map(({ waitSec }) => waitSec ?? 0));

  const bars = known.map(({ hour, waitSec, headways, bunchedShare }) => {
    const middle = PLOT.left + (hour - first.hour + 0.5) * slot;
    const top = y(waitSec ?? 0);
    const name = String(hour).padStart(2, '0');
    return html`<rect class="even" x="${middle - width / 2}" y="${top}" width="${width}" height="${PLOT.bottom - top}" rx="2">
        <title>${name}:00: a wait of ${duration(waitSec)}, and ${percent(bunchedShare)} bunched, in ${counted(headways, 'headway')}</title>
      </rect>${label(middle, slot > 40 ? `${name}:00` : name)}`;
  });
  return chart('Hour of the day in London', html`${axis}${bars}`);
}

function chart(caption: string, content: Markup): Markup {
  return html`<svg viewBox="0 0 470 248" role="img" aria-label="${caption}">${content}
    <text class="middle" x="${(PLOT.left + PLOT.right) / 2}" y="240">${caption}</text></svg>`;
}

function label(x: number, text: string): Markup {
  return html`<text class="middle" x="${x}" y="${PLOT.bottom + 13}">${text}</text>`;
}

function durationAxis(valuesSec: number[]): { y(sec: number): number; axis: Markup[] } {
  const highestSec = Math.max(1, ...valuesSec);
  const stepSec = STEPS_SEC.find((step) => highestSec <= step * 5) ?? 600;
  const steps = Math.ceil(highestSec / stepSec);
  const y = (sec: number) => PLOT.bottom - (sec / (steps * stepSec)) * (PLOT.bottom - PLOT.top);
  const axis = Array.from({ length: steps + 1 }, (_, step) => step * stepSec).map(
    (sec) => html`<path class="grid" d="M${PLOT.left},${y(sec)}H${PLOT.right}"/>
      <text class="end" x="${PLOT.left - 8}" y="${y(sec)}">${stepSec < 60 ? `${sec} s` : `${sec / 60} min`}</text>`,
  );
  return { y, axis };
}
