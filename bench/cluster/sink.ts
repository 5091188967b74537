import { createHash } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { hostPort, type Cluster } from '../../test/cluster/harness/index.ts';

const PORT = 8001;
const NO_HASH = '0'.repeat(32);
const MARKER_PREFIX = 'X-Lockstep-Revision:';
const PLUGINS = ['correlation-id', 'post-function', 'pre-function', 'request-termination', 'response-transformer'];

export interface Post {
  /** When its headers arrived, by `performance.now()`. */
  startedAt: number;
  query: string;
  type: string;
  body: Buffer;
}

/** An Admin API that takes any configuration at once and runs none, so that a measure is of the controller alone. */
export class Sink extends EventEmitter<{ post: [Post] }> {
  readonly url: string;
  readonly #root: object;
  #hash = NO_HASH;
  #marker = '';

  private constructor(address: string, root: Record<string, any> | undefined) {
    super();
    this.url = `http://${hostPort(address, PORT)}`;
    this.#root = {
      version: '3.9.3',
      plugins: { available_on_server: Object.fromEntries(PLUGINS.map((name) => [name, {}])) },
      ...root,
      pids: { workers: [1] },
      configuration: {
        database: 'off',
        router_flavor: 'traditional_compatible',
        ...root?.['configuration'],
        nginx_main_worker_processes: '1',
        proxy_listeners: [{ ip: address, port: PORT, ssl: false }],
      },
    };
  }

  /** Given what a node says at `GET /`, it is sent the bytes that this node would be. */
  static async start(cluster: Pick<Cluster, 'newAddress' | 'cleanups'>, root?: object): Promise<Sink> {
    const address = cluster.newAddress();
    const sink = new Sink(address, root);
    const server = createServer((request, response) => void sink.#answer(request, response).catch(() => {}));
    await once(server.listen(PORT, address), 'listening');
    cluster.cleanups.add(() => server.close().closeAllConnections());
    return sink;
  }

  /** The next post that holds this text. */
  next(text: string, timeoutMs = 600_000): Promise<Post> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`No post held ${text}`)), timeoutMs).unref();
      const look = (post: Post): void => {
        if (!post.body.includes(text)) return;
        clearTimeout(timer);
        this.off('post', look);
        resolve(post);
      };
      this.on('post', look);
    });
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const startedAt = performance.now();
    const { pathname, search } = new URL(request.url ?? '/', this.url);
    const send = (status: number, json: object, headers = {}): void =>
      void response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(json));
    const body = await buffer(request);
    if (request.headers.host === 'lockstep.invalid')
      return send(200, {}, { 'x-lockstep-revision': this.#marker, 'x-lockstep-worker': '1' });
    if (pathname === '/') return send(200, this.#root);
    if (pathname === '/status') return send(200, { configuration_hash: this.#hash });
    if (pathname !== '/config' || request.method !== 'POST') return send(200, { data: [], next: null });

    const markerAt = body.lastIndexOf(MARKER_PREFIX) + MARKER_PREFIX.length;
    this.#marker = body.toString('latin1', markerAt, markerAt + 16);
    this.#hash = createHash('md5').update(body).digest('hex');
    send(201, {});
    this.emit('post', { startedAt, query: search, type: request.headers['content-type'] ?? '', body });
  }
}
