package node

import (
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/loop"
)

// timerClass is the name of a timer's JavaScript class.
type timerClass string

const (
	timeoutClass   timerClass = "Timeout"
	immediateClass timerClass = "Immediate"
)

// timer is the Go state of a Timeout or Immediate, stored in timerSlot.
type timer struct {
	host      *builtins.Host
	class     timerClass
	object    *goja.Object
	handle    *loop.Handle
	callback  goja.Value
	arguments []goja.Value
	delay     time.Duration
	// id is assigned when the timer is first converted to a number.
	id                            int64
	repeat, unreferenced, cleared bool
}

var timerSlot ecma.Slot[timer]

// timerRegistry holds a realm's timer IDs.
type timerRegistry struct {
	prototypes map[timerClass]*goja.Object
	byID       map[int64]*timer
	lastID     int64
	// timerCount is the number of timers created so far.
	timerCount int64
}

var timerRegistrySlot = engine.NewRealmSlot[*timerRegistry]()

func getTimerRegistry(h *builtins.Host) *timerRegistry {
	return timerRegistrySlot.GetOrCreate(h.VM, func() *timerRegistry {
		return &timerRegistry{prototypes: map[timerClass]*goja.Object{}, byID: map[int64]*timer{}}
	})
}

func getTimerPrototype(h *builtins.Host, class timerClass) *goja.Object {
	prototypes := getTimerRegistry(h).prototypes
	if prototypes[class] == nil {
		prototypes[class] = newTimerPrototype(h, class)
	}
	return prototypes[class]
}

func newTimer(h *builtins.Host, class timerClass, callback goja.Value, arguments []goja.Value) *timer {
	t := &timer{host: h, class: class, callback: errs.ValidateFunction(h.VM, callback, "callback"), arguments: arguments}
	t.object = h.CreateObject(getTimerPrototype(h, class))
	timerSlot.Set(t.object, t)
	// Node's timers have an enumerable async id, so a timer is deeply equal only to itself.
	timers := getTimerRegistry(h)
	timers.timerCount++
	ecma.Define(t.object, "_asyncId", h.ToValue(timers.timerCount))
	return t
}

// findTimer returns the timer for an ID, a timer object, or a proxy of one, such as reactive stores create. It returns nil for any
// other value.
func findTimer(h *builtins.Host, value goja.Value) *timer {
	if goja.IsNumber(value) || goja.IsString(value) {
		return getTimerRegistry(h).byID[value.ToInteger()]
	}
	object, _ := value.(*goja.Object)
	return timerSlot.Get(ecma.UnwrapProxies(object))
}

func (t *timer) start() {
	if t.class == immediateClass {
		t.handle = t.host.Loop.SetImmediate(t.fire)
	} else {
		t.handle = t.host.Loop.SetTimer(t.delay, t.repeat, t.fire)
	}
	t.handle.SetRef(!t.unreferenced)
	t.registerID()
}

// registerID adds the timer to the registry until its handle is closed.
func (t *timer) registerID() {
	if t.id == 0 || t.handle.IsClosed() {
		return
	}
	byID := getTimerRegistry(t.host).byID
	byID[t.id] = t
	t.handle.OnClose(func() { delete(byID, t.id) })
}

func (t *timer) fire() { t.host.Call(t.callback, t.object, t.arguments...) }

func (t *timer) clear() {
	t.handle.Close()
	t.cleared = true
	t.callback = nil
	t.arguments = nil
}

func (t *timer) refresh() {
	if !t.handle.IsClosed() {
		t.handle.Refresh()
	} else if !t.cleared {
		t.start()
	}
}

func (t *timer) setRef(referenced bool) {
	t.unreferenced = !referenced
	t.handle.SetRef(referenced)
}

func (t *timer) getID() any {
	if t.id == 0 {
		getTimerRegistry(t.host).lastID++
		t.id = getTimerRegistry(t.host).lastID
		t.registerID()
	}
	return t.id
}

func newTimerPrototype(h *builtins.Host, class timerClass) *goja.Object {
	constructor := errs.NewUnsupportedFunction(h.VM, "timers."+string(class))
	prototype := constructor.Get("prototype").(*goja.Object)
	bind := func(name string, body func(*timer) any) *goja.Object {
		return h.NewFunction(name, 0, func(call goja.FunctionCall) goja.Value {
			t := findTimer(h, call.This)
			if t == nil {
				panic(errs.NewCoded(h.VM, "TypeError", "ERR_INVALID_THIS", `Value of "this" must be of type %s`, class))
			}
			return h.ToValue(body(t))
		})
	}
	bindChainable := func(name string, action func(*timer)) *goja.Object {
		return bind(name, func(t *timer) any {
			action(t)
			return t.object
		})
	}
	ecma.DefineHidden(prototype, "ref", bindChainable("ref", func(t *timer) { t.setRef(true) }))
	ecma.DefineHidden(prototype, "unref", bindChainable("unref", func(t *timer) { t.setRef(false) }))
	ecma.DefineHidden(prototype, "hasRef", bind("hasRef", func(t *timer) any { return !t.unreferenced && (class == timeoutClass || !t.handle.IsClosed()) }))
	destroyed := bind("_destroyed", func(t *timer) any { return t.handle.IsClosed() })
	ecma.Must(prototype.DefineAccessorProperty("_destroyed", destroyed, nil, goja.FLAG_TRUE, goja.FLAG_FALSE))
	closer := bindChainable("close", (*timer).clear)
	if dispose, ok := h.Intrinsic("Symbol").Get("dispose").(*goja.Symbol); ok {
		ecma.Must(prototype.SetSymbol(dispose, closer))
	}
	if class == timeoutClass {
		ecma.DefineHidden(prototype, "close", closer)
		ecma.DefineHidden(prototype, "refresh", bindChainable("refresh", (*timer).refresh))
		ecma.Must(prototype.SetSymbol(goja.SymToPrimitive, bind("[Symbol.toPrimitive]", (*timer).getID)))
	}
	return prototype
}
