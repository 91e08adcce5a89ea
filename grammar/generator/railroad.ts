/** Railroad diagrams as one SVG file, with no scripts and nothing to fetch. */
import type { Production, Term } from "./productions.ts";

/** The track enters on the left and leaves on the right, `above` below the top. */
interface Figure {
  readonly width: number;
  readonly above: number;
  readonly below: number;
  /** Draws it with its track at `y`. */
  draw(x: number, y: number): string[];
}

const RADIUS = 8;
const GAP = 10;
const HALF_BOX = 11;
const LETTER_WIDTH = 8;
const MARGIN = 20;

const STYLE = [
  "path, rect { fill: none; stroke: #333; stroke-width: 1.3 }",
  "text { font: 13px monospace; text-anchor: middle }",
  ".text { fill: #dff3df } .token { fill: #fdf1cf } .rule { fill: #e1ebfa }",
  ".title { font-weight: bold; text-anchor: start } .page { fill: white; stroke: none }",
].join("\n");

const EMPTY: Figure = { width: 0, above: 0, below: 0, draw: () => [] };

export function toRailroad(productions: readonly Production[]): string {
  let width = 0;
  let y = MARGIN;
  const diagrams = productions.map(({ name, term }) => {
    const figure = row([EMPTY, layOut(term), EMPTY]);
    const title = `<text id="${name}" class="title" x="${MARGIN}" y="${y + GAP}">${name}</text>`;
    const track = y + 2 * GAP + figure.above;
    const ends = [MARGIN, MARGIN + figure.width].map((x) => path(`M${x} ${track - 6}v12`));
    width = Math.max(width, figure.width + 2 * MARGIN);
    y = track + figure.below + MARGIN;
    return [title, ...ends, ...figure.draw(MARGIN, track)].join("");
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${y}" viewBox="0 0 ${width} ${y}">`,
    `<style>\n${STYLE}\n</style>`,
    `<rect class="page" width="${width}" height="${y}"/>`,
    ...diagrams,
    "</svg>\n",
  ].join("\n");
}

function layOut(term: Term): Figure {
  switch (term.kind) {
    case "text":
    case "token":
    case "rule":
      return box(term.kind, term.name);
    case "sequence":
      return row(term.terms.map(layOut));
    case "choice":
      return branches(term.terms.map(layOut));
    case "optional":
      return branches([EMPTY, layOut(term.term)]);
    case "repeated":
      return branches([EMPTY, loop(layOut(term.term))]);
  }
}

function path(steps: string): string {
  return `<path d="${steps}"/>`;
}

/** A quarter circle to a corner that lies `dx` and `dy` radii away. */
function turn(dx: number, dy: number, clockwise: boolean): string {
  return `a${RADIUS} ${RADIUS} 0 0 ${Number(clockwise)} ${dx * RADIUS} ${dy * RADIUS}`;
}

function box(kind: "text" | "token" | "rule", name: string): Figure {
  const width = name.length * LETTER_WIDTH + 2 * GAP;
  const label = name.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const draw = (x: number, y: number): string[] => {
    const corners = kind === "rule" ? 0 : HALF_BOX;
    const shapes = [
      `<rect class="${kind}" x="${x}" y="${y - HALF_BOX}" width="${width}" height="${2 * HALF_BOX}" rx="${corners}"/>`,
      `<text x="${x + width / 2}" y="${y + 4}">${label}</text>`,
    ];
    return kind === "rule" ? [`<a href="#${name}">`, ...shapes, "</a>"] : shapes;
  };
  return { width, above: HALF_BOX, below: HALF_BOX, draw };
}

function row(figures: readonly Figure[]): Figure {
  return {
    width: figures.reduce((sum, figure) => sum + figure.width + GAP, -GAP),
    above: Math.max(...figures.map((figure) => figure.above)),
    below: Math.max(...figures.map((figure) => figure.below)),
    draw: (x, y) =>
      figures.flatMap((figure, index) => {
        const shapes = [...(index > 0 ? [path(`M${x - GAP} ${y}h${GAP}`)] : []), ...figure.draw(x, y)];
        x += figure.width + GAP;
        return shapes;
      }),
  };
}

/** The first lies on the track, and the others below it. */
function branches(figures: readonly Figure[]): Figure {
  const inner = Math.max(...figures.map((figure) => figure.width));
  const drops = [0];
  for (let index = 1; index < figures.length; index++) {
    drops.push(
      drops[index - 1] + Math.max(2 * RADIUS, figures[index - 1].below + GAP + figures[index].above),
    );
  }
  const drawBranch = (figure: Figure, drop: number, x: number, y: number): string[] => {
    const straight = drop - 2 * RADIUS;
    const enter = drop === 0 ? `h${2 * RADIUS}` : `${turn(1, 1, true)}v${straight}${turn(1, 1, false)}`;
    const leave = drop === 0 ? enter : `${turn(1, -1, false)}v${-straight}${turn(1, -1, true)}`;
    const track = `M${x} ${y}${enter}m${figure.width} 0h${inner - figure.width}${leave}`;
    return [path(track), ...figure.draw(x + 2 * RADIUS, y + drop)];
  };
  return {
    width: inner + 4 * RADIUS,
    above: figures[0].above,
    below: drops[drops.length - 1] + figures[figures.length - 1].below,
    draw: (x, y) => figures.flatMap((figure, index) => drawBranch(figure, drops[index], x, y)),
  };
}

/** The way back runs below the figure. */
function loop(figure: Figure): Figure {
  const drop = figure.below + GAP;
  const straight = drop - 2 * RADIUS;
  const back = `${turn(1, 1, true)}v${straight}${turn(-1, 1, true)}h${-figure.width}${turn(-1, -1, true)}v${-straight}${turn(1, -1, true)}`;
  return {
    width: figure.width + 2 * RADIUS,
    above: figure.above,
    below: drop,
    draw: (x, y) => [
      path(`M${x} ${y}h${RADIUS}m${figure.width} 0h${RADIUS}m${-RADIUS} 0${back}`),
      ...figure.draw(x + RADIUS, y),
    ],
  };
}
