package specs

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
)

const (
	// The manual shows these in place of the temporary directory and the address of cloche dev.
	manualProjectDir = "/app"
	manualServerURL  = "http://127.0.0.1:3000"

	manualOutputTimeout = time.Minute
)

var (
	durationPattern      = regexp.MustCompile(` *\b\d+(\.\d+)? ?m?s\b`)
	trailingSpacePattern = regexp.MustCompile(`(?m)[ \t]+$`)
	loopbackURLPattern   = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)
)

// manualProject is the directory in which the examples of one page run.
type manualProject struct {
	page markdownPage
	dir  string
	// devOutput collects the output of cloche dev, of which the page has shown expectedDevOutput so far.
	devOutput         *gbytes.Buffer
	expectedDevOutput string
}

// replayPage writes the files of page in order, and calls runCommand for each command between them.
func replayPage(page markdownPage, runCommand func(*manualProject, shellCommand)) {
	project := &manualProject{page: page, dir: tree{}.writeTempDir()}
	for _, block := range page.blocks {
		switch {
		case block.isSource():
			project.writeFile(block.fileName(), block.text)
		case block.isConsole():
			By(block.location)
			for _, command := range block.parseCommands() {
				runCommand(project, command)
			}
		}
	}
}

func (c shellCommand) isGo() bool {
	return len(c.arguments) > 0 && c.arguments[0] == "go"
}

// writeFile replaces the file by a rename, so cloche dev sees one change and never a partial file.
func (p *manualProject) writeFile(name, text string) {
	GinkgoHelper()
	target := filepath.Join(p.dir, name)
	Expect(os.MkdirAll(filepath.Dir(target), 0o755)).To(Succeed())
	Expect(os.Rename(filepath.Join(tree{"file": text}.writeTempDir(), "file"), target)).To(Succeed())
}

// runShellCommand runs any command except go, and checks its output.
func (p *manualProject) runShellCommand(command shellCommand) {
	GinkgoHelper()
	commandLine := strings.Join(command.arguments, " ")
	switch {
	case commandLine == "":
		p.expectDevOutput(command.expectedOutput)
	case strings.HasPrefix(commandLine, "cloche dev ") && strings.HasSuffix(commandLine, " &"):
		p.startDevServer(command.arguments[1 : len(command.arguments)-1])
		p.expectDevOutput(command.expectedOutput)
	case strings.HasPrefix(commandLine, "cloche "):
		ctx, cancel := context.WithTimeout(context.Background(), manualOutputTimeout)
		defer cancel()
		p.expectResult(newCommand(ctx, p.dir, command.arguments[1:]...), command)
	case commandLine == "curl "+manualServerURL:
		Expect(p.fetchFromDevServer()).To(Equal(command.expectedOutput))
	default:
		Fail("unsupported command in the manual: " + commandLine)
	}
}

// runGoCommand runs "go run" from programsBinary, which buildManualPrograms returned, and any other command with the go tool.
func (p *manualProject) runGoCommand(command shellCommand, programsBinary string) {
	GinkgoHelper()
	if command.arguments[1] == "run" {
		process := exec.Command(programsBinary, formatProgramKey(p.page, command.arguments[2]))
		process.Dir = p.dir
		p.expectResult(process, command)
		return
	}
	initGoWorkspace(p.dir)
	p.expectResult(newGoCommand(p.dir, command.arguments[1:]...), command)
}

func (p *manualProject) expectResult(process *exec.Cmd, command shellCommand) {
	GinkgoHelper()
	output, err := process.CombinedOutput()
	Expect(process.ProcessState).NotTo(BeNil(), "%v", err)
	Expect(p.normalizeOutput(string(output))).To(Equal(p.normalizeOutput(command.expectedOutput)), "%v printed:\n%s", command.arguments, output)
	Expect(process.ProcessState.ExitCode()).To(Equal(command.expectedExit), "exit code of %v", command.arguments)
}

