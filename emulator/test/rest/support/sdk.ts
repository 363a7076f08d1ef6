import { randomUUID } from 'node:crypto';
import { NoRetryConfigurationDetails, SimpleAuthenticationDetailsProvider } from 'oci-common';
import { StreamAdminClient, StreamClient } from 'oci-streaming';
import { expect, onTestFinished, vi } from 'vitest';

// The SDK prints a warning for every refusal.
vi.spyOn(console, 'warn').mockImplementation(() => {});

export const base64 = (text) => Buffer.from(text).toString('base64');
const values = ({ items }) => items.map(({ value }) => Buffer.from(value, 'base64').toString());
export const MEGABYTE = base64('x'.repeat(1_000_000));
export const uniqueName = (prefix) => `${prefix}-${randomUUID().slice(0, 8)}`;

/** The SDK rejects with plain objects, which `toThrow` cannot match. */
export function expectRefusal(call, statusCode, serviceCode, message = '') {
  return expect(call).rejects.toMatchObject({
    statusCode,
    serviceCode,
    message: expect.stringContaining(message),
  });
}

export function signerFor({ tenancy, user, fingerprint, privateKey }) {
  const pem = privateKey.export({ type: 'pkcs1', format: 'pem' });
  return new SimpleAuthenticationDetailsProvider(tenancy, user, fingerprint, pem, null);
}

/** Oracle's clients, with shorthands. On a `shared` endpoint, each test deletes what it has made. */
export function connect({
  endpoint,
  compartmentId = 'ocid1.compartment.oc1..test',
  signer,
  shared = false,
  retries = shared,
}) {
  const client = (Client, address) =>
    Object.assign(
      new Client(
        { authenticationDetailsProvider: signer },
        retries ? undefined : { retryConfiguration: NoRetryConfigurationDetails },
      ),
      { endpoint: address },
    );
  const admin = client(StreamAdminClient, endpoint);

  /** `kind` is Stream, StreamPool or ConnectHarness, whose operations differ only in their names. */
  function resource(kind, id) {
    const field = kind[0].toLowerCase() + kind.slice(1);
    const call = (operation, request) => admin[operation]({ [`${field}Id`]: id, ...request });
    const get = async () => {
      const reply = await call(`get${kind}`);
      return { ...reply[field], etag: reply.etag };
    };
    const reaches = async (state) => {
      await expect
        .poll(async () => (await get()).lifecycleState, { timeout: 120_000, interval: 1000 })
        .toBe(state);
      return get();
    };
    return {
      id,
      get,
      reaches,
      update: (details, ifMatch) => call(`update${kind}`, { [`update${kind}Details`]: details, ifMatch }),
      move: (to, ifMatch) =>
        call(`change${kind}Compartment`, {
          [`change${kind}CompartmentDetails`]: { compartmentId: to },
          ifMatch,
        }),
      delete: (ifMatch) => call(`delete${kind}`, { ifMatch }),
    };
  }

  async function create(kind, details = {}, request = {}) {
    const reply = await admin[`create${kind}`]({
      [`create${kind}Details`]: {
        name: uniqueName('headway'),
        ...(!details.streamPoolId && { compartmentId }),
        ...(kind === 'Stream' && { partitions: 1 }),
        ...details,
      },
      ...request,
    });
    const created = reply[kind[0].toLowerCase() + kind.slice(1)];
    const handle = resource(kind, created.id);
    // The test may have deleted it already.
    if (shared)
      onTestFinished(() =>
        handle.delete().then(
          () => handle.reaches('DELETED'),
          () => {},
        ),
      );
    return { ...handle, created, reply, active: await handle.reaches('ACTIVE') };
  }

  /** The data calls of one stream. */
  function open({ id: streamId, messagesEndpoint = endpoint }) {
    const data = client(StreamClient, messagesEndpoint);
    const putEntries = async (messages) =>
      (await data.putMessages({ streamId, putMessagesDetails: { messages } })).putMessagesResult;

    /** Follows its chain of cursors, as a consumer does. */
    const reader = (cursor) => ({
      cursor,
      async get(limit) {
        const reply = await data.getMessages({ streamId, cursor: this.cursor, limit });
        this.cursor = reply.opcNextCursor;
        return reply;
      },
      async read(limit) {
        return values(await this.get(limit));
      },
      async commit() {
        this.cursor = (await data.consumerCommit({ streamId, cursor: this.cursor })).cursor.value;
      },
      async heartbeat() {
        this.cursor = (await data.consumerHeartbeat({ streamId, cursor: this.cursor })).cursor.value;
      },
    });
    const reservations = async (groupName = 'group') =>
      (await data.getGroup({ streamId, groupName })).group.reservations;

    return {
      reader,
      reservations,
      putEntries,
      put: (...texts) => putEntries(texts.map((text) => ({ value: base64(text) }))),
      /** Not through the SDK, which takes about a second over a megabyte. */
      putBulk: (...messages) =>
        fetch(`${messagesEndpoint}/20180418/streams/${streamId}/messages`, {
          method: 'POST',
          body: JSON.stringify({ messages }),
        }),
      async cursor(type = 'TRIM_HORIZON', details = {}) {
        const createCursorDetails = { partition: '0', type, ...details };
        return reader((await data.createCursor({ streamId, createCursorDetails })).cursor.value);
      },
      async join(instanceName, details = {}) {
        const createGroupCursorDetails = {
          groupName: 'group',
          type: 'TRIM_HORIZON',
          instanceName,
          ...details,
        };
        return reader((await data.createGroupCursor({ streamId, createGroupCursorDetails })).cursor.value);
      },
      committed: async (groupName) => (await reservations(groupName)).map((each) => each.committedOffset),
      owners: async (groupName) => (await reservations(groupName)).map((each) => each.reservedInstance),
      moveGroup: (updateGroupDetails) =>
        data.updateGroup({ streamId, groupName: 'group', updateGroupDetails }),
    };
  }

  async function stream(details) {
    const handle = await create('Stream', details);
    return { ...handle, ...open(handle.active) };
  }

  return { admin, compartmentId, create, resource, open, stream };
}
