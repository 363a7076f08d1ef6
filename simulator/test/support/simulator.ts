import { onTestFinished } from 'vitest';
import { startSimulator } from '../../src/index.ts';

export async function simulatorForTest(options = {}) {
  const simulator = await startSimulator(options);
  onTestFinished(() => simulator.close());
  const get = (query = '', init = {}) => fetch(`${simulator.url}/Mode/bus/Arrivals${query}`, init);
  const rows = async (query = '') => (await get(query)).json();
  const rowsAt = async (path) => (await fetch(simulator.url + path)).json();
  return { simulator, get, rows, rowsAt };
}

export const identity = (row) => `${row.vehicleId} ${row.naptanId} ${row.tripId}`;