// normalizeOutput removes what differs between runs: durations, the project directory and the port.
func (p *manualProject) normalizeOutput(output string) string {
	output = strings.ReplaceAll(output, p.dir, manualProjectDir)
	output = loopbackURLPattern.ReplaceAllString(output, manualServerURL)
	output = durationPattern.ReplaceAllString(output, " <duration>")
	return strings.TrimSpace(trailingSpacePattern.ReplaceAllString(output, ""))
}

// startDevServer starts cloche with arguments on a free port, until the spec ends.
func (p *manualProject) startDevServer(arguments []string) {
	GinkgoHelper()
	Expect(p.devOutput).To(BeNil(), "a page may start cloche dev only once")
	p.devOutput = gbytes.NewBuffer()
	ctx, cancel := context.WithCancel(context.Background())
	process := newCommand(ctx, p.dir, arguments...)
	process.Env = append(process.Env, "PORT=0")
	process.Stdout = p.devOutput
	process.Stderr = p.devOutput
	DeferCleanup(func() {
		cancel()
		_ = process.Wait() // The error reports the kill.
	})
	Expect(process.Start()).To(Succeed())
}

// expectDevOutput waits until cloche dev has printed exactly what the page has shown before, followed by expected.
func (p *manualProject) expectDevOutput(expected string) {
	GinkgoHelper()
	Expect(p.devOutput).NotTo(BeNil(), "the block shows output, but no command")
	p.expectedDevOutput += expected
	readOutput := func() string { return p.normalizeOutput(string(p.devOutput.Contents())) }
	Eventually(readOutput, manualOutputTimeout).Should(Equal(p.normalizeOutput(p.expectedDevOutput)), readOutput)
}

func (p *manualProject) fetchFromDevServer() (string, error) {
	response, err := http.Get(string(loopbackURLPattern.Find(p.devOutput.Contents())))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

// buildManualPrograms links every Go program of pages into one binary, because linking dominates the build time.
// It returns the path of the binary, whose argument is the formatProgramKey of the program to run.
func buildManualPrograms(pages []markdownPage) string {
	GinkgoHelper()
	files := tree{}
	var imports, entries strings.Builder
	for _, page := range pages {
		for _, block := range page.blocks {
			if !block.isSource() || path.Base(block.fileName()) != "main.go" {
				continue
			}
			name := fmt.Sprintf("program%d", len(files))
			files[name+"/main.go"] = strings.Replace(block.text, "\npackage main\n", "\npackage "+name+"\n", 1) + "\nfunc Main() { main() }\n"
			fmt.Fprintf(&imports, "import \"app/%s\"\n", name)
			fmt.Fprintf(&entries, "%q: %s.Main,\n", formatProgramKey(page, path.Dir(block.fileName())), name)
		}
	}
	files["main.go"] = fmt.Sprintf("package main\nimport \"os\"\n%s\nvar programs = map[string]func(){\n%s}\nfunc main() { programs[os.Args[1]]() }\n", &imports, &entries)

	dir := files.writeTempDir()
	initGoWorkspace(dir)
	runGoTool(dir, "build", "-buildvcs=false", "-ldflags=-w", "-o", "programs.exe")
	return filepath.Join(dir, "programs.exe")
}

func formatProgramKey(page markdownPage, packageDir string) string {
	return page.path + ":" + path.Clean(packageDir)
}

// initGoWorkspace makes dir a module named app. As a workspace with this repository, it shares the repository's
// dependencies and build cache, and like a user's module it cannot import internal packages.
func initGoWorkspace(dir string) {
	GinkgoHelper()
	repository, err := filepath.Abs(repositoryRoot)
	Expect(err).NotTo(HaveOccurred())
	runGoTool(dir, "mod", "init", "app")
	runGoTool(dir, "work", "init", ".", repository)
}

func newGoCommand(dir string, arguments ...string) *exec.Cmd {
	process := exec.Command("go", arguments...)
	process.Dir = dir
	process.Env = append(process.Environ(), "GOWORK=")
	return process
}

func runGoTool(dir string, arguments ...string) {
	GinkgoHelper()
	output, err := newGoCommand(dir, arguments...).CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "go %v printed:\n%s", arguments, output)
}
