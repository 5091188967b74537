import { Counter, Gauge, Registry } from 'prom-client';
import type { Command } from '../../model/commands.ts';
import type { Input } from '../../model/inputs.ts';
import { GatewaySeries } from './gateway-series.ts';
import { isPush, KicMetrics, type PushNote } from './kic.ts';
import { VIEW_GAUGES, type Scrape } from './view-gauges.ts';

function outcomeOf(note: PushNote): { outcome: string; reason: string } {
  if (note.what === 'push-failed') return { outcome: 'failed', reason: note.failure.reason };
  if (note.what === 'push-rejected') return { outcome: 'rejected', reason: '' };
  return { outcome: note.reloaded ? 'loaded' : 'unchanged', reason: '' };
}

/** Counters follow the core's notes. Gauges are read from its view at each scrape. */
export class Metrics {
  readonly registry = new Registry();
  readonly #series = new GatewaySeries();
  readonly #kic = new KicMetrics(this.registry, this.#series);
  readonly #pushes = new Counter({
    name: 'lockstep_pushes_total',
    help: 'Pushes by outcome: loaded, unchanged, rejected, or failed with a reason.',
    labelNames: ['fleet', 'gateway', 'outcome', 'reason'] as string[],
    registers: [this.registry],
  });
  readonly #gauges = VIEW_GAUGES.map(({ name, help, labels, samples }) => ({
    samples,
    gauge: new Gauge({ name: `lockstep_${name}`, help, labelNames: labels, registers: [this.registry] }),
  }));

  count(input: Input, commands: readonly Command[], tookMs: number): void {
    const notes = commands.flatMap((command) => (command.type === 'note' ? [command.note] : []));
    this.#kic.count(input, notes, tookMs);
    for (const note of notes) {
      if (isPush(note)) {
        const labels = { fleet: note.fleet, gateway: note.gateway, ...outcomeOf(note) };
        this.#pushes.inc(this.#series.claim(note, this.#pushes, labels));
      }
      if (note.what === 'gateway' && note.state === 'gone') this.#series.forget(note);
    }
  }

  /** In Prometheus' text format. */
  scrape(scrape: Scrape): Promise<string> {
    this.#kic.show(scrape.view);
    for (const { gauge, samples } of this.#gauges) {
      gauge.reset();
      for (const [labels, value] of samples(scrape)) gauge.set(labels, value);
    }
    return this.registry.metrics();
  }
}
