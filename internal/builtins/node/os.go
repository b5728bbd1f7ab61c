package node

import (
	"cmp"
	"encoding/binary"
	"maps"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/ecma"
)

// systemInfo holds the operating system's description of the machine. Values that the platform does not report are zero.
type systemInfo struct {
	system, release, version, machine string
	totalMemory, freeMemory, uptime   uint64
	loadAverages                      [3]float64
}

// osFunctions lists the functions of node:os. Information about the user comes from the realm's environment. The host name and the
// network interfaces require a network grant.
var osFunctions = []struct {
	name string
	get  func(h *builtins.Host) any
}{
	{"arch", func(*builtins.Host) any { return process.Arch() }},
	{"availableParallelism", func(*builtins.Host) any { return runtime.NumCPU() }},
	{"cpus", listCPUs},
	{"endianness", func(*builtins.Host) any { return []string{"BE", "LE"}[binary.NativeEndian.Uint16([]byte{1, 0})&1] }},
	{"freemem", func(*builtins.Host) any { return getSystemInfo().freeMemory }},
	{"getPriority", func(h *builtins.Host) any { panic(errs.Unsupported(h.VM, "os.getPriority")) }},
	{"homedir", func(h *builtins.Host) any { return getHomeDirectory(h) }},
	{"hostname", getHostname},
	{"loadavg", func(h *builtins.Host) any { return ecma.NewArray(h.Runtime, new(getSystemInfo().loadAverages)[:]) }},
	{"machine", func(*builtins.Host) any { return getSystemInfo().machine }},
	{"networkInterfaces", listNetworkInterfaces},
	{"platform", func(*builtins.Host) any { return process.Platform() }},
	{"release", func(*builtins.Host) any { return getSystemInfo().release }},
	{"setPriority", func(h *builtins.Host) any { panic(errs.Unsupported(h.VM, "os.setPriority")) }},
	{"tmpdir", func(h *builtins.Host) any {
		return filepath.Clean(cmp.Or(lookupFirstVariable(h, "TMPDIR", "TMP", "TEMP"), "/tmp"))
	}},
	{"totalmem", func(*builtins.Host) any { return getSystemInfo().totalMemory }},
	{"type", func(*builtins.Host) any { return getSystemInfo().system }},
	{"uptime", func(*builtins.Host) any { return getSystemInfo().uptime }},
	{"userInfo", func(h *builtins.Host) any {
		name := cmp.Or(lookupFirstVariable(h, "USER", "LOGNAME", "USERNAME"), filepath.Base(getHomeDirectory(h)))
		return h.NewRecord("uid", os.Getuid(), "gid", os.Getgid(), "username", name, "homedir", getHomeDirectory(h), "shell", lookupFirstVariable(h, "SHELL"))
	}},
	{"version", func(*builtins.Host) any { return getSystemInfo().version }},
}

func loadOS(h *builtins.Host) goja.Value {
	exports := h.NewRecord("EOL", "\n", "devNull", os.DevNull)
	if runtime.GOOS == "windows" {
		ecma.Define(exports, "EOL", h.ToValue("\r\n"))
	}
	for _, query := range osFunctions {
		h.DefineMethod(exports, query.name, 0, func(goja.FunctionCall) goja.Value { return h.ToValue(query.get(h)) })
	}
	h.DefineLazy(exports, "constants", true, func() goja.Value { return newOSConstants(h) })
	return exports
}

// lookupFirstVariable returns the first non-empty environment variable among names.
func lookupFirstVariable(h *builtins.Host, names ...string) string {
	for _, name := range names {
		if value, _ := process.LookupEnv(h, name); value != "" {
			return value
		}
	}
	return ""
}

func getHomeDirectory(h *builtins.Host) string {
	return cmp.Or(lookupFirstVariable(h, "HOME", "USERPROFILE"), string(filepath.Separator))
}

func listCPUs(h *builtins.Host) any {
	list := make([]goja.Value, runtime.NumCPU())
	for i := range list {
		list[i] = h.NewRecord("model", "unknown", "speed", 0, "times", h.NewRecord("user", 0, "nice", 0, "sys", 0, "idle", 0, "irq", 0))
	}
	return ecma.NewArray(h.Runtime, list)
}

func hasNetworkAccess(h *builtins.Host) bool { return h.AllowHost != nil && h.AllowHost("0.0.0.0", 0) }

func getHostname(h *builtins.Host) any {
	if name, err := os.Hostname(); err == nil && hasNetworkAccess(h) {
		return name
	}
	return "localhost"
}

func listNetworkInterfaces(h *builtins.Host) any {
	result := h.NewObject()
	if !hasNetworkAccess(h) {
		return result
	}
	adapters, err := net.Interfaces()
	if err != nil {
		panic(errs.NewSystemError(h.VM, err, "uv_interface_addresses"))
	}
	for _, adapter := range adapters {
		var entries []goja.Value
		// Addrs fails for an adapter that has just been removed, which then has no addresses.
		addresses, _ := adapter.Addrs()
		for _, address := range addresses {
			if network, ok := address.(*net.IPNet); ok && adapter.Flags&net.FlagUp != 0 {
				family := "IPv4"
				if network.IP.To4() == nil {
					family = "IPv6"
				}
				entries = append(entries, h.NewRecord("address", network.IP.String(), "netmask", net.IP(network.Mask).String(), "family", family,
					"mac", cmp.Or(adapter.HardwareAddr.String(), "00:00:00:00:00:00"), "internal", network.IP.IsLoopback(), "cidr", network.String()))
			}
		}
		if entries != nil {
			ecma.Define(result, adapter.Name, ecma.NewArray(h.Runtime, entries))
		}
	}
	return result
}

func newOSConstants(h *builtins.Host) goja.Value {
	errnos := h.CreateObject(nil)
	signals := h.CreateObject(nil)
	for _, errno := range errs.Errnos {
		ecma.Define(errnos, errno.Code, h.ToValue(int(errno.Number)))
	}
	signalNumbers := process.Signals()
	for _, name := range slices.SortedFunc(maps.Keys(signalNumbers), func(a, b string) int { return cmp.Compare(signalNumbers[a], signalNumbers[b]) }) {
		ecma.Define(signals, name, h.ToValue(int(signalNumbers[name])))
	}
	return h.NewRecord("errno", errnos, "signals", signals, "priority", h.NewRecord("PRIORITY_LOW", 19, "PRIORITY_BELOW_NORMAL", 10,
		"PRIORITY_NORMAL", 0, "PRIORITY_ABOVE_NORMAL", -7, "PRIORITY_HIGH", -14, "PRIORITY_HIGHEST", -20))
}

// loadConstants returns the exports of node:constants, a legacy module that merges os.constants and fs.constants.
func loadConstants(h *builtins.Host) goja.Value {
	osConstants := ecma.Get(h.Require("os"), "constants")
	return h.Invoke(h.Intrinsic("Object"), "assign", h.NewObject(),
		ecma.Get(osConstants, "errno"), ecma.Get(osConstants, "priority"), ecma.Get(osConstants, "signals"), ecma.Get(h.Require("fs"), "constants"))
}
