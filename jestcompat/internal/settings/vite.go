package settings

import (
	"strings"

	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// viteSettings lists the keys of Vite's UserConfig.
func viteSettings() []Setting {
	rows := []Setting{
		key("test", Object).applied("Vitest's settings."),
		key("extends", String).applied("The configuration that an inline project extends."),
		key("root", String).applied("The project's root."),
		key("base", String).requires(dialect.BaseURLFromConfig).applied("`import.meta.env.BASE_URL` and the prefix of assets, before Vitest 4."),
		key("plugins", List).applied("Their `config` hooks run. See [plugins](testing.md#configuration) for their other hooks."),
		key("define", Object).applied("Global constants."),
		key("envDir", String).applied("The directory of the `.env` files."),
		key("envPrefix", List).applied("The prefixes of the variables to read from `.env` files."),
		key("assetsInclude", List).applied("Additional files that are imported as URLs."),
		key("publicDir", String).withDefault("public").applied("The directory of the assets that are imported by their URL, as `/logo.png`."),
		key("css.postcss", Object).applied("With it, importing a style sheet that `test.css` selects is an error."),
		key("css.transformer", String).applied("The same as `css.postcss`, if it is `lightningcss`."),
		key("resolve.alias", Object).applied("Replace specifiers. An entry with a `customResolver` is rejected."),
		key("resolve.conditions", List).applied("Additional export conditions."),
		key("ssr.resolve.conditions", List).applied("Additional export conditions."),
		key("environments.ssr.resolve.conditions", List).applied("Additional export conditions."),
		key("resolve.extensions", List).withDefault([]string{".mjs", ".js", ".mts", ".ts", ".jsx", ".tsx", ".json"}).applied("The extensions to try, in order."),
		key("resolve.tsconfigPaths", Bool).applied("Follow the `paths` and `baseUrl` of tsconfig.json."),
		key("resolve.dedupe", List).applied("The packages that always resolve from the root."),
		key("ssr.noExternal", List).applied("The same as `test.server.deps.inline`."),
		key("ssr.external", List).applied("The same as `test.server.deps.external`."),
		key("esbuild", Bool).applied("`false` leaves TypeScript and JSX to a plugin. cloche still compiles them, but cannot reproduce the coverage figures."),
		key("oxc", Bool).applied("The same as `esbuild`, from Vite 8."),
		key("esbuild.jsx", String).applied("The JSX runtime."),
		key("esbuild.jsxImportSource", String).applied("The package of the automatic JSX runtime."),
		key("esbuild.jsxFactory", String).applied("The factory of the classic JSX runtime."),
		key("esbuild.jsxFragment", String).applied("The fragment of the classic JSX runtime."),
		key("oxc.jsx", Object).applied("The JSX runtime and its options."),

		key("mode", String).noEffect("Vitest sets the mode, and `--mode` changes it"),
		key("css.*", Object).noEffect("it applies only to source maps, and to the style sheets that `test.css` rejects"),

		key("resolve.preserveSymlinks", Bool).rejected(notImplemented),
		key("json.namedExports", Bool).rejected(notImplemented, "true"),
		key("json.stringify", Bool).rejected(notImplemented, "false", "auto"),
		key("ssr.target", String).rejected(notImplemented, "node"),
		key("ssr.resolve.externalConditions", List).rejected(notImplemented, "node", "module-sync"),
		key("resolve.externalConditions", List).rejected(notImplemented, "node", "module-sync"),
		key("environments.ssr.resolve.*", Object).rejected(notImplemented),
		key("environments.client.resolve", Object).rejected(notImplemented),
		key("esbuild.*", Object).rejected("cloche's compiler does not have this option"),
		key("oxc.*", Object).rejected("cloche's compiler does not have this option"),
	}
	addKeys := func(names string, setStatus func(Setting) Setting) {
		for name := range strings.FieldsSeq(names) {
			rows = append(rows, setStatus(key(name, Object)))
		}
	}
	addKeys(`appType build builder cacheDir dev devtools environments.* experimental future html input isBundled legacy optimizeDeps preview
		server ssr.optimizeDeps worker`,
		func(s Setting) Setting { return s.noEffect("it configures Vite's development server or its builds") })
	addKeys(`clearScreen customLogger logLevel esbuild.color esbuild.logLevel esbuild.logLimit esbuild.logOverride esbuild.logStyle`,
		func(s Setting) Setting { return s.noEffect(affectsOnlyOutput) })
	addKeys(`esbuild.absPaths esbuild.charset esbuild.ignoreAnnotations esbuild.jsxDev esbuild.jsxSideEffects esbuild.keepNames esbuild.legalComments
		esbuild.lineLimit esbuild.minify esbuild.minifyIdentifiers esbuild.minifySyntax esbuild.minifyWhitespace esbuild.platform esbuild.pure
		esbuild.sourceRoot esbuild.sourcemap esbuild.sourcesContent esbuild.supported esbuild.target esbuild.treeShaking oxc.target
		oxc.jsxRefreshExclude oxc.jsxRefreshInclude`,
		func(s Setting) Setting {
			return s.noEffect("it affects the form of the emitted code, not its behaviour")
		})
	addKeys(`tsconfig resolve.builtins resolve.external resolve.mainFields resolve.noExternal ssr.resolve.mainFields`,
		func(s Setting) Setting { return s.rejected(notImplemented) })
	return rows
}
