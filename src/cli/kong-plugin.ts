import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Option, type Command } from 'commander';
import { stringify } from 'yaml';
import { COMPANION } from '../model/companion.ts';
import { packagedFolder } from './packaged.ts';

function configMapOf(source: string, name: string): string {
  const files = readdirSync(source).sort();
  const data = Object.fromEntries(files.map((file) => [file, readFileSync(join(source, file), 'utf8')]));
  return stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data }, { lineWidth: 0 });
}

export function declareKongPluginCommand(program: Command): void {
  program
    .command('kong-plugin')
    .summary('Write out the companion plugin, with which Kong takes changes without a reload')
    .addOption(new Option('--out <dir>', `write it to DIR/kong/plugins/${COMPANION}/`).conflicts('configmap'))
    .addOption(new Option('--configmap [name]', 'print it as a ConfigMap').preset('lockstep-kong-plugin'))
    .action(({ out, configmap }: { out?: string; configmap?: string }) => {
      const source = packagedFolder(join('kong-plugin', COMPANION));
      if (configmap) return void process.stdout.write(configMapOf(source, configmap));
      if (!out) throw new Error('give --out DIR or --configmap');
      const folder = join(out, 'kong', 'plugins', COMPANION);
      cpSync(source, folder, { recursive: true });
      process.stdout.write(
        `Wrote ${folder}. Kong needs plugins=bundled,${COMPANION} and lua_package_path=${join(out, '?.lua')};;\n`,
      );
    });
}
