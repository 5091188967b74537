import type { FastifyReply } from 'fastify';
import type { ObjectKey } from '../../model/keys.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import type { Plan } from '../../model/plan.ts';
import type { KongError } from '../../model/ports/kong.ts';
import type { CoreView } from '../../model/view.ts';
import { renderDocument } from '../kong/index.ts';
import { fallbackGraph, fallbackReport } from './fallback-report.ts';
import type { Routes } from './listen.ts';

/** Nothing here can open a handle, so no reply can hold a secret. */
export interface DiagnosticsSource {
  view(): CoreView;
  diagnostics(): { readonly successful?: Plan; readonly failed?: Plan; readonly objections: readonly KongError[] };
  object(key: ObjectKey): ClusterObject | undefined;
  hashOf(plan: Plan): string;
}

/** What KIC puts in a secret's place. */
const REDACTED = '{vault://redacted-value}';

/** Rebuilds Kong's error body from the scrubbed errors. The real one may echo secrets, so it is never kept. */
function errorBody(objections: readonly KongError[]): string {
  const errors = objections.map(({ entity, field, message }) => ({
    entity_type: entity?.section.replace(/s$/, ''),
    entity_id: entity?.id,
    errors: [{ type: field ? 'field' : 'entity', field, message }],
  }));
  return JSON.stringify({ name: 'invalid declarative configuration', flattened_errors: errors });
}

export function diagnosticsRoutes(source: DiagnosticsSource): Routes {
  const holds = () => source.view().fleets.flatMap((fleet) => fleet.holds);
  const nothing = (reply: FastifyReply): FastifyReply => reply.code(204).send();
  return (app) => {
    for (const which of ['successful', 'failed'] as const) {
      app.get(`/debug/config/${which}`, (_, reply) => {
        const plan = source.diagnostics()[which];
        return plan ? { hash: source.hashOf(plan), config: renderDocument(plan, () => REDACTED) } : nothing(reply);
      });
    }
    app.get('/debug/config/raw-error', (_, reply) => {
      const { failed, objections } = source.diagnostics();
      return failed || objections.length > 0 ? reply.type('text/plain').send(errorBody(objections)) : nothing(reply);
    });
    app.get('/debug/config/fallback', () => fallbackReport(holds(), (key) => source.object(key)));
    app.get('/debug/config/fallback.dot', (_, reply) => reply.type('text/vnd.graphviz').send(fallbackGraph(holds())));
    app.get('/api/status', () => source.view());
  };
}
