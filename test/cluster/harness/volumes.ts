import { chmodSync, cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Api, KubeObject } from './api.ts';
import { newFolder } from './network.ts';
import { waitFor } from './wait.ts';

export interface Mount {
  /** In the container. */
  path: string;
  folder: string;
  writable?: boolean;
}

export const SERVICE_ACCOUNT_PATH = '/var/run/secrets/kubernetes.io/serviceaccount';

function folderWith(files: Record<string, string | Buffer>): string {
  const folder = join(newFolder(), 'v');
  mkdirSync(folder);
  chmodSync(folder, 0o777);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Where the API server is, by a kubeconfig that the control plane wrote. */
export function apiServerOf(kubeconfig: string): { url: URL; ca: Buffer } {
  const { cluster } = JSON.parse(readFileSync(kubeconfig, 'utf8')).clusters[0];
  return { url: new URL(cluster.server), ca: readFileSync(cluster['certificate-authority']) };
}

/** A container's Secrets and ConfigMaps as at its start, its empty folders, and the token of its pod's ServiceAccount. */
export async function mountsOf(
  { api, pod, kubeconfig }: { api: Api; pod: KubeObject; kubeconfig: string },
  volumeMounts: { name: string; mountPath: string }[] = [],
  ended?: AbortSignal,
): Promise<Mount[]> {
  const { namespace = 'default' } = pod.metadata;
  const { volumes = [], serviceAccountName } = pod['spec'];
  const mounts: Mount[] = [];
  for (const { name, mountPath: path } of volumeMounts.filter(({ mountPath }) => mountPath !== SERVICE_ACCOUNT_PATH)) {
    const { secret, configMap, emptyDir } = volumes.find((volume: { name: string }) => volume.name === name);
    const source = secret ?? configMap;
    if (!source && !emptyDir) throw new Error(`Volume ${name}: only secret, configMap and emptyDir are supported`);
    const ref = `${namespace}/${secret?.secretName ?? configMap?.name}`;
    const { data = {} } = source
      ? await waitFor(name, () => api.get(secret ? 'Secret' : 'ConfigMap', ref), { signal: ended })
      : {};
    const items: { key: string; path: string }[] =
      source?.items ?? Object.keys(data).map((key) => ({ key, path: key }));
    const files = items.map((item) => [item.path, Buffer.from(data[item.key], secret ? 'base64' : 'utf8')]);
    mounts.push({ path, folder: folderWith(Object.fromEntries(files)), writable: !source });
  }
  if (!serviceAccountName) return mounts;
  const request = `/api/v1/namespaces/${namespace}/serviceaccounts/${serviceAccountName}/token`;
  const { status } = await waitFor('a token', () => api.call('POST', request, { spec: {} }));
  const folder = folderWith({ token: status.token, namespace, 'ca.crt': apiServerOf(kubeconfig).ca });
  return [...mounts, { path: SERVICE_ACCOUNT_PATH, folder }];
}

/** For a program that is not confined: where a path of its container really is. */
export function outsidePath(path: string, mounts: Mount[]): string {
  const mount = mounts.find((each) => path.startsWith(`${each.path}/`));
  if (mount) return mount.folder + path.slice(mount.path.length);
  // A search path, such as Lua's, may start above a mount.
  const below = path.includes('/?') ? mounts.filter((each) => each.path.startsWith(path.split('?')[0]!)) : [];
  const root = below.length > 0 ? newFolder() : '';
  for (const each of below) cpSync(each.folder, root + each.path, { recursive: true });
  return root + path;
}
