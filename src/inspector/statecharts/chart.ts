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

/**
 * Which of one state's arrows an event took. A state that is left within the step that enters it is in neither list, so
 * two arrows through it count too, if there is no other such way.
 */
export function arrowsTaken(
  arrows: readonly Arrow[],
  { event, left, entered }: { event: string; left: readonly string[]; entered: readonly string[] },
): Arrow[] {
  const reach = (ids: readonly string[], ancestor: string): boolean => ids.some((id) => isWithin(id, ancestor));
  const fires = ({ transitions }: Arrow, on: string): boolean => transitions.some((one) => one.event === on);
  const firsts = arrows.filter(
    (arrow) =>
      (arrow.from ? reach(left, arrow.from) : !reach(left, arrow.to)) && (fires(arrow, event) || fires(arrow, '')),
  );
  const direct = firsts.filter(({ to }) => reach(entered, to));
  if (direct.length > 0) return direct;
  const ways = firsts.flatMap((first) =>
    arrows
      .filter((next) => next.from === first.to && next.to !== first.from && reach(entered, next.to) && fires(next, ''))
      .map((next) => [first, next]),
  );
  return ways.length === 1 ? ways.flat() : [];
}

export function triggerOf({ event, guard }: ChartTransition): string {
  return [event, guard && `[${guard}]`].filter(Boolean).join(' ');
}
