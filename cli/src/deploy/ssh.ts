import { spawn } from 'node:child_process';
import { once } from 'node:events';

export interface SshOptions {
  destination: string;
  identity?: string;
  sshConfig?: string;
}

/** ssh's own status. Any other is the remote command's. */
const CONNECTION_FAILED = 255;

/** Runs a bash script as root on the server, with its output on this terminal. */
export async function runAsRoot(script: string, { destination, identity, sshConfig }: SshOptions) {
  const flags = [
    ...(identity ? ['-i', identity] : []),
    ...(sshConfig ? ['-F', sshConfig] : []),
    // A terminal would echo the script, secrets and all.
    '-T',
    // A VM that Terraform has just made may still be booting.
    ...['-o', 'ConnectTimeout=20', '-o', 'ConnectionAttempts=5', '-o', 'ServerAliveInterval=20'],
  ];
  const ssh = spawn('ssh', [...flags, '--', destination, 'sudo -n bash -s'], {
    stdio: ['pipe', 'inherit', 'inherit'],
  });
  // If ssh stops reading, its status says why.
  ssh.stdin.on('error', () => {}).end(script);

  const [status] = await once(ssh, 'close').catch((error: Error) => {
    throw new Error(`Deploying takes OpenSSH's ssh, which could not be started (${error.message}).`);
  });
  if (status === CONNECTION_FAILED) {
    throw new Error(
      `SSH to ${destination} failed or was cut off. Check that the VM is running, that it has your key, ` +
        'and that your address is still the one in ssh_source.',
    );
  }
  if (status !== 0) throw new Error(`The deploy to ${destination} failed, for the reason above.`);
}
