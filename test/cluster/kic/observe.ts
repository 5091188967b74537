import { onTestFinished } from 'vitest';
import { visit } from '../../support/visit.ts';
import type { Gateways, Pod } from '../harness/index.ts';

/** Longer than KIC's tick, and than Kong takes to rebuild its router. */
export const QUIET_MS = 5000;

export async function isLockstepServing(gateways: Gateways, pod: Pod): Promise<boolean> {
  return (await gateways.admin(pod, '/routes/lockstep-marker')).status === 200;
}

/** The Admin API's lists, each with what names an entity in it. */
const LISTS: Record<string, (entity: any) => string> = {
  services: ({ name }) => name,
  routes: ({ name }) => name,
  upstreams: ({ name }) => name,
  consumers: ({ username }) => username,
  certificates: ({ snis }) => snis.join(),
  snis: ({ name }) => name,
  ca_certificates: ({ cert_digest: digest }) => digest,
  vaults: ({ prefix }) => prefix,
};

export interface Identity {
  id: string;
  tags: string[];
  instanceName?: string;
}

/** Every entity of a node, by its section and name. A plugin is named by its type and what it is attached to. */
export async function entitiesOn(gateways: Gateways, pod: Pod): Promise<Record<string, Identity>> {
  const list = async (path: string): Promise<any[]> => (await gateways.admin(pod, `/${path}?size=1000`)).json().data;
  const found: Record<string, Identity> = {};
  const names = new Map<string, string>();
  function add(section: string, name: string, { id, tags, instance_name: instanceName }: any): void {
    names.set(id, name);
    found[`${section} ${name}`] = { id, tags: tags ?? [], ...(instanceName && { instanceName }) };
  }
  for (const [section, nameOf] of Object.entries(LISTS)) {
    for (const entity of await list(section)) add(section, nameOf(entity), entity);
  }
  for (const { id, name } of await list('upstreams')) {
    for (const target of await list(`upstreams/${id}/targets`)) add('targets', `${target.target} of ${name}`, target);
  }
  for (const plugin of await list('plugins')) {
    const scope = [plugin.service, plugin.route, plugin.consumer].flatMap((one) => (one ? [names.get(one.id)] : []));
    add('plugins', [plugin.name, ...scope].join(' on '), plugin);
  }
  return found;
}

export interface Answer {
  /** The backend and the path that it was sent, or else the status. */
  outcome: string;
  /** All else that a client or the backend can tell. */
  details: object;
}

const SENT_ON = ['host', 'x-stamp', 'x-consumer-id', 'x-consumer-username', 'x-forwarded-prefix', 'x-forwarded-path'];

export async function answerOf(pod: Pod, request: string): Promise<Answer> {
  const [, line = '', name, value = ''] = /^((?:\w+ )?\S+)(?: ([\w-]+)=(.*))?$/.exec(request) ?? [];
  const node = { proxyUrl: pod.url(8000, ''), proxyTlsUrl: pod.url(8443, '', 'https') };
  const { status, headers, body, certificate } = await visit(node, line, name ? { [name]: value } : {});
  const echo = status === 200 ? JSON.parse(body) : undefined;
  return {
    outcome: echo ? `${echo.pod} ${echo.url}` : String(status),
    details: {
      certificate,
      location: headers.location,
      limit: headers['ratelimit-limit'],
      sent: echo && SENT_ON.map((header) => echo.headers[header]),
    },
  };
}

export async function answersOf(pod: Pod, requests: string[]): Promise<Record<string, Answer>> {
  const answers: Record<string, Answer> = {};
  for (const request of requests) answers[request] = await answerOf(pod, request);
  return answers;
}

export interface Tally {
  requests: number;
  /** How often each request came to something else than it should. */
  wrong: Record<string, number>;
}

const CLIENTS = 4;
const MOST_REQUESTS = 500_000;

/** Sends the requests round and round until it is stopped. A 401 that turns into a 200 counts as wrong too. */
export function keepAsking(pod: Pod, expected: Record<string, string>): { stop(): Promise<Tally> } {
  const cases = Object.entries(expected);
  const tally: Tally = { requests: 0, wrong: {} };
  const stopping = new AbortController();
  async function client(): Promise<void> {
    while (!stopping.signal.aborted && tally.requests < MOST_REQUESTS) {
      const [request, wanted] = cases[tally.requests++ % cases.length];
      const outcome = await answerOf(pod, request).then((answer) => answer.outcome, String);
      if (outcome !== wanted) tally.wrong[`${request}: ${outcome}`] = (tally.wrong[`${request}: ${outcome}`] ?? 0) + 1;
    }
  }
  const clients = Promise.all(Array.from({ length: CLIENTS }, client));
  async function stop(): Promise<void> {
    stopping.abort();
    await clients;
  }
  onTestFinished(stop);
  return { stop: () => stop().then(() => tally) };
}
