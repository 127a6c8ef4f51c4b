export const PIECE_CHARS = 16_384;

/** Joins small texts, so that they take few writes. */
export function* inPieces(texts: Iterable<string>): Generator<string> {
  let piece = "";
  for (const text of texts) {
    piece += text;
    if (piece.length < PIECE_CHARS) continue;
    yield piece;
    piece = "";
  }
  if (piece !== "") yield piece;
}

/** Writes to stdout no faster than it is read, and gives up at the first write that fails. */
export async function printAll(texts: Iterable<string>): Promise<void> {
  for (const piece of inPieces(texts)) {
    if (await new Promise((written) => process.stdout.write(piece, written))) return;
  }
}
