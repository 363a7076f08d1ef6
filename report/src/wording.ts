import { TFL_CREDIT } from '@headway/common';
import { ENOUGH, type Figure, type Report, type Route, type Stop, type Summary } from './figures.ts';

export const TOO_LITTLE = 'too little data';
export const INFERRED =
  'Arrivals are inferred from predictions: a bus counts as come when its prediction ends at about the time that it was due.';

const LONDON = { timeZone: 'Europe/London' };

export const count = (value: number) => value.toLocaleString('en-GB');
export const counted = (value: number, noun: string) => `${count(value)} ${noun}${value === 1 ? '' : 's'}`;
export const percent = (share: Figure) => (share === null ? '–' : `${(share * 100).toFixed(1)}%`);

export function duration(sec: Figure): string {
  if (sec === null) return '–';
  const whole = Math.round(sec);
  return whole < 60 ? `${whole}s` : `${Math.floor(whole / 60)}m ${String(whole % 60).padStart(2, '0')}s`;
}

export function clockTime(sec: number): string {
  return new Date(sec * 1000).toLocaleTimeString('en-GB', { ...LONDON, timeStyle: 'short' });
}

export function period(fromSec: number, toSec: number): string {
  const day = (sec: number) =>
    new Date(sec * 1000).toLocaleDateString('en-GB', { ...LONDON, dateStyle: 'medium' });
  const lastDay = day(toSec) === day(fromSec) ? '' : `${day(toSec)}, `;
  return `${day(fromSec)}, ${clockTime(fromSec)} to ${lastDay}${clockTime(toSec)}`;
}

export const lineName = ({ lineId }: Route) => lineId ?? 'No line';
export const stopName = ({ stationName, naptanId }: Stop) => stationName ?? naptanId ?? 'No stop';

export function heading({ direction, destinationName }: Route): string {
  return [direction, destinationName && `to ${destinationName}`].filter(Boolean).join(' ') || 'no direction';
}

export function scope({ summary: { arrivals, fromSec, toSec }, routes }: Report): string {
  if (fromSec === null || toSec === null) return 'No arrivals were found';
  return `${counted(arrivals, 'arrival')} on ${counted(routes.length, 'route')}, ${period(fromSec, toSec)} London time`;
}

export function source({ messages, simulatedMessages }: Summary): string {
  if (simulatedMessages === 0) return TFL_CREDIT;
  if (simulatedMessages === messages)
    return "The data is simulated: these buses and stops are invented, and are not TfL's.";
  return `Of ${counted(messages, 'message')}, ${count(simulatedMessages)} are simulated, so these figures mix invented buses with TfL's. ${TFL_CREDIT}`;
}

/** What the figures leave out. */
export function caveats({ summary, stops, outages, gaps }: Report): string[] {
  const thinCount = stops.filter(({ waitSec }) => waitSec === null).length;
  const [longest] = outages.toSorted((a, b) => b.toSec - b.fromSec - (a.toSec - a.fromSec));
  const lostCount = gaps.reduce((sum, { from, to }) => sum + to - from, 0);
  return [
    thinCount > 0 &&
      `There is ${TOO_LITTLE} for ${count(thinCount)} of ${counted(stops.length, 'stop')}: a figure needs ${ENOUGH} headways.`,
    longest &&
      `The stream has ${counted(outages.length, 'outage')}, which no wait includes. ${outages.length > 1 ? 'The longest' : 'It'} ran from ${period(longest.fromSec, longest.toSec)}.`,
    summary.unwatched > 0 &&
      `${counted(summary.unwatched, 'prediction')} fell due while nobody was watching, and the headways on either side are left out.`,
    lostCount > 0 &&
      `The archive lacks ${counted(lostCount, 'message')}, which retention removed before they were read.`,
  ].filter((caveat) => typeof caveat === 'string');
}
