import { readFileSync } from 'node:fs';
import { type Settings, SettingsError } from '@headway/common';
import { ConfigFileReader, DefaultRequestSigner, SimpleAuthenticationDetailsProvider } from 'oci-common';

/** Signs as the user's OCI config says. With no config at all, requests go unsigned. */
export function signerFor({ OCI_CONFIG_FILE, OCI_CLI_PROFILE }: Settings): DefaultRequestSigner | null {
  const path = OCI_CONFIG_FILE ?? ConfigFileReader.DEFAULT_FILE_PATH;
  if (!OCI_CONFIG_FILE && !OCI_CLI_PROFILE && !ConfigFileReader.fileExists(path)) return null;
  try {
    return new DefaultRequestSigner(
      credentials(path, OCI_CLI_PROFILE ?? ConfigFileReader.DEFAULT_PROFILE_NAME),
    );
  } catch (error) {
    // The SDK quotes the line at fault, which may be part of a key.
    const [cause] = String((error as Error).message ?? error).split(/(?<!^E[A-Z]+): |\. For more info/);
    throw new SettingsError([`OCI_CONFIG_FILE (${path}) cannot be used: ${cause}`]);
  }
}

/** The SDK's own provider prints remarks to stdout, where they would be taken for messages. */
function credentials(path: string, profile: string): SimpleAuthenticationDetailsProvider {
  // So does its parser, for a file without this section.
  const config = ConfigFileReader.parse(`${read(path)}\n[DEFAULT]`, profile);
  const required = (name: string) => {
    const value = config.get(name);
    if (!value) throw new Error(`profile ${profile} has no ${name}`);
    return value;
  };
  return new SimpleAuthenticationDetailsProvider(
    required('tenancy'),
    required('user'),
    required('fingerprint'),
    read(required('key_file')),
    config.get('pass_phrase'),
  );
}

function read(path: string): string {
  return readFileSync(ConfigFileReader.expandUserHome(path), 'utf8');
}
