import 'reflect-metadata';
import { KeyObject, randomUUID, webcrypto, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from '@peculiar/x509';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY_MS = 86_400_000;
const LIFE_DAYS = 20 * 365;

// Each function returns PEM text: a private key, then its certificate.
// Python 3.13 refuses a chain that lacks key usages or key identifiers.

export async function issueAuthority(): Promise<string> {
  const keys = await newKeys();
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    ...validity(),
    // Unique, so that one trust store can hold the authorities of several data folders.
    name: `CN=Headway emulator CA ${randomUUID().slice(0, 8)}`,
    keys,
    signingAlgorithm: ALGORITHM,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.cRLSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  return issued(certificate, keys.privateKey);
}

export async function issueServer(authority: string, hosts: string[]): Promise<string> {
  const keys = await newKeys();
  const issuer = new x509.X509Certificate(new X509Certificate(authority).raw);
  const issuerKey = x509.PemConverter.decodeFirst(authority);
  const certificate = await x509.X509CertificateGenerator.create({
    ...validity(),
    subject: 'CN=Headway emulator',
    issuer: issuer.subject,
    publicKey: keys.publicKey,
    signingKey: await webcrypto.subtle.importKey('pkcs8', issuerKey, ALGORITHM, false, ['sign']),
    signingAlgorithm: ALGORITHM,
    extensions: [
      new x509.BasicConstraintsExtension(false, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      new x509.SubjectAlternativeNameExtension(
        hosts.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value })),
      ),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
      await x509.AuthorityKeyIdentifierExtension.create(issuer.publicKey),
    ],
  });
  return issued(certificate, keys.privateKey);
}

function newKeys(): Promise<webcrypto.CryptoKeyPair> {
  return webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
}

/** From yesterday, for a client whose clock is behind. */
function validity(): { notBefore: Date; notAfter: Date } {
  return { notBefore: new Date(Date.now() - DAY_MS), notAfter: new Date(Date.now() + LIFE_DAYS * DAY_MS) };
}

function issued(certificate: x509.X509Certificate, key: webcrypto.CryptoKey): string {
  const keyPem = KeyObject.from(key).export({ type: 'pkcs8', format: 'pem' }).toString();
  return `${keyPem}${certificate.toString('pem')}\n`;
}
