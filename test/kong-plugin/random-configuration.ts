import { createHmac } from 'node:crypto';
import type { Entity, Profile } from '../../src/model/plan.ts';
import type { SealedObject } from '../../src/model/sealed.ts';
import { entity, idOf } from '../adapters/kong/support.ts';
import type { Dice } from '../simulator/dice.ts';
import { makeCertificate } from '../support/certificates.ts';

export const HOSTS = ['a.test', 'b.test', 'x.b.test'];
const PATHS = [['/'], ['/a'], ['/a/b', '/c'], ['~/a/\\d+$', '/c/d'], ['/c']];
const CALLERS = ['ann', 'bob', 'cy'];
const PAIRS = await Promise.all(['one', 'two', 'three'].map((name) => makeCertificate({ names: [name], ca: true })));

const header = (value: string): SealedObject => ({ add: { headers: [`x-from:${value}`] } });
const GUARDS: [string, SealedObject][] = [
  ['key-auth', {}],
  ['key-auth', { anonymous: 'guest' }],
  ['basic-auth', {}],
  ['jwt', {}],
  ['hmac-auth', { clock_skew: 2 ** 31 - 1 }],
  ['request-termination', { status_code: 418 }],
  ['prometheus', {}],
];

function jwtOf(issuer: string, secret: string): string {
  const parts = [{ alg: 'HS256' }, { iss: issuer }].map((part) =>
    Buffer.from(JSON.stringify(part)).toString('base64url'),
  );
  return [...parts, createHmac('sha256', secret).update(parts.join('.')).digest('base64url')].join('.');
}

/** Headers with one kind of credential of some caller, which may or may not be current. */
export function randomCredentials(dice: Dice): Record<string, string> {
  const [name, secret] = [dice.pick(CALLERS), `secret-${dice.between(0, 1)}`];
  const date = 'Thu, 01 Jan 2026 00:00:00 GMT';
  const signature = createHmac('sha256', secret).update(`date: ${date}`).digest('base64');
  return dice.pick<Record<string, string>>([
    {},
    { apikey: `key-${dice.between(0, 2)}` },
    { apikey: `key-${dice.between(0, 2)}` },
    { authorization: `Basic ${btoa(`${name}:${secret}`)}` },
    { authorization: `Bearer ${jwtOf(name, secret)}` },
    {
      date,
      authorization: `hmac username="${name}", algorithm="hmac-sha256", headers="date", signature="${signature}"`,
    },
  ]);
}

export interface Surroundings {
  flavor: Profile['flavor'];
  backends: string[];
  tcpPort: number;
}

/** A configuration with every section that Lockstep emits. It is a function of many small choices, of which a step changes a few. */
export class RandomConfiguration {
  readonly #dice: Dice;
  readonly #around: Surroundings;
  readonly #choices = new Map<string, number>();

  constructor(dice: Dice, around: Surroundings) {
    this.#dice = dice;
    this.#around = around;
  }

