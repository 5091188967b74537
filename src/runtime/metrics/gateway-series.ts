type Labels = Record<string, string>;

interface Removable {
  remove(labels: Labels): void;
}

export interface GatewayName {
  readonly fleet: string;
  readonly gateway: string;
  readonly url: string;
}

const ownerOf = ({ fleet, gateway, url }: GatewayName): string => JSON.stringify([fleet, gateway, url]);

/** Removes a series once every gateway that used it is gone. Gateways can share one, because pods reuse addresses. */
export class GatewaySeries {
  readonly #metrics = new Map<Removable, Map<string, { readonly labels: Labels; readonly owners: Set<string> }>>();

  /** Returns `labels`, to be used with `metric`. */
  claim(gateway: GatewayName, metric: Removable, labels: Labels): Labels {
    const all = this.#metrics.get(metric) ?? new Map<string, { labels: Labels; owners: Set<string> }>();
    const name = JSON.stringify(labels);
    const series = all.get(name) ?? { labels, owners: new Set() };
    series.owners.add(ownerOf(gateway));
    this.#metrics.set(metric, all.set(name, series));
    return labels;
  }

  forget(gateway: GatewayName): void {
    const owner = ownerOf(gateway);
    for (const [metric, all] of this.#metrics) {
      for (const [name, { labels, owners }] of all) {
        if (!owners.delete(owner) || owners.size > 0) continue;
        metric.remove(labels);
        all.delete(name);
      }
    }
  }
}
