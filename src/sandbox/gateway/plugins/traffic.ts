import { BlockList, isIPv6 } from 'node:net';
import { json, reply } from '../http.ts';
import { refusal, type Behaviour, type Exchange } from '../proxy/exchange.ts';
import { PERIODS, type PluginConfig } from './schemas.ts';

const DEFAULT_MESSAGES: Record<number, string> = {
  401: 'Unauthorized',
  404: 'Not found',
  405: 'Method not allowed',
  500: 'An unexpected error occurred',
  502: 'Bad Gateway',
  503: 'Service unavailable',
};

export const requestTermination: Behaviour<PluginConfig<'request-termination'>> = {
  access({ request, node, connection, routed }, { status_code: status, trigger, echo, body, ...config }) {
    if (trigger && !request.headers.has(trigger.toLowerCase()) && !request.query.has(trigger)) return undefined;
    const message = config.message ?? DEFAULT_MESSAGES[status];
    if (echo) {
      const { protocol: scheme, host, serverPort: port, method, path } = request;
      return json(status, {
        message,
        kong: { node_id: node.id, worker_pid: connection.workerPid },
        request: { scheme, host, port, method, path },
        matched_route: routed?.route,
        matched_service: routed?.service,
      });
    }
    if (body) return reply(status, body, config.content_type ? { 'content-type': config.content_type } : {});
    return message ? json(status, { message }) : reply(status);
  },
};

export const redirect: Behaviour<PluginConfig<'redirect'>> = {
  access({ request, outgoing }, { status_code, location, keep_incoming_path }) {
    const kept = Object.assign(new URL(location), { pathname: request.path, search: outgoing.query });
    return reply(status_code, 'redirecting', { location: keep_incoming_path ? kept.href : location });
  },
};

function inRanges(ranges: string[], ip: string): boolean {
  const family = (address: string) => (isIPv6(address) ? 'ipv6' : 'ipv4');
  const list = new BlockList();
  for (const range of ranges) {
    const [address = '', bits] = range.split('/');
    if (bits === undefined) list.addAddress(address, family(address));
    else list.addSubnet(address, Number(bits), family(address));
  }
  return list.check(ip, family(ip));
}

export const ipRestriction: Behaviour<PluginConfig<'ip-restriction'>> = {
  access(exchange, { allow, deny, status = 403, message }) {
    const ip = exchange.connection.clientIp;
    const barred = inRanges(deny, ip) || (allow.length > 0 && !inRanges(allow, ip));
    return barred ? refusal(exchange, status, message ?? `IP address not allowed: ${ip}`) : undefined;
  },
};

/** Limits reset with the calendar: a window is as much of the ISO date as names the period. */
const WINDOW_LENGTHS = { second: 19, minute: 16, hour: 13, day: 10, month: 7, year: 4 };

function limitIdentifier(exchange: Exchange, config: PluginConfig<'rate-limiting'>): string {
  const { consumer, credentialId, routed, request, connection } = exchange;
  const identifiers = {
    consumer: consumer?.id,
    credential: credentialId,
    service: routed?.service?.id,
    header: request.headers.get(config.header_name?.toLowerCase() ?? '')?.[0],
    path: request.path === config.path ? request.path : undefined,
    ip: undefined,
  };
  return identifiers[config.limit_by] ?? connection.clientIp;
}

export const rateLimiting: Behaviour<PluginConfig<'rate-limiting'>> = {
  access(exchange, config, { route, service }) {
    const { rateLimits } = exchange.node;
    const now = new Date().toISOString();
    const limits = PERIODS.flatMap((period) => {
      const limit = config[period];
      if (limit === undefined) return [];
      // Keyed on what the plugin is attached to, so a new route id starts from zero and a new plugin id does not.
      const key = [route?.id, service?.id, limitIdentifier(exchange, config), period].join('/');
      const window = now.slice(0, WINDOW_LENGTHS[period]);
      const usage = rateLimits.get(key);
      return [{ period, limit, key, window, count: usage?.window === window ? usage.count : 0 }];
    });

    for (const { period, limit, count } of config.hide_client_headers ? [] : limits) {
      exchange.responseHeaders.set(`x-ratelimit-limit-${period}`, [String(limit)]);
      exchange.responseHeaders.set(`x-ratelimit-remaining-${period}`, [String(Math.max(0, limit - count - 1))]);
    }
    if (limits.some(({ count, limit }) => count >= limit))
      return refusal(exchange, config.error_code, config.error_message);
    for (const { key, window, count } of limits) rateLimits.set(key, { window, count: count + 1 });
    return undefined;
  },
};
