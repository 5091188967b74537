import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { messageOf } from '../../model/failure.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { DEFAULT_FLEET } from '../../model/node.ts';
import { isObjectKey } from '../../query/index.ts';
import { HttpError } from '../http-error.ts';
import type { Session } from '../api.ts';
import type { Query, Source } from '../sources/source.ts';
import { statecharts } from '../statecharts/definitions.ts';
import { DemoRunner } from './demo.ts';
import type { DemoControls } from './demo.ts';
import { EventStream } from './events.ts';
import { pageRoutes } from './page.ts';

interface InspectorOptions {
  readonly source: Source;
  readonly demo?: DemoControls;
  /** The folder that holds the built page. */
  readonly assets: string;
}

const whole = (what: string) =>
  z
    .string(`must be ${what}`)
    .regex(/^\d{1,15}$/, `must be ${what}`)
    .transform(Number);
const at = whole('a time in epoch milliseconds').optional();
const revision = whole('the number of a revision');
const page = z
  .string('must be the number of a page')
  .regex(/^-?\d{1,9}$/, 'must be the number of a page')
  .transform(Number)
  .optional();
const q = z.string().max(2000, 'is too long').default('');
const fleet = z.string('must name a fleet');
const key = z.custom<ObjectKey>((text) => typeof text === 'string' && isObjectKey(text), 'must be Kind/namespace/name');

const QUESTIONS = {
  overview: z.object({ at }),
  summary: z.object({ at }),
  trace: z.object({
    at,
    url: z.string('must be a URL'),
    method: z.string('must be a method').optional(),
    headers: z
      .string('must be one header a line')
      .transform((text) => text.split(/\r?\n/).filter((line) => line.trim()))
      .optional(),
    fleet: fleet.optional(),
  }),
  actors: z.object({ at }),
  actor: z.object({ at, name: z.string('must name an actor') }),
  fallback: z.object({
    at,
    culprit: key.optional(),
    fleet: fleet.optional(),
    page,
    unfold: z.string().optional(),
    unfoldPage: page,
  }),
  failing: z.object({ at, page }),
  objects: z.object({ at, q, page }),
  object: z.object({ at, key }),
  diff: z.object({ fleet: fleet.default(DEFAULT_FLEET), from: revision, to: revision }),
} satisfies Record<Query['about'], z.ZodType>;

const WINDOW = z.object({ at, until: at, span: whole('a number of milliseconds').optional(), anchor: at, page, q });

function parse<T>(schema: z.ZodType<T>, { query }: FastifyRequest): T {
  const result = schema.safeParse(query);
  if (result.success) return result.data;
  throw new HttpError(400, result.error.issues.map(({ path, message }) => `"${path.join('.')}" ${message}.`).join(' '));
}

function apiRoutes(app: FastifyInstance, { source, demo }: InspectorOptions): void {
  const runner = demo && new DemoRunner(demo);
  const session = (): Session => ({ ...source.session(), demo: runner?.state() });
  const events = new EventStream(session);
  let charts: unknown;

  app.get('/api/session', session);
  app.get('/api/statecharts', () => (charts ??= statecharts()));
  for (const [about, schema] of Object.entries(QUESTIONS)) {
    app.get(`/api/${about}`, async (request, reply) => {
      const json = await source.ask({ about, ...parse<object>(schema, request) } as Query);
      return reply.type('application/json').send(json);
    });
  }
  app.get('/api/timeline', (request) => {
    const reach = source.session();
    const { until = reach.to, span = Infinity, at: moment = reach.to, ...list } = parse(WINDOW, request);
    const to = Math.max(reach.from, Math.min(until, reach.to));
    return source.timeline({ from: Math.max(reach.from, to - span), to, at: moment, ...list });
  });
  app.get('/api/events', { exposeHeadRoute: false }, (_, reply) => {
    events.add(() => {
      const headers = reply.type('text/event-stream').header('x-accel-buffering', 'no').hijack().getHeaders();
      return reply.raw.writeHead(200, headers as Record<string, string>);
    });
  });
  if (runner) {
    app.post<{ Params: { action: string } }>('/api/demo/:action', (request, reply) => {
      runner.start(request.params.action);
      return reply.code(202).send(runner.state());
    });
  }
  app.addHook('preClose', async () => {
    events.close();
    await source.close();
  });
}

/** The page and its API. They close the source when the server closes. */
export function inspectorRoutes(server: FastifyInstance, options: InspectorOptions): void {
  void server.register(async (app) => {
    app.setErrorHandler((error, _, reply) => {
      const status = error instanceof HttpError ? error.status : ((error as { statusCode?: number }).statusCode ?? 500);
      return reply.code(status).send({ error: messageOf(error) });
    });
    pageRoutes(app, options.assets);
    apiRoutes(app, options);
  });
}
