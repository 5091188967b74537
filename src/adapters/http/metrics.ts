import { prometheusContentType } from 'prom-client';
import type { Routes } from './listen.ts';

export function metricsRoutes(scrape: () => Promise<string>): Routes {
  return (app) => {
    app.get('/metrics', (_, reply) => {
      reply.type(prometheusContentType);
      return scrape();
    });
  };
}
