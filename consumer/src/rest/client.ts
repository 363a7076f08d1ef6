import { SettingsError } from '@headway/common';
import { FetchHttpClient, NoRetryConfigurationDetails, type RetryConfiguration } from 'oci-common';
import { StreamAdminClient, StreamClient } from 'oci-streaming';
import type { ReaderContext } from '../reader.ts';
import { NO_ANSWER } from './retry.ts';
import { signerFor } from './signer.ts';

const REQUEST_TIMEOUT_MS = 20_000;

/** The SDK has no timeout, but hands these options to `fetch`, which reads the signal anew for each request. */
const fetchOptions = {
  get signal() {
    return AbortSignal.timeout(REQUEST_TIMEOUT_MS);
  },
};

/** The SDK keeps nothing of a network error but "fetch failed", so this hands it the cause as a reply. */
class ExplainingHttpClient extends FetchHttpClient {
  override send(...request: Parameters<FetchHttpClient['send']>): Promise<Response> {
    return super.send(...request).catch((error) => {
      const message = error.cause?.message || error.cause?.code || error.message;
      return Response.json({ code: 'NoAnswer', message }, { status: NO_ANSWER });
    });
  }
}

/**
 * The SDK's retries cannot be stopped, so retry.ts has ours. It also prints each failure to the console, unless
 * the failure is thrown from here, when it asks whether to give up.
 */
function failingAtOnce(): RetryConfiguration {
  let failure: unknown;
  return {
    ...NoRetryConfigurationDetails,
    retryCondition(error) {
      failure = error;
      return true;
    },
    terminationStrategy: {
      shouldTerminate() {
        throw failure;
      },
    },
  };
}

export interface RestStream {
  client: StreamClient;
  admin: StreamAdminClient;
  streamId: string;
}

/** Oracle's SDK, aimed at the stream of the settings, and signing if there is an OCI config. */
export function openRestStream({ settings, isUnsigned }: ReaderContext): RestStream {
  const { OCI_STREAMING_ENDPOINT: endpoint, OCI_STREAM_ID: streamId } = settings;
  if (!endpoint || !streamId)
    throw new SettingsError(['OCI_STREAMING_ENDPOINT and OCI_STREAM_ID must be set']);
  const signer = isUnsigned ? null : signerFor(settings);
  const parameters = { httpClient: new ExplainingHttpClient(signer, null, fetchOptions) };
  const configuration = { retryConfiguration: failingAtOnce() };
  const client = Object.assign(new StreamClient(parameters, configuration), { endpoint });
  const admin = Object.assign(new StreamAdminClient(parameters, configuration), {
    // On OCI, messages go to a cell, such as cell-1.streaming.REGION…, and the rest to streaming.REGION….
    endpoint: endpoint.replace(/(?<=\/\/)[^./]+\.(?=streaming\.)/i, ''),
  });
  return { client, admin, streamId };
}
