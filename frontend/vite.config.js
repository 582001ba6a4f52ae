import { fileURLToPath } from "node:url";
import license from "rollup-plugin-license";
import { defineConfig } from "vite";

const outDir = fileURLToPath(new URL("../backend/kinescore/static/kinescore/", import.meta.url));

export default defineConfig({
  base: "./",
  build: {
    outDir,
    emptyOutDir: true,
    target: "es2022",
    cssCodeSplit: false,
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    // plotly is one prebuilt file, and only the recording page loads it.
    chunkSizeWarningLimit: 1300,
    rollupOptions: {
      input: "src/main.ts",
      // No chunk may import main.js: where the page names it by a hashed address, it would run twice.
      preserveEntrySignatures: "strict",
      output: {
        entryFileNames: "main.js",
        assetFileNames: ({ names }) =>
          names.includes("style.css") ? "main.css" : "assets/[name]-[hash][extname]",
      },
    },
  },
  plugins: [license({ thirdParty: { output: `${outDir}licenses.txt` } })],
});
