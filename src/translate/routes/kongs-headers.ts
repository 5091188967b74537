import type { HeaderModifier } from '../../model/objects/index.ts';
import type { Rule } from './filters.ts';

const SERVER_TOKENS = "unless the gateways' setting headers leaves out server_tokens";

const namesIn = (modifier: HeaderModifier | undefined): string[] =>
  [...(modifier?.set ?? []), ...(modifier?.add ?? [])].map(({ name }) => name).concat(modifier?.remove ?? []);

/** One message for each change that a rule asks for in a header that Kong writes after every plugin has run. */
export function overriddenChanges({ filters, backendRefs }: Rule): string[] {
  const all = [...filters, ...backendRefs.flatMap((backend) => backend.filters)];
  const messages = all.flatMap(({ requestHeaderModifier: request, responseHeaderModifier: response }) => {
    const cases = [
      [namesIn(request), 'x-real-ip', "Kong always sends the client's address in X-Real-IP: use another header"],
      [request?.remove, 'host', 'Kong always sends Host: set it instead of removing it'],
      [response?.remove, 'server', `Kong puts in its own Server ${SERVER_TOKENS}: set it instead of removing it`],
      [namesIn(response), 'via', `Kong writes Via ${SERVER_TOKENS}`],
    ] as const;
    return cases.flatMap(([names, name, why]) => (names?.some((one) => one.toLowerCase() === name) ? why : []));
  });
  return [...new Set(messages)];
}