  step(): Entity[] {
    const names = [...this.#choices.keys()];
    for (let left = this.#dice.pick([1, 2, 5, 20]); left > 0; left--) this.#choices.delete(this.#dice.pick(names));
    const services = [0, 1, 2, 3].flatMap((index) => this.#service(`service-${index}`));
    const ids = services.filter(({ section }) => section === 'services').map(({ body }) => body.id);
    return [
      ...services,
      ...Array.from({ length: 8 }, (_, index) => this.#route(`route-${index}`, index, ids)).flat(),
      ...this.#stream(),
      entity('consumers', 'guest', { username: 'guest' }),
      ...CALLERS.flatMap((name, index) => this.#consumer(name, index)),
      ...this.#certificates(),
      ...this.#plugin('everywhere', 'response-transformer', header(`all-${this.#pick('all', [0, 1])}`), {}),
      ...this.#plugin('everywhere', 'prometheus', {}, {}),
      ...this.#maybe('vault', entity('vaults', 'vault', { name: 'env', prefix: this.#pick('prefix', ['one', 'two']) })),
    ];
  }

  #pick<T>(name: string, options: readonly T[]): T {
    if (!this.#choices.has(name)) this.#choices.set(name, this.#dice.between(0, 839));
    return options[this.#choices.get(name)! % options.length]!;
  }

  #maybe(name: string, ...entities: Entity[]): Entity[] {
    return this.#pick(`has ${name}`, [entities, entities, entities, []]);
  }

  #plugin(on: string, name: string, config: SealedObject, scope: SealedObject): Entity[] {
    const enabled = this.#pick(`${on} ${name} enabled`, [true, true, true, false]);
    const plugin = entity('plugins', `${on} ${name}`, { name, config, enabled, ...scope });
    return this.#pick(`${on} has ${name}`, [[plugin], []]);
  }

  #upstream(name: string): Entity[] {
    const { backends } = this.#around;
    const live = this.#pick(`${name} target`, [...backends, undefined]);
    const algorithm = this.#pick(`${name} algorithm`, ['round-robin', 'least-connections', 'consistent-hashing']);
    const passive = { unhealthy: { http_failures: this.#pick(`${name} checks`, [0, 5]) } };
    const hashing = algorithm === 'consistent-hashing' && { hash_on: 'ip' };
    const targets = backends.filter((target) => target === live || this.#pick(`${name} idle ${target}`, [false, true]));
    const id = this.#pick(`${name} id`, [`${name} first`, `${name} second`]);
    return [
      entity('upstreams', id, { name, algorithm, ...hashing, slots: 10, healthchecks: { passive } }),
      ...targets.map((target) =>
        entity('targets', `${id} ${target}`, { upstream: idOf(id), target, weight: target === live ? 1 : 0 }),
      ),
    ];
  }

  #service(name: string): Entity[] {
    const host = this.#pick(`${name} host`, [`${name}.svc`, `${name}.other.svc`]);
    const enabled = this.#pick(`${name} enabled`, [true, true, true, false]);
    return this.#maybe(
      name,
      entity('services', name, { name, host, enabled, path: this.#pick(`${name} path`, [undefined, '/base']) }),
      ...this.#upstream(host),
      ...this.#plugin(name, 'response-transformer', header(name), { service: idOf(name) }),
    );
  }

  #route(name: string, index: number, services: string[]): Entity[] {
    const id = this.#pick(`${name} id`, [name, `${name} renamed`]);
    const [host, paths] = [
      this.#pick(`${name} host`, ['a.test', 'b.test', '*.b.test']),
      this.#pick(`${name} paths`, PATHS),
    ];
    const expression = { expression: `http.host =^ "${host.replace('*', '')}" && http.path ^= "${paths.at(-1)}"` };
    const match =
      this.#around.flavor === 'expressions' && index % 2 === 0
        ? { ...expression, priority: this.#pick(`${name} priority`, [1, 2, 3]) }
        : { hosts: [host], paths };
    const [guard, config] = this.#pick(`${name} guard`, GUARDS);
    const scope = { route: idOf(id) };
    const service = this.#pick(`${name} service`, [...services, ...services, undefined]);
    return this.#maybe(
      name,
      entity('routes', id, { name, ...match, service, strip_path: this.#pick(`${name} strips`, [true, false]) }),
      ...this.#plugin(id, guard, config, scope),
      ...(guard.endsWith('-auth')
        ? this.#plugin(id, 'acl', { [this.#pick(`${name} list`, ['allow', 'deny'])]: ['red'] }, scope)
        : []),
      ...this.#plugin(id, 'response-transformer', header(name), scope),
    );
  }

  #stream(): Entity[] {
    const scope = { route: idOf('stream route'), protocols: ['tcp'] };
    const destinations = [{ port: this.#around.tcpPort }];
    return this.#maybe(
      'stream',
      entity('services', 'stream', { protocol: 'tcp', host: 'stream.svc', port: 1 }),
      ...this.#upstream('stream.svc'),
      entity('routes', 'stream route', { protocols: ['tcp'], destinations, service: idOf('stream') }),
      ...this.#plugin('stream', 'ip-restriction', { deny: ['127.0.0.1'] }, scope),
    );
  }

  #consumer(name: string, index: number): Entity[] {
    const consumer = idOf(name);
    const secret = (kind: string): string => this.#pick(`${name} ${kind}`, ['secret-0', 'secret-1']);
    const credential = (section: Entity['section'], fields: SealedObject): Entity[] =>
      this.#maybe(`${name} ${section}`, entity(section, `${name} ${section}`, { consumer, ...fields }));
    // The keys pass from one consumer to another in a single step.
    const key = `key-${(index + this.#pick('keys', [0, 1, 2])) % CALLERS.length}`;
    return this.#maybe(
      name,
      entity('consumers', name, { username: name, custom_id: `${name}-${this.#pick(`${name} id`, [0, 1])}` }),
      ...credential('keyauth_credentials', { key }),
      ...credential('basicauth_credentials', { username: name, password: secret('password') }),
      ...credential('hmacauth_credentials', { username: name, secret: secret('hmac') }),
      ...credential('jwt_secrets', { key: name, secret: secret('jwt') }),
      ...credential('oauth2_credentials', { name, client_id: name, client_secret: secret('oauth2') }),
      ...credential('acls', { group: this.#pick(`${name} group`, ['red', 'blue']) }),
      ...this.#plugin(name, 'response-transformer', header(name), { consumer }),
    );
  }

  #certificates(): Entity[] {
    const [first, second] = ['first', 'second'].map((name) => ({ name, ...this.#pick(`${name} pair`, PAIRS) }));
    const certificates = [first!, ...this.#pick('has second', [[second!], []])];
    return [
      ...certificates.map(({ name, cert, key }) => entity('certificates', name, { cert, key })),
      ...['a.test', 'b.test', '*.b.test'].flatMap((name) =>
        this.#maybe(
          name,
          entity('snis', name, { name, certificate: idOf(this.#pick(`${name} shows`, certificates).name) }),
        ),
      ),
      ...this.#maybe(
        'authority',
        entity('ca_certificates', 'authority', { cert: this.#pick('authority', PAIRS).cert }),
      ),
    ];
  }
}
