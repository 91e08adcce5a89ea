/** Starts `scoutc lsp` for VS Code. */
import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const SETTING = "scout.path";

let client: LanguageClient | undefined;
let restarts = Promise.resolve();

function compilerCommand(): string {
  const path = workspace.getConfiguration().get<string>(SETTING) || "scoutc";
  if (path.startsWith("~/")) return resolve(homedir(), path.slice(2));
  return path.includes("/") ? resolve(workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir(), path) : path;
}

async function offerSetting(command: string, problem: Error): Promise<void> {
  const reason = "code" in problem && problem.code === "ENOENT" ? "it was not found" : problem.message;
  const message = `Scout cannot run ${command}: ${reason}. Install scoutc, or give its path in the setting ${SETTING}.`;
  if (await window.showErrorMessage(message, "Open the setting"))
    await commands.executeCommand("workbench.action.openSettings", SETTING);
}

async function stop(): Promise<void> {
  const last = client;
  client = undefined;
  if (last?.isRunning()) await last.dispose();
}

async function start(): Promise<void> {
  const command = compilerCommand();
  // The client would try five times, and then speak only of a lost connection.
  await promisify(execFile)(command, ["lsp", "--help"]);
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "scout" }));
  client = new LanguageClient("scout", "Scout", { command, args: ["lsp"] }, { documentSelector });
  await client.start();
}

function restart(): Promise<void> {
  const report = (problem: Error): void => void offerSetting(compilerCommand(), problem);
  return (restarts = restarts.then(stop).then(start).catch(report));
}

export function activate({ subscriptions }: ExtensionContext): Promise<void> {
  subscriptions.push(
    commands.registerCommand("scout.restart", restart),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration(SETTING) && restart()),
  );
  return restart();
}

export function deactivate(): Promise<void> {
  return restarts.then(stop);
}
