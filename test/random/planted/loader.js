// A module hook that changes one source file as Node loads it, so that the checkout stays as it is.

/** @type {{ url: string, right: string, wrong: string }} */
let bug;

/** @type {import("node:module").InitializeHook<typeof bug>} */
export function initialize(given) {
  bug = given;
}

/** @type {import("node:module").LoadHook} */
export async function load(url, context, nextLoad) {
  const loaded = await nextLoad(url, context);
  if (url.split("?")[0] !== bug.url) return loaded;
  const pieces = String(loaded.source).split(bug.right);
  if (pieces.length !== 2) throw new Error(`${url} does not hold \`${bug.right}\` exactly once`);
  return { ...loaded, source: pieces.join(bug.wrong) };
}
