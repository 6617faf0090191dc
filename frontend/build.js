// Writes the page as one ES module. TensorBoard loads nothing else, so the CSS rides along as text.
import { mkdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const folder = new URL("../tb_timeline_plugin/static/", import.meta.url);
const { outputFiles } = await build({
  absWorkingDir: fileURLToPath(new URL(".", import.meta.url)),
  entryPoints: ["src/index.tsx"],
  outdir: "out",
  write: false,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
});
const output = (suffix) => outputFiles.find((file) => file.path.endsWith(suffix)).text;

mkdirSync(folder, { recursive: true });
writeFileSync(
  new URL("index.js", folder),
  `const BUNDLED_CSS = ${JSON.stringify(output(".css"))};\n${output(".js")}`,
);
