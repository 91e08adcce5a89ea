/** Points out a file name that does not suit its statement. The program would stop only there, perhaps days in. */
import type { Context } from "../context.ts";
import { fail, warn } from "../faults.ts";
import type { Expression, Field } from "../program.ts";
import { quoteAll } from "../wording.ts";

const OF_VARIABLES = [".nc", ".h5", ".hdf5", ".npz"];
const SYNONYMS: Readonly<Record<string, string>> = { ".nc4": ".nc", ".cdf": ".nc" };
const OF_ONE_FIELD = [".npy", ".csv", ".tsv", ".txt", ".png", ".pgm", ".ppm"];
const OF_ONE_GRID = [".vti", ".pvd"];

const WRITTEN_BY = {
  save: [...OF_ONE_FIELD, ".vti", ...OF_VARIABLES],
  save_frame: [".nc", ".pvd"],
  renderall: [".png", ".pgm", ".ppm", ".gif"],
};

function extensionOf(path: Expression): string | undefined {
  const ending = path.kind === "format" ? path.pieces.at(-1) : path.kind === "constant" && path.value;
  return typeof ending === "string" ? /\.[^./]*$/.exec(ending)?.[0] : undefined;
}

type Writer = keyof typeof WRITTEN_BY;

/** What someone who gave `writer` this extension most likely wants. */
function adviceFor(writer: Writer, extension: string): string {
  if (extension.includes(":")) return "; a colon picks a variable only when reading";
  if (writer === "save" && extension === ".pvd") return "; `save_frame(path, time, u)` makes a series";
  if (writer !== "renderall" && extension === ".gif") return "; `renderall` makes an animation";
  if (writer === "save_frame" && WRITTEN_BY.save.includes(extension))
    return `; for a file for each moment, write \`save(format("u%04d${extension}", step), u)\``;
  return "";
}

/** False if it has warned. */
export function checkExtension(context: Context, path: Expression, writer: Writer): boolean {
  const written = extensionOf(path);
  const extension = written?.toLowerCase();
  if (!extension || WRITTEN_BY[writer].includes(SYNONYMS[extension] ?? extension)) return true;
  warn(
    context,
    path.span,
    `\`${writer}\` cannot write a \`${written}\` file, so the program would stop here`,
    {
      help: `it writes ${quoteAll(WRITTEN_BY[writer])}${adviceFor(writer, extension)}`,
    },
  );
  return false;
}

/** Refuses fields and variables that one file of the path's format cannot hold. */
export function requireRoom(path: Expression, fields: readonly Field[], user: string): void {
  const extension = extensionOf(path)?.toLowerCase() ?? "";
  if (!OF_ONE_FIELD.includes(extension) && !OF_ONE_GRID.includes(extension)) return;
  const others = user === "save_frame" ? "a `.nc` file" : "a `.nc`, `.h5` or `.npz` file";
  const refuse = (fault: string): never =>
    fail(path.span, `a \`${extension}\` file holds ${fault}`, {
      help: `${others} holds fields of any grids, and numbers`,
    });
  const [first] = fields;
  const [value, stray] = [
    fields.find(({ isValue }) => isValue),
    fields.find(({ grid }) => grid !== first.grid),
  ];
  if (value) refuse(`only fields, and \`${value.name}\` is not one`);
  if (OF_ONE_FIELD.includes(extension) && fields.length > 1)
    refuse(`only one field, but there are \`${first.name}\` and \`${fields[1].name}\``);
  if (stray)
    refuse(
      `fields of one grid, but \`${first.name}\` is on \`${first.grid.name}\` and \`${stray.name}\` on \`${stray.grid.name}\``,
    );
}
