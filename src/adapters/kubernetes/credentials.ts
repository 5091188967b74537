import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import type { RequestOptions } from 'node:https';
import { promisify } from 'node:util';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { z } from 'zod';
import { messageOf } from '../../model/failure.ts';
import type { Connection } from './kubeconfig.ts';

const text = z.string().nullish();
const issuedSchema = z.object({
  status: z
    .object({ token: text, clientCertificateData: text, clientKeyData: text, expirationTimestamp: text })
    .refine((status) => status.token || (status.clientCertificateData && status.clientKeyData)),
});

type Issued = z.infer<typeof issuedSchema>['status'];

/** The TLS options and headers for a request, worked out anew each time so that rotation needs no restart. */
export class Credentials {
  readonly #connection: Connection;
  #config: KubeConfig;
  /** What the credential plugin gave. Without an expiry, it is kept until the server refuses it. */
  #issued: Issued | undefined;
  #stopPlugin = new AbortController();
  #resolving: Promise<RequestOptions> | undefined;

  constructor(connection: Connection) {
    this.#connection = connection;
    this.#config = configOf(connection);
  }

  /** Calls made at the same time share one run of a credential plugin. */
  resolve(): Promise<RequestOptions> {
    const resolving = (this.#resolving ??= this.#resolve().finally(() => {
      if (this.#resolving === resolving) this.#resolving = undefined;
    }));
    return resolving;
  }

  /** For when the server has refused them. */
  forget(): void {
    this.#config = configOf(this.#connection);
    this.#issued = undefined;
  }

  /** Also ends a plugin that hangs. */
  reset(): void {
    this.forget();
    this.#stopPlugin.abort();
    this.#stopPlugin = new AbortController();
    this.#resolving = undefined;
  }

  async #resolve(): Promise<RequestOptions> {
    const { tokenFile, exec } = this.#connection.user;
    const headers: Record<string, string> = {};
    const options: RequestOptions = { headers };
    try {
      await this.#config.applyToHTTPSOptions(options);
      const hasExpired = Date.parse(this.#issued?.expirationTimestamp ?? '') <= Date.now();
      if (exec && (!this.#issued || hasExpired)) this.#issued = await runPlugin(exec, this.#stopPlugin.signal);
      const { token: issued, clientCertificateData: cert, clientKeyData: key } = this.#issued ?? {};
      // KubeConfig does not know `tokenFile`, and would keep a pod's rotated token for a minute.
      const token = tokenFile ? (await readFile(tokenFile, 'utf8')).trim() : issued;
      if (token) headers['Authorization'] = `Bearer ${token}`;
      return cert && key ? { ...options, cert, key } : options;
    } catch (error) {
      // A parser's message would quote the token.
      const garbled = error instanceof SyntaxError || error instanceof z.ZodError;
      const said = (error as { stderr?: string }).stderr || messageOf(error).replace(/^Command failed: .*/, '');
      const cause = garbled ? 'unexpected output' : said.trim().split('\n')[0]?.slice(0, 200);
      throw new Error(`no credentials${exec ? ` from ${exec.command}` : ''}: ${cause || 'it failed'}`);
    }
  }
}

/** KubeConfig would run a plugin for every request if its token has no expiry. */
async function runPlugin(
  { command, args, apiVersion, env }: NonNullable<Connection['user']['exec']>,
  signal: AbortSignal,
): Promise<Issued> {
  const info = { apiVersion, kind: 'ExecCredential', spec: { interactive: false } };
  const variables = Object.fromEntries(env?.map(({ name, value }) => [name, value]) ?? []);
  const running = promisify(execFile)(command, args ?? [], {
    signal,
    env: { ...process.env, ...variables, KUBERNETES_EXEC_INFO: JSON.stringify(info) },
  });
  running.child.stdin?.end();
  return issuedSchema.parse(JSON.parse((await running).stdout)).status;
}

function configOf({ server, cluster, user }: Connection): KubeConfig {
  // KubeConfig refuses plain HTTP unless this flag is set, though there is no TLS to verify.
  const insecure = server.protocol === 'http:' || cluster['insecure-skip-tls-verify'];
  const name = 'current';
  const config = new KubeConfig();
  config.loadFromString(
    JSON.stringify({
      'current-context': name,
      contexts: [{ name, context: { cluster: name, user: name } }],
      clusters: [{ name, cluster: { ...cluster, server: server.origin, 'insecure-skip-tls-verify': insecure } }],
      users: [{ name, user: { ...user, exec: undefined } }],
    }),
  );
  return config;
}
