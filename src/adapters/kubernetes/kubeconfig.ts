import { existsSync, readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { parse, YAMLError } from 'yaml';
import { z } from 'zod';
import { messageOf } from '../../model/failure.ts';
import { proxyFor } from './proxy.ts';

const text = z.string().nullish();
const named = z.object({ name: z.string() });
const clusterSchema = z.looseObject({ server: text, 'certificate-authority': text, 'proxy-url': text });
const userSchema = z.looseObject({
  tokenFile: text,
  'client-certificate': text,
  'client-key': text,
  exec: z
    .object({
      command: z.string(),
      args: z.array(z.coerce.string()).nullish(),
      apiVersion: text,
      env: z.array(named.extend({ value: z.coerce.string() })).nullish(),
    })
    .nullish(),
});
const fileSchema = z.object({
  'current-context': text,
  contexts: z.array(named.extend({ context: z.object({ cluster: text, user: text }) })).nullish(),
  clusters: z.array(named.extend({ cluster: clusterSchema })).nullish(),
  users: z.array(named.extend({ user: userSchema.nullish() })).nullish(),
});

/** A kubeconfig's `cluster` and `user`, with absolute paths. */
interface Entries {
  readonly cluster: z.infer<typeof clusterSchema>;
  readonly user: z.infer<typeof userSchema>;
}

export interface Connection extends Entries {
  readonly server: URL;
}

export interface ConnectionOptions {
  readonly kubeconfig?: string;
  /** Replaces the configured server's address. */
  readonly apiserverHost?: string;
}

export interface Environment {
  readonly env: NodeJS.ProcessEnv;
  readonly serviceAccountDir: string;
}

const PROCESS_ENVIRONMENT: Environment = {
  env: process.env,
  serviceAccountDir: '/var/run/secrets/kubernetes.io/serviceaccount',
};

/**
 * From the file given, `KUBECONFIG`, the pod or `~/.kube/config`, in that order. Throws one line otherwise.
 * The client library's loader differs from kubectl: it refuses a name that two files share, ignores `tokenFile`, and
 * falls back to localhost:8080. Its parse errors also quote the file, which holds credentials.
 */
export function findConnection(
  { kubeconfig, apiserverHost }: ConnectionOptions,
  environment = PROCESS_ENVIRONMENT,
): Connection {
  const entries = findEntries(kubeconfig, environment);
  if (!entries && !apiserverHost) {
    throw new Error(
      'no Kubernetes configuration: this is not a pod, and there is no ~/.kube/config; give --kubeconfig or KUBECONFIG',
    );
  }
  const { cluster: written, user } = entries ?? { cluster: {}, user: {} };
  const address = apiserverHost || written.server || '';
  const server = URL.parse(address.includes('://') ? address : `https://${address}`);
  if (!server || !/^https?:$/.test(server.protocol)) {
    throw new Error(`${apiserverHost ? '--apiserver-host' : "the kubeconfig's server"} is not an http or https URL`);
  }
  const proxy = written['proxy-url'] || proxyFor(server, environment.env);
  if (proxy && !/^(https?|socks5h?):$/.test(URL.parse(proxy)?.protocol ?? '')) {
    const source = written['proxy-url'] ? "the kubeconfig's proxy-url" : 'HTTPS_PROXY or HTTP_PROXY';
    throw new Error(`${source} is not an http, https or socks5 URL`);
  }
  const cluster = proxy ? { ...written, 'proxy-url': proxy } : written;
  // As with kubectl, credentials never travel in the clear.
  if (server.protocol === 'http:') return { server, cluster, user: {} };
  for (const file of [
    cluster['certificate-authority'],
    user.tokenFile,
    user['client-certificate'],
    user['client-key'],
  ]) {
    if (file) read('the Kubernetes credentials in', file);
  }
  return { server, cluster, user };
}

function findEntries(kubeconfig: string | undefined, { env, serviceAccountDir }: Environment): Entries | undefined {
  if (kubeconfig) return fromFiles([kubeconfig]);
  const listed = env['KUBECONFIG']?.split(delimiter).filter(Boolean) ?? [];
  if (listed.length > 0) return fromFiles(listed.some(existsSync) ? listed.filter(existsSync) : listed);

  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = env;
  const tokenFile = join(serviceAccountDir, 'token');
  const inHome = join(env['HOME'] ?? homedir(), '.kube', 'config');
  // A pod with no token mounted may still have a kubeconfig; with neither, the error names the token.
  if (host && (existsSync(tokenFile) || !existsSync(inHome))) {
    const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
    return { cluster: { server, 'certificate-authority': join(serviceAccountDir, 'ca.crt') }, user: { tokenFile } };
  }
  return existsSync(inHome) ? fromFiles([inHome]) : undefined;
}

/** Merges as kubectl does: the first file to give a name wins, and paths are relative to their own file. */
function fromFiles(paths: readonly string[]): Entries {
  const files = paths.map(readKubeconfig);
  const lacks = (what: string) => new Error(`the kubeconfig ${paths.join(delimiter)} has no ${what}`);
  const pick = <T extends { name: string }>(what: string, name: string, from: (file: KubeconfigFile) => T[]) => {
    for (const file of files) {
      const entry = from(file).find((candidate) => candidate.name === name);
      if (entry) return { ...entry, absolute: (path?: string | null) => (path ? resolve(file.dir, path) : undefined) };
    }
    throw lacks(`${what} named ${JSON.stringify(name)}`);
  };

  const current = files.map((file) => file['current-context']).find(Boolean);
  if (!current) throw lacks('current-context');
  const { context } = pick('context', current, (file) => file.contexts ?? []);
  const place = pick('cluster', context.cluster ?? '', (file) => file.clusters ?? []);
  const cluster = { ...place.cluster, 'certificate-authority': place.absolute(place.cluster['certificate-authority']) };
  if (!context.user) return { cluster, user: {} };

  const { user, absolute } = pick('user', context.user, (file) => file.users ?? []);
  const exec = user?.exec;
  return {
    cluster,
    user: {
      ...user,
      tokenFile: absolute(user?.tokenFile),
      'client-certificate': absolute(user?.['client-certificate']),
      'client-key': absolute(user?.['client-key']),
      exec: exec?.command.includes('/') ? { ...exec, command: absolute(exec.command) ?? '' } : exec,
    },
  };
}

type KubeconfigFile = z.infer<typeof fileSchema> & { readonly dir: string };

function readKubeconfig(path: string): KubeconfigFile {
  const content = read('the kubeconfig', path);
  let document: unknown;
  try {
    document = parse(content, { logLevel: 'error', uniqueKeys: false, merge: true });
  } catch (error) {
    // The parser's own message quotes the file, which holds credentials.
    const line = error instanceof YAMLError && error.linePos?.[0].line;
    throw new Error(`the kubeconfig ${path} is not valid YAML${line ? ` at line ${line}` : ''}`);
  }
  const parsed = fileSchema.safeParse(document ?? {});
  if (parsed.success) return { ...parsed.data, dir: dirname(path) };
  const [issue] = parsed.error.issues;
  throw new Error(`the kubeconfig ${path} is malformed at ${issue?.path.join('.') || 'its top'}: ${issue?.message}`);
}

function read(what: string, path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    throw new Error(`cannot read ${what} ${path}: ${messageOf(error).split(',')[0]}`);
  }
}
