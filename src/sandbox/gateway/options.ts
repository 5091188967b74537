export const ROUTER_FLAVORS = ['expressions', 'traditional', 'traditional_compatible'] as const;
export type RouterFlavor = (typeof ROUTER_FLAVORS)[number];

/** Both in PEM. */
export interface KeyPair {
  cert: string;
  key: string;
}

export interface Listener {
  role: 'admin' | 'status' | 'proxy';
  host: string;
  port: number;
  tls: boolean;
  proxyProtocol: boolean;
}

export interface Cost {
  baseMs: number;
  perEntityMs: number;
}

export interface Timing {
  /** From the end of a post's body to its answer. */
  load: Cost;
  /** From that answer until the first worker serves the config. The last takes up to half as long again. */
  rebuild: Cost;
}

/** About a third of what Kong takes. */
const LIFELIKE_TIMING: Timing = {
  load: { baseMs: 35, perEntityMs: 0.08 },
  rebuild: { baseMs: 30, perEntityMs: 0.045 },
};

/** Serves a config as soon as it is answered, which hides every race. */
export const INSTANT_TIMING: Timing = {
  load: { baseMs: 0, perEntityMs: 0 },
  rebuild: { baseMs: 0, perEntityMs: 0 },
};

export interface GatewayOptions {
  /** An IPv4 or IPv6 address; 127.0.0.1 unless given. */
  host?: string;
  /** Ports default to 0, which takes any free one. */
  adminPort?: number;
  proxyPort?: number;
  /** The plain proxy port then resets connections that do not open with a PROXY header. */
  proxyProtocol?: boolean;
  /** Spells the listeners out, in place of the options above. */
  listeners?: readonly Listener[];
  /** Self-signed without `cert` and `key`. With `clientCa`, clients need a certificate signed by it. */
  adminTls?: Partial<KeyPair> & { clientCa?: string };
  /** Required in the `Kong-Admin-Token` header. */
  adminToken?: string;
  /** For names that no configured certificate covers; self-signed unless given. */
  defaultCertificate?: KeyPair;
  /** `outer:inner` pairs, for a proxy behind a port-forwarding Service. */
  portMaps?: readonly string[];
  routerFlavor?: RouterFlavor;
  version?: string;
  workers?: number;
  /** Accepted with any config, and they do nothing. With `lockstep` among them, the gateway takes deltas. */
  customPlugins?: readonly string[];
  maxBodyBytes?: number;
  /** Answer 500 where a `$(...)` template would be filled in, as Kong does under `untrusted_lua=off`. */
  refuseTemplates?: boolean;
  /** Read at every post, so the caller may change it later. */
  timing?: Timing;
}

const DEFAULTS = {
  portMaps: [],
  routerFlavor: 'traditional_compatible',
  version: '3.9.3',
  workers: 1,
  customPlugins: [],
  maxBodyBytes: 10 * 1024 * 1024,
  refuseTemplates: false,
  timing: LIFELIKE_TIMING,
} satisfies GatewayOptions;

export type Settings = GatewayOptions & Required<Pick<GatewayOptions, keyof typeof DEFAULTS | 'listeners'>>;

export function withDefaults(options: GatewayOptions): Settings {
  const given: GatewayOptions = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  const plain = { host: options.host ?? '127.0.0.1', tls: false, proxyProtocol: false };
  const listeners: Listener[] = [
    { ...plain, role: 'admin', port: options.adminPort ?? 0, tls: options.adminTls !== undefined },
    { ...plain, role: 'status', port: 0 },
    { ...plain, role: 'proxy', port: options.proxyPort ?? 0, proxyProtocol: options.proxyProtocol ?? false },
    { ...plain, role: 'proxy', port: 0, tls: true },
  ];
  const settings = { ...DEFAULTS, listeners, ...given };
  if (!Number.isInteger(settings.workers) || settings.workers < 1) {
    throw new Error(`a gateway needs at least one worker, not ${settings.workers}`);
  }
  return settings;
}
