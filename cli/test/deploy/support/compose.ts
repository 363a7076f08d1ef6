import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdirSync, mkdtempSync, statSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { expect, vi } from 'vitest';
import { REPOSITORY, run } from './programs.ts';

/** The compose file as Docker Compose itself resolves it, given only these variables. */
export async function composeConfig(variables = {}) {
  const args = ['--file=deploy/compose.yaml', '--env-file=/dev/null', 'config', '--format=json'];
  const env = { PATH: process.env.PATH, HOME: tmpdir(), ...variables };
  return JSON.parse(await run('docker-compose', args, { cwd: REPOSITORY, env }));
}

/**
 * What an engine would do with a resolved compose file: each service runs in the image's files, as its user,
 * after what it depends on. Each name resolves to a loopback address of its own, other than 127.0.0.1.
 */
export function composeProject({ services }, image) {
  const volumes = mkdtempSync(join(tmpdir(), 'volumes-'));
  const addressOf = (name) => `127.0.1.${Object.keys(services).indexOf(name) + 1}`;
  const hosts = Object.keys(services).map((name) => `${addressOf(name)} ${name}\n`);
  writeFileSync(`${image.root}/etc/hosts`, `127.0.0.1 localhost\n${hosts.join('')}`);
  const containers = new Map();
  const publishedPorts = [];

  function mountArgs({ source, target, read_only }) {
    mkdirSync(image.root + target, { recursive: true });
    // A new volume takes the owner of the image's folder.
    if (mkdirSync(`${volumes}/${source}`, { recursive: true })) {
      const { uid, gid } = statSync(image.root + target);
      chownSync(`${volumes}/${source}`, uid, gid);
    }
    return [read_only ? '--ro-bind' : '--bind', `${volumes}/${source}`, target];
  }

  function sandboxArgs(name, command) {
    const { environment, volumes: mounts = [] } = services[name];
    const [uid, gid] = image.config.User.split(':');
    const variables = Object.entries({ PATH: '/usr/local/bin:/usr/bin', ...environment });
    return [
      ...['--ro-bind', image.root, '/', '--dev', '/dev', '--proc', '/proc', ...mounts.flatMap(mountArgs)],
      ...['--chdir', image.config.WorkingDir, '--cap-add', 'CAP_SETUID', '--cap-add', 'CAP_SETGID'],
      ...['--clearenv', ...variables.flatMap((variable) => ['--setenv', ...variable])],
      ...['setpriv', `--reuid=${uid}`, `--regid=${gid}`, '--clear-groups', ...command],
    ];
  }

  const checkHealth = (name) => run('bwrap', sandboxArgs(name, services[name].healthcheck.test.slice(1)));

  const conditions = {
    service_healthy: (name) =>
      vi
        .waitFor(() => checkHealth(name), { timeout: 60_000, interval: 500 })
        .catch((cause) => {
          throw new Error(`${name} is not healthy:\n${containers.get(name).stderr}`, { cause });
        }),
    async service_completed_successfully(name) {
      const container = containers.get(name);
      expect(await container.ended, container.stderr).toEqual([0, null]);
    },
  };

  async function start(name) {
    if (containers.has(name)) return;
    const { depends_on = {}, entrypoint, command, ports = [] } = services[name];
    for (const [other, { condition }] of Object.entries(depends_on)) {
      await start(other);
      await conditions[condition](other);
    }
    // bwrap passes no signal on, so each service gets a process group to be signalled by.
    const args = sandboxArgs(name, [...(entrypoint ?? image.config.Entrypoint), ...command]);
    const child = spawn('bwrap', args, { detached: true });
    const container = { child, stdout: '', stderr: '', ended: once(child, 'close') };
    for (const stream of ['stdout', 'stderr']) {
      child[stream].setEncoding('utf8').on('data', (text) => {
        container[stream] += text;
      });
    }
    containers.set(name, container);
    for (const { host_ip, published, target } of ports) {
      const forward = (socket) => pipeline(socket, connect(target, addressOf(name)), socket, () => {});
      publishedPorts.push(createServer(forward).listen(Number(published), host_ip));
    }
  }

  return {
    container: (name) => containers.get(name),
    volume: (name) => `${volumes}/${name}`,
    async up() {
      for (const name of Object.keys(services)) await start(name);
      for (const [name, { healthcheck }] of Object.entries(services)) {
        if (healthcheck) await conditions.service_healthy(name);
      }
    },
    /** Keeps the volumes. */
    async down() {
      for (const { child, ended } of [...containers.values()].reverse()) {
        if (child.exitCode === null) process.kill(-child.pid, 'SIGTERM');
        await ended;
      }
      containers.clear();
      for (const server of publishedPorts.splice(0)) server.close();
    },
  };
}
