/** One transition, as the machine defines it. `event` is empty for one that is taken as soon as its guard holds. */
export interface ChartTransition {
  readonly source: string;
  readonly target: string;
  readonly event: string;
  readonly guard?: string;
}

/** All the transitions that lead from one child of a state, or from anywhere inside it, to another. */
export interface Arrow {
  /** Absent for the transitions of the parent itself, which leave whichever child is active. */
  readonly from?: string;
  readonly to: string;
  readonly transitions: readonly ChartTransition[];
}

export interface ChartState {
  /** The machine's name, then the path to the state, with dots between. */
  readonly id: string;
  readonly name: string;
  readonly type: string;
  readonly description?: string;
  readonly initial?: string;
  readonly children: readonly ChartState[];
  readonly arrows: readonly Arrow[];
}

export function isWithin(id: string, ancestor: string): boolean {
  return id === ancestor || id.startsWith(`${ancestor}.`);
}

export function statesOf(state: ChartState): ChartState[] {
  return [state, ...state.children.flatMap(statesOf)];
}

export function triggerOf({ event, guard }: ChartTransition): string {
  return [event, guard && `[${guard}]`].filter(Boolean).join(' ');
}
