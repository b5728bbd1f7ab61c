package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/cloche/cloche/cmd/cloche/internal/graph"
	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/sandbox"
)

// graphFlags are the flags of cloche graph.
type graphFlags struct {
	programFlags
	treeOptions              graph.TreeOptions
	whyQuery, htmlFile       string
	writesJSON, waitsForExit bool
}

func newGraphCommand() *cobra.Command {
	var f graphFlags
	command := &cobra.Command{
		Use:   "graph [flags] FILE [-- ARGUMENT...]",
		Short: "Show why each module of a program is loaded, and how long that takes",
		Long: "Runs the program until its entry has been evaluated, or until Ctrl-C, and shows what it loaded.\n" +
			"The program's own output goes to stderr.",
		Example: "  cloche graph server.ts\n  cloche graph server.ts --why lodash\n  cloche graph server.ts --html graph.html",
		Args:    cobra.MatchAll(f.validateFlags, requireArgument("a file to run")),
		RunE: func(command *cobra.Command, arguments []string) error {
			return f.runGraph(command.Context(), arguments)
		},
	}
	f.registerFlags(command)
	flags := command.Flags()
	flags.SetInterspersed(true)
	flags.StringVar(&f.whyQuery, "why", "", "show the import chains that load `MODULE`: a package, a built-in or a file")
	flags.BoolVar(&f.writesJSON, "json", false, "write JSON")
	flags.StringVar(&f.htmlFile, "html", "", "also write a page with the graph, its cycles and a timeline to `FILE`")
	flags.BoolVar(&f.treeOptions.All, "all", false, "list each file of a package, and do not truncate lists")
	flags.IntVar(&f.treeOptions.Depth, "depth", 0, "show `N` levels of the tree")
	flags.BoolVar(&f.waitsForExit, "wait", false, "run the program until it exits, to include the modules that it loads later")
	return command
}

func (f *graphFlags) validateFlags(*cobra.Command, []string) error {
	// If the user omits the value, --html consumes the name of the source file, and would overwrite it.
	if suffix := filepath.Ext(f.htmlFile); f.htmlFile != "" && suffix != ".html" && suffix != ".htm" {
		return fmt.Errorf("--html is %q: expected a file name that ends in .html", f.htmlFile)
	}
	if f.treeOptions.Depth < 0 {
		return fmt.Errorf("--depth is %d: it cannot be negative", f.treeOptions.Depth)
	}
	return nil
}

func (f *graphFlags) runGraph(ctx context.Context, arguments []string) error {
	options, err := f.buildRealmOptions(arguments)
	if err != nil {
		return err
	}
	options.Stdout = os.Stderr
	realm, err := sandbox.New(options)
	if err != nil {
		return err
	}
	defer realm.Close()
	recorder := graph.StartRecording(extension.For(realm).Loader(), realm.Dir())
	code, err := f.loadProgram(ctx, realm, arguments[0])
	// The graph is written even if the program has failed.
	loaded := recorder.Finish()
	if len(loaded.Modules) > 0 {
		err = errors.Join(err, f.writeGraph(loaded, arguments[0]))
	}
	if err != nil {
		return err
	}
	return exitStatus(code)
}

// loadProgram evaluates file, and with --wait runs the event loop too. It returns the program's exit code, or 0 after Ctrl-C.
func (f *graphFlags) loadProgram(ctx context.Context, realm *sandbox.Realm, file string) (code int, err error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	err = f.preloadModules(ctx, realm)
	if err == nil {
		_, err = extension.For(realm).Loader().LoadMain(ctx, file)
	}
	if ctx.Err() == nil && (err != nil || f.waitsForExit) {
		code, err = extension.For(realm).FinishProgram(ctx, err)
	}
	if ctx.Err() != nil {
		return 0, nil
	}
	return code, err
}

func (f *graphFlags) writeGraph(loaded *graph.Graph, title string) error {
	if f.htmlFile != "" {
		if err := writeHTMLFile(loaded, title, f.htmlFile); err != nil {
			return err
		}
	}
	if f.whyQuery == "" {
		if f.writesJSON {
			return json.NewEncoder(os.Stdout).Encode(loaded)
		}
		return loaded.WriteTree(os.Stdout, f.treeOptions)
	}
	explanation, err := loaded.Explain(f.whyQuery)
	switch {
	case err != nil:
		return err
	case f.writesJSON:
		return json.NewEncoder(os.Stdout).Encode(explanation)
	}
	return explanation.WriteText(os.Stdout, f.treeOptions.All)
}

func writeHTMLFile(loaded *graph.Graph, title, file string) error {
	var page bytes.Buffer
	if err := loaded.WriteHTML(&page, title); err != nil {
		return err
	}
	return os.WriteFile(file, page.Bytes(), 0o666)
}
