/** What OCI Streaming and Kinesis have in common. Values are in base64. */
export interface RestStream {
  /** Encodes the request once, and gives a function that sends it and counts the messages stored. */
  preparePut(values: string[]): () => Promise<number>;
  /** Gives a function that gets the next messages, from the oldest on, and counts them. */
  openReader(limit: number): Promise<() => Promise<number>>;
}
