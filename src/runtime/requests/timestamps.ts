/** Kubernetes' `Time`: whole seconds. */
export function secondsTime(epochMs: number): string {
  return `${new Date(epochMs).toISOString().slice(0, -5)}Z`;
}

/** Kubernetes' `MicroTime`, which is refused with anything but six fraction digits. */
export function microTime(epochMs: number): string {
  return `${new Date(epochMs).toISOString().slice(0, -1)}000Z`;
}
