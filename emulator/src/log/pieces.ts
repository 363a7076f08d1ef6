const MAX_PIECE_ITEMS = 2000;
const MAX_PIECE_BYTES = 512 * 1024;

/** Cuts items of any number and size into pieces that are quick to handle. An item that is too large goes alone. */
export function* inPieces<Item>(
  items: Iterable<Item>,
  sizeOf: (item: Item) => number,
  maxBytes = MAX_PIECE_BYTES,
): Generator<Item[]> {
  let piece: Item[] = [];
  let pieceBytes = 0;
  for (const item of items) {
    const sizeBytes = sizeOf(item);
    if (piece.length === MAX_PIECE_ITEMS || (piece.length > 0 && pieceBytes + sizeBytes > maxBytes)) {
      yield piece;
      piece = [];
      pieceBytes = 0;
    }
    piece.push(item);
    pieceBytes += sizeBytes;
  }
  if (piece.length > 0) yield piece;
}
