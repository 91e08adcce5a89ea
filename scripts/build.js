// Sets up and builds everything now, rather than on first use.
import { bundle, bundleEditorCommands } from "./bundle.js";
import { exitOnSetupError } from "./commands.js";
import { prepareInstallation } from "./installation.js";

await exitOnSetupError(async () => {
  const { tools, runtimeLibrary } = await prepareInstallation();
  await Promise.all([bundle("src/driver/main.ts", tools.addon), bundleEditorCommands(), runtimeLibrary()]);
});
