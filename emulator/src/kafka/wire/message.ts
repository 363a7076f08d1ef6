import type { Codec, Field, ReadOf, Shape } from './field.ts';
import { frame } from './frames.ts';
import type { Reader } from './reader.ts';
import { int16, int32, nullableString, type ReadShape, struct, type WrittenShape } from './types.ts';

interface Declaration<Request extends Shape, Response extends Shape> {
  name: string;
  key: number;
  versions: [first: number, last: number];
  flexibleSince?: number;
  request: Request;
  response: Response;
}

/** A request and its response, in every version that is served. */
export interface Message<Request = unknown, Response = unknown> {
  name: string;
  key: number;
  firstVersion: number;
  lastVersion: number;
  request: Field<Request, unknown>;
  response: Field<unknown, Response>;
  isFlexible(version: number): boolean;
  /** Compiled when a version is first used. */
  codecs(version: number): { request: Codec<Request, unknown>; response: Codec<unknown, Response> };
}

export type RequestOf<M extends Message> = ReadOf<M['request']>;

export function message<Request extends Shape, Response extends Shape>(
  declaration: Declaration<Request, Response>,
): Message<ReadShape<Request>, WrittenShape<Response>> {
  const { name, key, versions, flexibleSince = Number.POSITIVE_INFINITY } = declaration;
  const request = struct(declaration.request);
  const response = struct(declaration.response);
  const isFlexible = (version: number) => version >= flexibleSince;
  const compile = (version: number) => {
    const dialect = { version, flexible: isFlexible(version) };
    return { request: request.compile(dialect), response: response.compile(dialect) };
  };
  const compiled: ReturnType<typeof compile>[] = [];
  return {
    name,
    key,
    firstVersion: versions[0],
    lastVersion: versions[1],
    request,
    response,
    isFlexible,
    codecs(version) {
      compiled[version] ??= compile(version);
      return compiled[version];
    },
  };
}

const header = struct({ apiKey: int16, version: int16, correlationId: int32, clientId: nullableString });
export type RequestHeader = ReadOf<typeof header>;

/** Even before a flexible body, the header is classic up to its tagged fields. */
export const requestHeader = header.compile({ version: 1, flexible: false });

export function readRequest<Request>(message: Message<Request>, version: number, reader: Reader): Request {
  if (message.isFlexible(version)) reader.skipTaggedFields();
  return message.codecs(version).request.read(reader);
}

export function writeResponse<Response>(
  message: Message<unknown, Response>,
  { version, correlationId }: RequestHeader,
  response: Response,
): Buffer[] {
  return frame((writer) => {
    writer.int32(correlationId);
    // A client reads ApiVersions' header before it knows what the broker speaks, so that one never changed.
    if (message.isFlexible(version) && message.name !== 'ApiVersions') writer.unsignedVarint(0);
    message.codecs(version).response.write(writer, response);
  });
}
