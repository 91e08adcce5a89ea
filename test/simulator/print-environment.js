// Prints the shell commands with which `run` selects the simulated GPU.
import { exitOnSetupError } from "../../scripts/commands.js";
import { prepareInstallation } from "../../scripts/installation.js";
import { simulatorEnvironment } from "./library.js";

await exitOnSetupError(async () => {
  const { tools } = await prepareInstallation();
  for (const [name, value] of Object.entries(await simulatorEnvironment(tools.cc))) {
    console.log(`export ${name}='${value.replaceAll("'", "'\\''")}'`);
  }
});
