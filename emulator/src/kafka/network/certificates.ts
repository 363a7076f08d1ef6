import { createHash, X509Certificate } from 'node:crypto';
import type { DataFolder } from '../../log/index.ts';

const LOOPBACK_HOSTS = ['localhost', '127.0.0.1', '::1'];

export interface Certificates {
  /** What clients are to trust. */
  caPem: string;
  caPath: string;
  /** The server's private key and its certificate. */
  serverPem: string;
}

/** The folder's CA is made once. New host names get a new server certificate from it, so clients keep their CA. */
export async function openCertificates(
  folder: Pick<DataFolder, 'keepFile'>,
  extraHosts: string[],
): Promise<Certificates> {
  // Loaded only to make a certificate, as it takes longer to load than all the rest of the emulator.
  const issuer = () => import('./issue-certificates.ts');
  const hosts = [...new Set([...LOOPBACK_HOSTS, ...extraHosts])].sort();
  const hostsDigest = createHash('sha256').update(hosts.join()).digest('hex').slice(0, 16);

  const authority = await folder.keepFile('ca.key', async () => (await issuer()).issueAuthority());
  const ca = await folder.keepFile('ca.pem', async () => new X509Certificate(authority.text).toString());
  const server = await folder.keepFile(`server-${hostsDigest}.key`, async () =>
    (await issuer()).issueServer(authority.text, hosts),
  );
  return { caPem: ca.text, caPath: ca.path, serverPem: server.text };
}
