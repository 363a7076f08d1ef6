import type { IncomingHttpHeaders } from 'node:http';
import { gunzipSync } from 'node:zlib';
import type { Settings } from '@headway/common';
import got, { type PlainResponse } from 'got';
import { TflError } from './error.ts';

/** Every bus prediction in London comes to about 100 MB. */
const MAX_BODY_BYTES = 256 * 2 ** 20;
const TOO_LARGE = `TfL's answer is larger than the limit of ${MAX_BODY_BYTES / 2 ** 20} MiB`;

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  /** As it came, usually gzipped: a repeat can be recognised without unpacking it. */
  body: Buffer;
}

export function boardUrl({ TFL_BASE_URL, TFL_MODE, TFL_COUNT }: Settings): string {
  return `${TFL_BASE_URL}/Mode/${TFL_MODE}/Arrivals${TFL_COUNT ? `?count=${TFL_COUNT}` : ''}`;
}

export async function request(settings: Settings, signal: AbortSignal): Promise<Answer> {
  const stream = got.stream(boardUrl(settings), {
    headers: {
      accept: 'application/json',
      'accept-encoding': 'gzip',
      'user-agent': 'headway-oci',
      // As headers they stay out of logged URLs. No redirect is followed, as it would carry them along.
      app_key: settings.TFL_APP_KEY?.reveal(),
      app_id: settings.TFL_APP_ID?.reveal(),
    },
    followRedirect: false,
    decompress: false,
    throwHttpErrors: false,
    // For the whole exchange, so that a body that trickles runs out of time too.
    timeout: { request: settings.TFL_TIMEOUT_SEC * 1000 },
    signal,
  });
  try {
    const chunks: Buffer[] = [];
    let sizeBytes = 0;
    for await (const chunk of stream) {
      sizeBytes += chunk.length;
      if (sizeBytes > MAX_BODY_BYTES) throw new TflError(TOO_LARGE, 'lasting');
      chunks.push(chunk);
    }
    const { statusCode, headers } = stream.response as PlainResponse;
    return { status: statusCode, headers, body: Buffer.concat(chunks) };
  } catch (error) {
    if (error instanceof TflError) throw error;
    // Only the words are kept: got's error holds the request, key and all.
    const { message, code } = error as NodeJS.ErrnoException;
    if (code === 'ERR_INVALID_CHAR') {
      throw new TflError(
        'TFL_APP_KEY_FILE must hold the key alone, as one line of plain ASCII',
        'key-refused',
      );
    }
    throw new TflError(`No whole answer from ${new URL(settings.TFL_BASE_URL).host}: ${message || code}`);
  } finally {
    // Or got would leave its listener on the signal, and with it the whole request.
    stream.destroy();
  }
}

export function unpack({ headers, body }: Answer): Buffer {
  try {
    return headers['content-encoding'] === 'gzip' ? gunzip(body) : body;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE')
      throw new TflError(TOO_LARGE, 'lasting');
    throw new TflError(`TfL's answer cannot be unpacked: ${(error as Error).message}`);
  }
}

function gunzip(body: Buffer): Buffer {
  // gzip ends with the unpacked size. One buffer of that size spares a copy of the whole board.
  const statedBytes = body.length < 4 ? 0 : body.readUInt32LE(body.length - 4);
  const chunkSize = Math.min(statedBytes, MAX_BODY_BYTES) + 2 ** 16;
  return gunzipSync(body, { maxOutputLength: MAX_BODY_BYTES, chunkSize });
}

export function checkStatus(answer: Answer): void {
  const { status } = answer;
  if (status === 200) return;
  // TfL refuses a key with the same 429 as it uses for its rate limit.
  if (status >= 400 && status < 500 && /invalid app_key/i.test(unpack(answer).toString())) {
    throw new TflError(
      'TFL_APP_KEY was refused by TfL. Copy the key again from api-portal.tfl.gov.uk, or leave it unset.',
      'key-refused',
    );
  }
  if (status === 429) throw new TflError('TfL answered 429: too many calls from this key or address');
  if (status >= 500 || status === 408) throw new TflError(`TfL answered ${status}`);
  const suspects =
    status === 401 || status === 403 ? 'TFL_APP_KEY, and any proxy' : 'TFL_BASE_URL and TFL_MODE';
  throw new TflError(`TfL answered ${status}. Check ${suspects}.`, 'lasting');
}
