package node

import (
	"fmt"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/process"
)

func getConsoleLabel(call goja.FunctionCall) string {
	if goja.IsUndefined(call.Argument(0)) {
		return "default"
	}
	return call.Argument(0).ToString().String()
}

func (c *console) count(call goja.FunctionCall) {
	if c.counts == nil {
		c.counts = map[string]int{}
	}
	label := getConsoleLabel(call)
	c.counts[label]++
	c.Invoke(c.self, "log", c.ToValue(fmt.Sprintf("%s: %d", label, c.counts[label])))
}

func (c *console) countReset(call goja.FunctionCall) {
	label := getConsoleLabel(call)
	if c.counts[label] == 0 {
		process.EmitWarning(c.Host, "", "", "Count for '"+label+"' does not exist")
	}
	delete(c.counts, label)
}

func (c *console) time(call goja.FunctionCall) {
	if c.timers == nil {
		c.timers = map[string]time.Time{}
	}
	label := getConsoleLabel(call)
	if _, running := c.timers[label]; running {
		process.EmitWarning(c.Host, "", "", "Label '"+label+"' already exists for console.time()")
		return
	}
	c.timers[label] = c.Clock.Now()
}

func (c *console) timeLog(call goja.FunctionCall) {
	c.logElapsed("timeLog", getConsoleLabel(call), builtins.CloneArguments(call, 1))
}

func (c *console) timeEnd(call goja.FunctionCall) {
	label := getConsoleLabel(call)
	c.logElapsed("timeEnd", label, nil)
	delete(c.timers, label)
}

func (c *console) logElapsed(method, label string, data []goja.Value) {
	start, running := c.timers[label]
	if !running {
		process.EmitWarning(c.Host, "", "", "No such label '"+label+"' for console."+method+"()")
		return
	}
	c.Invoke(c.self, "log", append([]goja.Value{c.ToValue("%s: %s"), c.ToValue(label), c.ToValue(formatDuration(c.Clock.Since(start)))}, data...)...)
}

func formatDuration(elapsed time.Duration) string {
	minutes := int(elapsed.Minutes())
	seconds := (elapsed % time.Minute).Seconds()
	switch {
	case elapsed >= time.Hour:
		return fmt.Sprintf("%d:%02d:%06.3f (h:mm:ss.mmm)", minutes/60, minutes%60, seconds)
	case elapsed >= time.Minute:
		return fmt.Sprintf("%d:%06.3f (m:ss.mmm)", minutes, seconds)
	case elapsed >= time.Second:
		return fmt.Sprintf("%.3fs", seconds)
	}
	return fmt.Sprintf("%gms", float64(elapsed.Microseconds())/1000)
}
