package realms

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins/inspect"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/jestcompat/internal/result"
	"github.com/cloche/cloche/sandbox"
)

const (
	// maxTextSize limits the bytes of a message or diff.
	maxTextSize = 64 << 10
	// maxCauses limits both the depth of an error's causes and their number at each level.
	maxCauses = 5
	maxFrames = 12
	// describeTimeout limits the getters of a thrown value that DescribeError calls.
	describeTimeout = time.Second
)

// DescribeThrown converts a thrown value to a failure. It must be called inside the VM. A getter of the value that throws is ignored.
func DescribeThrown(realm *sandbox.Realm, thrown goja.Value) result.Failure {
	vm := extension.For(realm).Host().VM
	failure := describeValue(vm, thrown, 0)
	if load := extension.For(realm).Loader().Host().FindFailure(thrown); load != nil {
		failure.Phase = string(load.Phase)
		failure.ImportChain = load.ImportChain()
		if load.Position.File != "" {
			failure.Position = load.Position
			failure.CodeFrame = load.CodeFrame
		}
	}
	return failure
}

// describeValue converts thrown and its causes. depth is the number of errors above it in the chain of causes.
func describeValue(vm *engine.VM, thrown goja.Value, depth int) (failure result.Failure) {
	failure.Message = "thrown: " + vm.Describe(thrown)
	vm.Catch(func() {
		if ecma.KindOf(thrown) != ecma.KindError && !goja.IsString(ecma.Get(thrown, "stack")) {
			failure.Message = "thrown: " + inspect.FormatValue(vm, thrown)
			return
		}
		failure.Message = vm.Describe(thrown)
		if message := ecma.Get(thrown, "message").String(); !strings.Contains(failure.Message, message) && ecma.KindOf(thrown) != ecma.KindError {
			failure.Message = message
		}
		AttachFrames(vm, &failure, vm.Stacks.ParseFrames(thrown))
		var causes []goja.Value
		if cause := ecma.Get(thrown, "cause"); !goja.IsUndefined(cause) {
			causes = append(causes, cause)
		}
		if aggregated := ecma.Get(thrown, "errors"); ecma.Get(thrown, "name").String() == "AggregateError" && !ecma.IsNullish(aggregated) {
			causes = append(causes, vm.CollectIterable(aggregated)...)
		}
		for _, cause := range causes[:min(len(causes), maxCauses-depth)] {
			failure.Causes = append(failure.Causes, describeValue(vm, cause, depth+1))
		}
	})
	failure.Message = TruncateText(failure.Message)
	return failure
}

// DescribeError converts an error of [engine.Executor.Enter] to a failure. It must be called outside the VM.
func DescribeError(realm *sandbox.Realm, err error) result.Failure {
	vm := extension.For(realm).Host().VM
	failure := result.Failure{Message: "Error: " + err.Error()}
	if aborted, ok := errors.AsType[*engine.Aborted](err); ok {
		failure.Message = "Error: " + aborted.Cause.Error()
		AttachFrames(vm, &failure, aborted.Frames)
	} else if panicked, ok := errors.AsType[*engine.Panic](err); ok {
		failure.Message += "\n" + TruncateText(panicked.GoStack)
	} else if thrown, ok := errors.AsType[*engine.Thrown](err); ok {
		ctx, cancel := context.WithTimeout(context.Background(), describeTimeout)
		defer cancel()
		// If this fails too, failure keeps the message of err.
		_ = vm.Executor.Enter(ctx, func() { failure = DescribeThrown(realm, thrown.Value) })
	}
	return failure
}

// AttachFrames sets the stack of failure, and takes its position and code frame from the first of frames that is in the project's own code.
func AttachFrames(vm *engine.VM, failure *result.Failure, frames []engine.Frame) {
	failure.Frames = frames[:min(len(frames), maxFrames)]
	index := slices.IndexFunc(frames, func(frame engine.Frame) bool {
		return filepath.IsAbs(frame.File) && !fileurl.InPackage(frame.File)
	})
	if index >= 0 {
		failure.Position = frames[index].Position
		failure.CodeFrame = vm.Sources.CodeFrame(failure.Position)
	}
}

// TruncateText replaces the middle of text by a note if it is longer than maxTextSize.
func TruncateText(text string) string {
	if len(text) <= maxTextSize {
		return text
	}
	truncated := fmt.Sprintf("%s\n... %d bytes are not shown ...\n%s", text[:maxTextSize/2], len(text)-maxTextSize, text[len(text)-maxTextSize/2:])
	return strings.ToValidUTF8(truncated, "")
}
