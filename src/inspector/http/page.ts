import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { FastifyInstance } from 'fastify';
import { HttpError } from '../http-error.ts';

const FILES = {
  'index.html': 'text/html; charset=utf-8',
  'app.js': 'text/javascript; charset=utf-8',
  'style.css': 'text/css; charset=utf-8',
  'icon.svg': 'image/svg+xml',
};

export function pageRoutes(app: FastifyInstance, assets: string): void {
  for (const [name, type] of Object.entries(FILES)) {
    app.get(name === 'index.html' ? '/' : `/${name}`, async (_, reply) => {
      const body = await readFile(join(assets, name)).catch(() => {
        throw new HttpError(503, `The page is not in ${assets}: run "npm run build".`);
      });
      return reply.type(type).send(body);
    });
  }
}
