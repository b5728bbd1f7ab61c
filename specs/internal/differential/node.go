package differential

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

// Node is a Node process that runs programs one after another.
type Node struct {
	directory string
	command   *exec.Cmd
	requests  io.WriteCloser
	responses *json.Decoder
}

// StartNode starts the node on PATH. The result must be closed.
func StartNode() (*Node, error) {
	directory, err := os.MkdirTemp("", "differential")
	if err != nil {
		return nil, err
	}
	// V8's optimization of default constructors skips the iteration of super(...values), which the standard requires.
	command := exec.Command("node", "--no-warnings", "--no-omit-default-ctors", filepath.Join(directory, "js", "server.mjs"))
	node := &Node{directory: directory, command: command}
	if err := node.start(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(directory))
	}
	return node, nil
}

func (n *Node) start() error {
	err := os.CopyFS(n.directory, scripts)
	if err != nil {
		return err
	}
	n.requests, err = n.command.StdinPipe()
	if err != nil {
		return err
	}
	output, err := n.command.StdoutPipe()
	if err != nil {
		return err
	}
	n.responses = json.NewDecoder(output)
	n.command.Stderr = os.Stderr
	return n.command.Start()
}

// Run runs a program and returns its log.
func (n *Node) Run(program Program) (log string, err error) {
	err = json.NewEncoder(n.requests).Encode(map[string]string{"name": program.Name, "source": program.Source()})
	if err == nil {
		err = n.responses.Decode(&log)
	}
	if err != nil {
		return "", fmt.Errorf("running %s in Node: %w", program.Name, err)
	}
	return log, nil
}

// Close ends the process and removes its files.
func (n *Node) Close() error {
	return errors.Join(n.requests.Close(), n.command.Wait(), os.RemoveAll(n.directory))
}
