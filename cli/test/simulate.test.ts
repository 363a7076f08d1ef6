import { test } from '../../testing/headway.ts';

test('simulate prints its address, says that it is simulated, and stops on SIGTERM', async ({
  headway,
  expect,
}) => {
  const simulate = headway(['simulate', '--port=0', '--size=7', '--requests-per-board=1']);
  const [, url] = await simulate.printed(/^TFL_BASE_URL=(http:\/\/127\.0\.0\.1:\d+)\n/);
  const board = async () => (await fetch(`${url}/Mode/bus/Arrivals`)).json();
  const [first, second] = [await board(), await board()];

  expect(first).toHaveLength(7);
  expect(Date.parse(second[0].timestamp)).toBeGreaterThan(Date.parse(first[0].timestamp));
  expect(await simulate.stop('SIGTERM')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('Simulating'),
  });
});

test.for([
  [['simulate', '--shift'], "'--shift' needs --replay"],
  [['demo', '--loop'], "'--loop' needs --replay"],
  [['demo', '--replay=saved', '--live'], 'cannot be used with'],
])('%j is refused', async ([words, cause], { headway, expect }) => {
  expect(await headway(words).ended).toMatchObject({ status: 78, stderr: expect.stringContaining(cause) });
});
