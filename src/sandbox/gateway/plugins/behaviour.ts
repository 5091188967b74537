import type { Plugin } from '../config/schemas.ts';
import type { Fields, Reply } from '../http.ts';
import type { Exchange } from '../proxy/exchange.ts';

export interface Behaviour<Config> {
  /** Runs before proxying. A reply ends the request. */
  access?(exchange: Exchange, config: Config, plugin: Plugin): Reply | undefined;
  /** Edits the response's headers, even if an earlier plugin ended the request. */
  response?(exchange: Exchange, config: Config, headers: Fields): void;
}
