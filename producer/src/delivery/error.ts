/** Changes that could not be sent for a reason on our side of the broker, such as a full disk. */
export class DeliveryError extends Error {
  override readonly name = 'DeliveryError';
}
