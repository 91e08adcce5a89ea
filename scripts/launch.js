// The second half of `launch`: brings the tools and the bundle up to date, then runs the bundle.
// `lsp` and `fmt` have a bundle of their own, which needs no tools.
import { createRequire } from "node:module";
import { bundle, bundleEditorCommands } from "./bundle.js";
import { ROOT } from "./cache.js";
import { cleanUpIfKilled } from "./clean-up.js";
import { exitOnSetupError } from "./commands.js";
import { prepareInstallation } from "./installation.js";

const [entry, ...commandLine] = process.argv.slice(2);
const require = createRequire(import.meta.url);

cleanUpIfKilled();
await exitOnSetupError(async () => {
  if (["lsp", "fmt"].includes(commandLine[0])) {
    const script = await bundleEditorCommands();
    process.exitCode = await require(script).main(commandLine, { root: ROOT, script });
    return;
  }
  const installation = await prepareInstallation();
  const { main } = require(await bundle(entry, installation.tools.addon));
  process.exitCode = await main(commandLine, installation);
});
