import { getHeapStatistics, setFlagsFromString } from 'node:v8';

const SMALL_HEAP_BYTES = 96 * 1024 * 1024;
const CHECK_EVERY_MS = 250;

/**
 * Says how far the heap may grow before V8 next marks all of it. With a small heap and many buffers, it would do
 * so for every 30 MB of messages. A large heap, as with a million heads, must not be left to quadruple.
 */
export function paceHeapGrowth(): void {
  let percent = 0;
  const pace = () => {
    const wanted = getHeapStatistics().used_heap_size < SMALL_HEAP_BYTES ? 300 : 30;
    if (wanted !== percent) setFlagsFromString(`--heap-growing-percent=${wanted}`);
    percent = wanted;
  };
  pace();
  setInterval(pace, CHECK_EVERY_MS).unref();
}
