import { type Logger, type Settings, SettingsError } from '@headway/common';
import {
  ConfigFileAuthenticationDetailsProvider,
  ConfigFileReader,
  DefaultRequestSigner,
  FetchHttpClient,
  NoRetryConfigurationDetails,
} from 'oci-common';
import { StreamAdminClient, StreamClient } from 'oci-streaming';
import type { ReaderContext } from '../reader.ts';

const REQUEST_TIMEOUT_MS = 20_000;

/** The SDK's retries cannot be stopped, and give up after eight attempts. See retry.ts for ours. */
const configuration = { retryConfiguration: NoRetryConfigurationDetails };

/** The SDK has no timeout, but hands these options to `fetch`, which reads the signal anew for each request. */
const fetchOptions = {
  get signal() {
    return AbortSignal.timeout(REQUEST_TIMEOUT_MS);
  },
};

/** `fetch` says "fetch failed" for DNS, TCP and TLS alike, and the SDK drops the cause that tells them apart. */
class ExplainingHttpClient extends FetchHttpClient {
  override send(...request: Parameters<FetchHttpClient['send']>): Promise<Response> {
    return super.send(...request).catch((error) => {
      const reason = error.cause?.message || error.cause?.code;
      throw reason ? new Error(reason) : error;
    });
  }
}

export interface RestStream {
  client: StreamClient;
  admin: StreamAdminClient;
  streamId: string;
}

/** Oracle's SDK, aimed at the stream of the settings, and signing if there is an OCI config. */
export function openRestStream({ settings, logger, isUnsigned }: ReaderContext): RestStream {
  const { OCI_STREAMING_ENDPOINT: endpoint, OCI_STREAM_ID: streamId } = settings;
  if (!endpoint || !streamId)
    throw new SettingsError(['OCI_STREAMING_ENDPOINT and OCI_STREAM_ID must be set']);
  divertSdkOutput(logger);
  const signer = isUnsigned ? null : signerFor(settings);
  const parameters = { httpClient: new ExplainingHttpClient(signer, null, fetchOptions) };
  const client = Object.assign(new StreamClient(parameters, configuration), { endpoint });
  const admin = Object.assign(new StreamAdminClient(parameters, configuration), { endpoint });
  return { client, admin, streamId };
}

/** The SDK prints to the console, stdout included, where it would be taken for a message. */
function divertSdkOutput(logger: Logger): void {
  console.info = console.warn = (text) => logger.debug(`OCI SDK: ${text}`);
}

function signerFor({ OCI_CONFIG_FILE, OCI_CLI_PROFILE }: Settings): DefaultRequestSigner | null {
  const path = OCI_CONFIG_FILE ?? ConfigFileReader.DEFAULT_FILE_PATH;
  if (!OCI_CONFIG_FILE && !OCI_CLI_PROFILE && !ConfigFileReader.fileExists(path)) return null;
  try {
    return new DefaultRequestSigner(new ConfigFileAuthenticationDetailsProvider(path, OCI_CLI_PROFILE));
  } catch (error) {
    // After a colon the SDK quotes the line at fault, which may be part of a key.
    const [cause] = String((error as Error).message ?? error).split(/: |\. For more info/);
    throw new SettingsError([`OCI_CONFIG_FILE (${path}) cannot be used: ${cause}`]);
  }
}
