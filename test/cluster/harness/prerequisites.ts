import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { fixturePath } from '../../support/needs.ts';

export const REPOSITORY = fileURLToPath(new URL('../../..', import.meta.url));

const CACHE = join(homedir(), '.cache/lockstep/cluster');
const CONTROL_PLANE = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl', 'helm'];
const CRD_SOURCES = {
  'gateway-api': 'config/crd/standard/*.yaml of kubernetes-sigs/gateway-api v1.6.1',
  kong: 'config/crd/ingress-controller/*.yaml of Kong/kubernetes-configuration v1.5.2',
};

export function findProgram(name: string): string | undefined {
  const { LOCKSTEP_CLUSTER_BIN, PATH = '' } = process.env;
  return [LOCKSTEP_CLUSTER_BIN, join(CACHE, 'bin'), ...PATH.split(delimiter), '/usr/sbin', '/sbin']
    .flatMap((folder) => (folder ? [join(folder, name)] : []))
    .find((path) => existsSync(path));
}

export function program(name: string): string {
  const path = findProgram(name);
  if (!path) throw new Error(`${name} is not installed: npm run test:cluster says how to get it`);
  return path;
}

/** The CRD files in one of the folders under `crds`. They are named GROUP_PLURAL.yaml. */
export function crdFiles(folder: string): string[] {
  const path = (folder === 'gateway-api' && process.env['GATEWAY_API_CRDS']) || fixturePath('crds', folder);
  if (!path) return [];
  return readdirSync(path)
    .filter((name) => /^[^_]+_[^_]+\.yaml$/.test(name))
    .map((name) => join(path, name));
}

/** One paragraph for each thing this machine lacks, saying how to get it. */
export function missingPrerequisites(): string[] {
  if (process.platform !== 'linux') return ['They need Linux namespaces. Run them in a Linux virtual machine.'];
  const missing: string[] = [];
  const absent = (names: string[]): string => names.filter((name) => !findProgram(name)).join(', ');

  const tools = absent(['ip', 'unshare', 'setpriv']);
  if (tools) {
    missing.push(`Not found: ${tools}. On Debian or Ubuntu:\n  sudo apt-get install iproute2 util-linux`);
  } else if (process.getuid?.() !== 0 && spawnSync('unshare', ['--map-root-user', '--net', 'true']).status !== 0) {
    missing.push('This user may not create namespaces. Run the tests as root, or have user namespaces allowed.');
  }

  const programs = absent(CONTROL_PLANE);
  if (programs) {
    missing.push(
      `Not found: ${programs}. Name their folder in LOCKSTEP_CLUSTER_BIN, or install them:\n` +
        `  micromamba create -y -p ${CACHE} -c conda-forge kubernetes-server=1.34 kubernetes-client=1.34 etcd kubernetes-helm`,
    );
  }

  for (const [folder, source] of Object.entries(CRD_SOURCES)) {
    if (crdFiles(folder).length > 0) continue;
    missing.push(
      `No CRDs in $LOCKSTEP_FIXTURES/crds/${folder}. Set LOCKSTEP_FIXTURES to a folder, and copy there\n` +
        `  ${source} (on GitHub)`,
    );
  }

  const kong = process.env['KONG_BIN'];
  if (kong && !existsSync(kong)) {
    missing.push(
      `KONG_BIN names ${kong}, which does not exist. Give the path of "kong", or unset it for the stand-in.`,
    );
  }
  return missing;
}
