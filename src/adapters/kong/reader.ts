import { failure, type Outcome } from '../../model/failure.ts';
import type { Section } from '../../model/plan.ts';
import type { KongEntity, Listing, NodeAddress } from '../../model/ports/kong.ts';
import type { KongAdminOptions } from './admin.ts';
import { HttpClient } from './http-client.ts';
import { fieldsOf, itemsOf } from './loose-json.ts';
import { withoutMarker } from './marker.ts';
import { failureOf } from './replies.ts';

const ROUTING_SECTIONS = ['routes', 'services', 'plugins', 'upstreams'] as const;
const CREDENTIAL_PATHS = {
  keyauth_credentials: '/key-auths',
  basicauth_credentials: '/basic-auths',
  hmacauth_credentials: '/hmac-auths',
  jwt_secrets: '/jwts',
  oauth2_credentials: '/oauth2',
};
const PAGE_SIZE = 1000;
const MAX_PAGES = 1000;

/** Reads what a node serves, with GET alone. Plugins and certificates hold secrets. */
export class KongReader {
  readonly #client: HttpClient;
  readonly #timeoutMs: number;

  constructor(
    { tls, headers, probeTimeoutMs, postTimeoutMs }: Omit<KongAdminOptions, 'unsealer'>,
    client = new HttpClient(tls, headers, probeTimeoutMs),
  ) {
    this.#client = client;
    this.#timeoutMs = postTimeoutMs;
  }

  /** The hash of the configuration that the node has now. */
  async hash(node: NodeAddress, signal: AbortSignal): Promise<Outcome<{ readonly hash: string }>> {
    const status = await this.#get(node, '/status', signal);
    return status.ok ? { ok: true, hash: String(status.body['configuration_hash']) } : status;
  }

  /** The part of a configuration that decides what becomes of a request. The targets of `known` upstreams are left out. */
  async routing(
    node: NodeAddress,
    signal: AbortSignal,
    known: ReadonlySet<unknown> = new Set(),
  ): Promise<Outcome<{ readonly routing: Listing }>> {
    const routing: { [S in Section]?: KongEntity[] } = {};
    for (const section of ROUTING_SECTIONS) {
      const listed = await this.#list(node, `/${section}`, signal);
      if (!listed.ok) return listed;
      routing[section] = listed.items;
    }
    const targets: KongEntity[] = [];
    for (const { id } of routing.upstreams?.filter((upstream) => !known.has(upstream['id'])) ?? []) {
      const listed = await this.#list(node, `/upstreams/${encodeURIComponent(String(id))}/targets`, signal);
      if (!listed.ok) return listed;
      targets.push(...listed.items);
    }
    return { ok: true, routing: { ...routing, targets } };
  }

  async survey(
    node: NodeAddress,
    known: ReadonlySet<unknown>,
    signal: AbortSignal,
  ): Promise<Outcome<{ readonly listing: Listing; readonly marker?: string }>> {
    const read = await this.routing(node, signal, known);
    if (!read.ok) return read;
    const consumers = await this.#list(node, '/consumers', signal);
    if (!consumers.ok) return consumers;
    const owners = await this.#credentialOwners(node, consumers.items.length > 0, signal);
    if (!owners.ok) return owners;
    const acls = consumers.items.length > 0 ? await this.#list(node, '/acls', signal) : undefined;
    if (acls?.ok === false && acls.reason !== 'not-found') return acls;
    const groups = acls?.ok ? acls.items : [];
    const { services = [] } = read.routing;
    const shown = services.flatMap((service) => fieldsOf(service['client_certificate'])['id'] ?? []);
    const needed = new Set<unknown>(shown.filter((id) => !known.has(id)));
    const all = needed.size > 0 ? await this.#list(node, '/certificates', signal) : undefined;
    if (all?.ok === false) return all;
    const certificates = all && { certificates: all.items.filter(({ id }) => needed.has(id)) };
    return {
      ok: true,
      ...withoutMarker({
        ...read.routing,
        consumers: consumers.items,
        acls: groups,
        ...owners.listing,
        ...certificates,
      }),
    };
  }

  /** Fails as `not-found` for a plugin that the node lacks. */
  pluginSchema(node: NodeAddress, name: string, signal: AbortSignal): Promise<Outcome<{ readonly body: KongEntity }>> {
    return this.#get(node, `/schemas/plugins/${encodeURIComponent(name)}`, signal);
  }

  close(): void {
    this.#client.close();
  }

  /** Keeps only the `consumer` of each credential. A kind that the node cannot list is left out. */
  async #credentialOwners(
    node: NodeAddress,
    hasConsumers: boolean,
    signal: AbortSignal,
  ): Promise<Outcome<{ listing: Listing }>> {
    const listing: Record<string, KongEntity[]> = {};
    for (const [section, path] of hasConsumers ? Object.entries(CREDENTIAL_PATHS) : []) {
      const listed = await this.#list(node, path, signal);
      if (listed.ok) listing[section] = listed.items.map(({ consumer }) => ({ consumer }));
      else if (listed.reason !== 'not-found') return listed;
    }
    return { ok: true, listing };
  }

  async #get(node: NodeAddress, path: string, signal: AbortSignal): Promise<Outcome<{ readonly body: KongEntity }>> {
    const answer = await this.#client.call(node, { path, timeoutMs: this.#timeoutMs }, signal);
    if (!answer.ok) return answer;
    const { status, json } = answer.reply;
    if (status === 404) return failure('not-found', `the Admin API has no ${path.split('?')[0]}`);
    return status === 200 ? { ok: true, body: fieldsOf(json) } : failureOf(answer.reply);
  }

  async #list(node: NodeAddress, path: string, signal: AbortSignal): Promise<Outcome<{ items: KongEntity[] }>> {
    const items: KongEntity[] = [];
    const query = new URLSearchParams({ size: String(PAGE_SIZE) });
    for (let page = 0; page < MAX_PAGES; page++) {
      const answer = await this.#get(node, `${path}?${query.toString()}`, signal);
      if (!answer.ok) return answer;
      const { data, offset } = answer.body;
      if (typeof data !== 'object') return failure('error', `the answer for ${path} is not a list`);
      items.push(...itemsOf(data).map(fieldsOf));
      if (typeof offset !== 'string') return { ok: true, items };
      if (offset === query.get('offset')) break;
      query.set('offset', offset);
    }
    return failure('error', `the pages of ${path} do not end`);
  }
}
