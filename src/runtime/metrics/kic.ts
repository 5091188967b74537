import { randomUUID } from 'node:crypto';
import { Counter, exponentialBuckets, Gauge, Histogram, type Registry } from 'prom-client';
import type { Failure } from '../../model/failure.ts';
import type { Input } from '../../model/inputs.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { Note } from '../../model/notes.ts';
import type { Fault } from '../../model/overlay.ts';
import type { CoreView } from '../../model/view.ts';
import type { GatewaySeries } from './gateway-series.ts';

export type PushNote = Extract<Note, { what: 'pushed' | 'push-rejected' | 'push-failed' }>;

export function isPush(note: Note): note is PushNote {
  return note.what === 'pushed' || note.what === 'push-rejected' || note.what === 'push-failed';
}

const PUSH_LABELS = ['success', 'protocol', 'dataplane'];
const TRANSLATION_BUCKETS = exponentialBuckets(1, 60_000 ** (1 / 29), 30);

const FAILURE_REASONS: Partial<Record<Failure['reason'], string>> = {
  conflict: 'conflict',
  unreachable: 'network',
  timeout: 'network',
  interrupted: 'network',
};

function options(registry: Registry, name: string, help: string, labels: readonly string[] = []) {
  return { name: `ingress_controller_${name}`, help, labelNames: ['instance_id', ...labels], registers: [registry] };
}

/** Each of these exists twice. The `fallback_` one counts while an object that Kong rejected is held back. */
function family(registry: Registry, fallback: boolean) {
  const of = (name: string, help: string, labels?: readonly string[]) =>
    options(registry, fallback ? `fallback_${name}` : name, fallback ? `${help}, in fallback.` : `${help}.`, labels);
  const lastName = fallback ? 'configuration_push_last' : 'configuration_push_last_successful';
  return {
    pushes: new Counter(of('configuration_push_count', 'Pushes', [...PUSH_LABELS, 'failure_reason'])),
    duration: new Histogram({
      ...of('configuration_push_duration_milliseconds', 'How long pushes took', PUSH_LABELS),
      ...(!fallback && { buckets: exponentialBuckets(100, 1.33, 30) }),
    }),
    size: new Gauge(of('configuration_push_size', 'Bytes in the last push', PUSH_LABELS)),
    rejected: new Gauge(
      of('configuration_push_broken_resource_count', 'Entities that Kong rejected in the last push', ['dataplane']),
    ),
    last: new Gauge(of(lastName, 'Unix time of the last accepted push', ['dataplane'])),
    translations: new Counter(of('translation_count', 'Revisions compiled', ['success'])),
    translationTime: new Histogram({
      ...of('translation_duration_milliseconds', 'How long the step that compiled a revision took', ['success']),
      buckets: TRANSLATION_BUCKETS,
    }),
    untranslatable: new Gauge(of('translation_broken_resource_count', "Objects that fail Lockstep's own checks")),
  };
}

/** The metrics of Kong Ingress Controller, so that dashboards and alerts carry over. */
export class KicMetrics {
  readonly #instance = { instance_id: randomUUID() };
  readonly #series: GatewaySeries;
  readonly #normal: ReturnType<typeof family>;
  readonly #fallback: ReturnType<typeof family>;
  readonly #fallbackTime: Histogram;
  readonly #hits: Counter;
  readonly #misses: Counter;
  /** Kept apart because KIC counts only Kong's rejections as fallback, and not what its own checks find. */
  readonly #untranslatable = new Set<ObjectKey>();
  readonly #rejected = new Set<ObjectKey>();

  constructor(registry: Registry, series: GatewaySeries) {
    this.#series = series;
    this.#normal = family(registry, false);
    this.#fallback = family(registry, true);
    this.#fallbackTime = new Histogram({
      ...options(
        registry,
        'fallback_cache_generation_duration_milliseconds',
        'How long the step that held an object back took.',
        ['success'],
      ),
      buckets: TRANSLATION_BUCKETS,
    });
    const cache = (name: string, help: string): Counter =>
      new Counter(options(registry, `processed_config_snapshot_cache_${name}`, help));
    this.#hits = cache('hit', 'Batches of changes that did not lead straight to a new revision.');
    this.#misses = cache('miss', 'Times that a new revision was compiled.');
  }

  count(input: Input, notes: readonly Note[], tookMs: number): void {
    for (const note of notes) {
      if (note.what === 'held') this.#track(note.hold.key, note.hold.faults);
      if (note.what === 'released') this.#track(note.key, []);
      if (isPush(note)) this.#countPush(note, input.at);
    }
    const succeeded = { ...this.#instance, success: 'true' };
    if (notes.some(({ what }) => what === 'held')) this.#fallbackTime.observe(succeeded, tookMs);
    if (notes.some(({ what }) => what === 'revision')) {
      const outcome = { ...this.#instance, success: String(this.#untranslatable.size === 0) };
      for (const { translations, translationTime } of [
        this.#normal,
        ...(this.#rejected.size > 0 ? [this.#fallback] : []),
      ]) {
        translations.inc(outcome);
        translationTime.observe(outcome, tookMs);
      }
      this.#misses.inc(this.#instance);
    } else if (input.type === 'objects') this.#hits.inc(this.#instance);
  }

  show({ fleets }: CoreView): void {
    const faults = fleets.flatMap(({ holds }) => holds).flatMap((hold) => hold.faults);
    const { size } = new Set(faults.filter(({ kind }) => kind !== 'rejected').map(({ culprit }) => culprit));
    for (const { untranslatable } of [this.#normal, this.#fallback]) untranslatable.set(this.#instance, size);
  }

  #track(key: ObjectKey, faults: readonly Fault[]): void {
    this.#untranslatable[faults.some(({ kind }) => kind !== 'rejected') ? 'add' : 'delete'](key);
    this.#rejected[faults.some(({ kind }) => kind === 'rejected') ? 'add' : 'delete'](key);
  }

  #countPush(note: PushNote, at: number): void {
    const { pushes, duration, size, rejected, last } =
      note.fallback && this.#rejected.size > 0 ? this.#fallback : this.#normal;
    const node = { ...this.#instance, dataplane: note.url };
    const push = { ...node, success: String(note.what === 'pushed'), protocol: 'db-less' };
    const reason = (note.what === 'push-failed' && FAILURE_REASONS[note.failure.reason]) || 'other';
    const objections = note.what === 'push-rejected' ? note.objections : [];
    const series = this.#series;

    pushes.inc(series.claim(note, pushes, { ...push, failure_reason: note.what === 'pushed' ? '' : reason }));
    duration.observe(series.claim(note, duration, push), note.durationMs);
    size.set(series.claim(note, size, push), note.bytes);
    rejected.set(
      series.claim(note, rejected, node),
      new Set(objections.flatMap(({ entity }) => entity?.id ?? [])).size,
    );
    if (note.what === 'pushed') last.set(series.claim(note, last, node), at / 1000);
  }
}
