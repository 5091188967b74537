import { readFile } from 'node:fs/promises';
import type { RequestOptions } from 'node:https';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { messageOf } from '../../model/failure.ts';
import type { Connection } from './kubeconfig.ts';

/** The TLS options and headers for a request, worked out anew each time so that rotation needs no restart. */
export class Credentials {
  readonly #connection: Connection;
  #config: KubeConfig;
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

  /** Drops a plugin's cached token, and stops waiting for a plugin that hangs. */
  reset(): void {
    this.#config = configOf(this.#connection);
    this.#resolving = undefined;
  }

  async #resolve(): Promise<RequestOptions> {
    const { tokenFile, exec } = this.#connection.user;
    const headers: Record<string, string> = {};
    const options: RequestOptions = { headers };
    try {
      await this.#config.applyToHTTPSOptions(options);
      // KubeConfig does not know `tokenFile`, and would keep a pod's rotated token for a minute.
      if (tokenFile) headers['Authorization'] = `Bearer ${(await readFile(tokenFile, 'utf8')).trim()}`;
      return options;
    } catch (error) {
      // A parser's message would quote the token.
      const garbled = error instanceof SyntaxError || error instanceof TypeError;
      const cause = garbled ? 'unexpected output' : messageOf(error).trim().split('\n')[0]?.slice(0, 200);
      throw new Error(`no credentials${exec ? ` from ${exec.command}` : ''}: ${cause || 'it failed'}`);
    }
  }
}

function configOf({ server, cluster, user }: Connection): KubeConfig {
  // KubeConfig refuses plain HTTP unless this flag is set, though there is no TLS to verify.
  const insecure = server.protocol === 'http:' || cluster['insecure-skip-tls-verify'];
  const info = { apiVersion: user.exec?.apiVersion, kind: 'ExecCredential', spec: { interactive: false } };
  const env = [...(user.exec?.env ?? []), { name: 'KUBERNETES_EXEC_INFO', value: JSON.stringify(info) }];
  const name = 'current';
  const config = new KubeConfig();
  config.loadFromString(
    JSON.stringify({
      'current-context': name,
      contexts: [{ name, context: { cluster: name, user: name } }],
      clusters: [{ name, cluster: { ...cluster, server: server.origin, 'insecure-skip-tls-verify': insecure } }],
      users: [{ name, user: { ...user, exec: user.exec && { ...user.exec, env } } }],
    }),
  );
  return config;
}
