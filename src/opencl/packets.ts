/**
 * LLVM splits a vector's load into its lanes', and leaves it to `llc` to join them by their alignment. C would lose that
 * alignment. So the first lane's load takes the whole packet, and this remembers it for the others.
 */
export class Packets {
  private readonly offsets = new Map<string, { readonly root: string; readonly bytes: number }>();
  private readonly loaded = new Map<string, string>();

  noteOffset(pointer: string, from: string, bytes: number): void {
    const { root, bytes: earlier } = this.placeOf(from);
    this.offsets.set(pointer, { root, bytes: earlier + bytes });
  }

  noteLanes(pointer: string, type: string, laneBytes: number, lanes: readonly string[]): void {
    lanes.forEach((lane, n) => this.loaded.set(this.keyOf(pointer, type, n * laneBytes), lane));
  }

  laneAt(pointer: string, type: string): string | undefined {
    return this.loaded.get(this.keyOf(pointer, type, 0));
  }

  /** Wherever memory may have changed. */
  forget(): void {
    this.loaded.clear();
  }

  private placeOf(pointer: string): { readonly root: string; readonly bytes: number } {
    return this.offsets.get(pointer) ?? { root: pointer, bytes: 0 };
  }

  private keyOf(pointer: string, type: string, further: number): string {
    const { root, bytes } = this.placeOf(pointer);
    return `${type} ${root} ${bytes + further}`;
  }
}
