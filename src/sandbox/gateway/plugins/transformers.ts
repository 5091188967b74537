import { randomUUID } from 'node:crypto';
import { uuid5 } from '../../../model/digest.ts';
import { KONG_UUID_NAMESPACE } from '../../../model/router-id.ts';
import type { Fields } from '../../../model/router/match.ts';
import { append } from '../http.ts';
import type { Behaviour, Exchange } from '../proxy/exchange.ts';
import { escapePath } from '../../../model/router/paths.ts';
import { splitEntry, type PluginConfig } from './schemas.ts';
import { renderTemplate } from './template.ts';

const STEPS = ['remove', 'rename', 'replace', 'add', 'append'] as const;
type Step = (typeof STEPS)[number];

const EDITS: Record<Step, (headers: Fields, name: string, value: string) => unknown> = {
  remove: (headers, name) => headers.delete(name),
  rename: (headers, name, newName) => {
    const values = headers.get(name);
    headers.delete(name);
    if (values) headers.set(newName.toLowerCase(), values);
  },
  replace: (headers, name, value) => headers.has(name) && headers.set(name, [value]),
  add: (headers, name, value) => headers.has(name) || headers.set(name, [value]),
  append,
};

/** Node writes header values as Latin-1, where Kong passes the UTF-8 bytes on. */
const asBytes = (text: string) => Buffer.from(text).toString('latin1');

function editsOf(config: Record<Step, { headers: string[] }>): { step: Step; name: string; value: string }[] {
  return STEPS.flatMap((step) =>
    config[step].headers.map(splitEntry).map(([name, value]) => ({ step, name: name.toLowerCase(), value })),
  );
}

/** Edits headers, the method and the path; not the query or the body. */
export const requestTransformer: Behaviour<PluginConfig<'request-transformer'>> = {
  access({ outgoing, request, routed, node }, config) {
    const scope = { uri_captures: routed?.captures, headers: request.headers, query_params: request.query };
    function render(template: string): string {
      if (node.settings.refuseTemplates && /\$\(.*\)/s.test(template)) throw new Error('templates are off');
      return renderTemplate(template, scope);
    }

    for (const { step, name, value } of editsOf(config)) {
      if (name !== 'host') EDITS[step](outgoing.headers, name, asBytes(render(value)));
      else if (step === 'replace') outgoing.host = render(value);
    }
    outgoing.method = config.http_method ?? outgoing.method;
    if (config.replace.uri) {
      const path = render(config.replace.uri);
      if (!path.startsWith('/')) throw new Error('path must start with /');
      outgoing.path = escapePath(path);
    }
    return undefined;
  },
};

/** Edits headers; not the body. */
export const responseTransformer: Behaviour<PluginConfig<'response-transformer'>> = {
  response(_, config, headers) {
    // Kong tests against the headers as they came, so `add` does not bring back one that `remove` took.
    const original = new Set(headers.keys());
    for (const { step, name, value } of editsOf(config)) {
      if (step !== 'add' || !original.has(name)) EDITS[step](headers, name, asBytes(value));
    }
  },
};

const GENERATORS: Record<PluginConfig<'correlation-id'>['generator'], (exchange: Exchange) => string> = {
  uuid: () => randomUUID(),
  'uuid#counter': ({ node, connection }) =>
    `${uuid5(KONG_UUID_NAMESPACE, `${node.id}/${connection.workerPid}`)}#${node.counters.proxyRequests}`,
  tracker: ({ connection: { serverIp, workerPid, serial, requests }, request }) =>
    [serverIp, request.serverPort, workerPid, serial, requests, (Date.now() / 1000).toFixed(3)].join('-'),
};

function correlate(exchange: Exchange, { header_name, generator }: PluginConfig<'correlation-id'>): string[] {
  const name = header_name.toLowerCase();
  const id = [exchange.outgoing.headers.get(name)?.[0] || GENERATORS[generator](exchange)];
  exchange.outgoing.headers.set(name, id);
  return id;
}

export const correlationId: Behaviour<PluginConfig<'correlation-id'>> = {
  access: (exchange, config) => void correlate(exchange, config),
  response(exchange, config, headers) {
    if (config.echo_downstream) headers.set(config.header_name.toLowerCase(), correlate(exchange, config));
  },
};
