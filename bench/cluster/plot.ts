// Draws the last results of `npm run bench` as docs/performance.svg.
import { writeFileSync } from 'node:fs';
import { readResults } from './results.ts';

const BARS = {
  floor: ['Floor', '#9aa0a6'],
  lockstep: ['Lockstep', '#1a73e8'],
  stock: ['No plugin', '#8ab4f8'],
  kic: ['KIC', '#e37400'],
} as const;
const [WIDTH, LABELS, LONGEST, ROW] = [640, 90, 470, 18];

const panels = Object.entries(readResults()).filter(([, figures]) => 'lockstep' in figures && 'kic' in figures);
if (panels.length === 0) throw new Error('There is nothing to compare: run "npm run bench" with KIC_BIN set');

let y = 6;
const shapes = panels.flatMap(([measure, figures]) => {
  const most = Math.max(...Object.values(figures));
  const title = `<text x="12" y="${(y += ROW + 6)}" font-weight="600">${measure}</text>`;
  const bars = Object.entries(BARS).flatMap(([who, [label, colour]]) => {
    const value = figures[who];
    if (value === undefined) return [];
    const length = Math.max(1, Math.round((LONGEST * value) / most));
    y += ROW;
    return [
      `<text x="${LABELS - 8}" y="${y}" text-anchor="end">${label}</text>`,
      `<rect x="${LABELS}" y="${y - 11}" width="${length}" height="13" fill="${colour}"/>`,
      `<text x="${LABELS + length + 6}" y="${y}">${value.toLocaleString('en')}</text>`,
    ];
  });
  return [title, ...bars];
});

writeFileSync(
  'docs/performance.svg',
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${y + ROW}" width="${WIDTH}" font-family="sans-serif" font-size="12" fill="#202124">
<title>Lockstep and KIC side by side. Shorter is better.</title>
<rect width="100%" height="100%" fill="#fff"/>
${shapes.join('\n')}
</svg>
`,
);
