import { uuid5 } from '../../model/digest.ts';
import { KONG_UUID_NAMESPACE } from '../../model/router-id.ts';

export function uuidOf(name: string): string {
  return uuid5(KONG_UUID_NAMESPACE, name);
}
