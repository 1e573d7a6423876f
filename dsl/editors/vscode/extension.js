const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = workspace.getConfiguration("rulewright").get("command");
  client = new LanguageClient(
    "rulewright",
    "Rulewright",
    { command, args: ["lsp"] },
    {
      documentSelector: [{ language: "rulewright" }],
      synchronize: { fileEvents: workspace.createFileSystemWatcher("**/{*.rules,*.tsv,pack.toml}") },
    },
  );
  return client.start();
};

exports.deactivate = () => client?.stop();
