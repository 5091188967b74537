export interface Sample {
  name: string;
  labels: Record<string, string>;
  value: number;
}

/** One scrape in Prometheus's text format. */
export class Metrics {
  readonly text: string;
  readonly samples: Sample[];

  constructor(text: string) {
    this.text = text;
    this.samples = [...text.matchAll(/^([\w:]+)(?:\{(.*)\})? (\S+)$/gm)].map(([, name = '', labels = '', value]) => ({
      name,
      labels: Object.fromEntries(
        [...labels.matchAll(/(\w+)=("(?:[^"\\]|\\.)*")/g)].map(([, key, quoted = '']) => [key, JSON.parse(quoted)]),
      ),
      value: Number(value?.replace('Inf', 'Infinity')),
    }));
  }

  /** Adds up the samples that have these labels. An unknown name throws, so that a typo cannot pass for zero. */
  sum(name: string, labels: Record<string, string> = {}): number {
    const named = this.samples.filter((sample) => sample.name === name);
    const family = name.replace(/_(count|sum|bucket)$/, '');
    const declared = [name, family].some((each) => this.text.includes(`# TYPE ${each} `));
    if (named.length === 0 && !declared) throw new Error(`No metric is called ${name}`);
    return named
      .filter((sample) => Object.entries(labels).every(([key, value]) => sample.labels[key] === value))
      .reduce((total, sample) => total + sample.value, 0);
  }
}
