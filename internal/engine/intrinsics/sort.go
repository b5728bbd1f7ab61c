package intrinsics

import (
	"slices"
	"strconv"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// minSortedLength is the length below which V8 accesses no element, so that sorting such a frozen array does not throw.
const minSortedLength = 2

// sortArray sorts with a comparator as V8 does, by Timsort. Every stable sort has the same result for a
// consistent comparator, but tests count its calls, and depend on the results of inconsistent comparators.
func sortArray(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	comparator := call.Argument(0)
	r.checkLength(call.This)
	kind := ecma.KindOf(call.This)
	isDefaultOrder := goja.IsUndefined(comparator)
	switch {
	case !isDefaultOrder && !ecma.IsCallable(comparator):
		return original(call)
	case kind == ecma.KindProxy:
		return sortProxy(r, original, call)
	case kind == ecma.KindArray && getArrayLength(call.This) < minSortedLength:
		return call.This
	case kind != ecma.KindArray || isDefaultOrder:
		return original(call)
	}
	items := slices.Clone(readElements(call.This))
	length := len(items)
	items = slices.DeleteFunc(items, func(item goja.Value) bool { return item == nil })
	elementCount := len(items)
	items = slices.DeleteFunc(items, goja.IsUndefined)
	arguments := make([]goja.Value, 2)
	timsort(items, func(a, b goja.Value) bool {
		arguments[0], arguments[1] = a, b
		return r.Call(comparator, nil, arguments...).ToFloat() < 0
	})
	for len(items) < elementCount {
		items = append(items, goja.Undefined())
	}
	// The comparator may have changed the array.
	if array, ok := asPlainArray(call.This); ok && len(array.elements()) == elementCount && !slices.Contains(array.elements(), nil) {
		copy(array.elements(), items)
	} else {
		writeElements(call.This.(*goja.Object), items, length)
	}
	return call.This
}

// sortProxy sorts a copy of the receiver and writes it back, so that a reactive array or a draft sees V8's traps and comparisons.
func sortProxy(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	proxy := call.This.(*goja.Object)
	length := ecma.Get(proxy, "length").ToInteger()
	if length < minSortedLength {
		return proxy
	}
	r.checkArrayLength(length)
	var items []goja.Value
	for index := range length {
		key := strconv.FormatInt(index, 10)
		if r.HasProperty(proxy, r.ToValue(key)) {
			items = append(items, ecma.Get(proxy, key))
		}
	}
	call.This = ecma.NewArray(r.Runtime, items)
	writeElements(proxy, readElements(sortArray(r, original, call)), int(length))
	return proxy
}

// writeElements assigns items to the first indexes of list, and deletes the others below length.
func writeElements(list *goja.Object, items []goja.Value, length int) {
	for index, item := range items {
		ecma.Must(list.Set(strconv.Itoa(index), item))
	}
	for index := len(items); index < length; index++ {
		ecma.Must(list.Delete(strconv.Itoa(index)))
	}
}

func sortArrayCopy(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	r.checkLength(call.This)
	if ecma.KindOf(call.This) != ecma.KindArray || !ecma.IsCallable(call.Argument(0)) {
		return original(call)
	}
	elements := slices.Clone(readElements(call.This))
	for i, element := range elements {
		if element == nil {
			elements[i] = goja.Undefined()
		}
	}
	return sortArray(r, original, goja.FunctionCall{This: ecma.NewArray(r.Runtime, elements), Arguments: call.Arguments})
}

// sorter implements Timsort, as described in https://github.com/python/cpython/blob/v3.7.0/Objects/listsort.txt.
type sorter struct {
	less func(a, b goja.Value) bool
	// runs are the sorted ranges that have not been merged, from left to right.
	runs [][]goja.Value
	// minGallop is the number of consecutive items from one run after which a merge switches to galloping.
	minGallop int
}

const (
	initialMinGallop = 7
	// V8 does not look for runs in shorter lists.
	minLengthForRuns = 8
)

func timsort(items []goja.Value, less func(a, b goja.Value) bool) {
	s := &sorter{less: less, minGallop: initialMinGallop}
	if len(items) < minLengthForRuns {
		s.insertionSort(items, 1)
		return
	}
	minRun := len(items)
	odd := 0
	for ; minRun >= 64; minRun >>= 1 {
		odd |= minRun & 1
	}
	for len(items) > 0 {
		sorted := s.countRun(items)
		run := items[:max(sorted, min(minRun+odd, len(items)))]
		s.insertionSort(run, sorted)
		s.runs = append(s.runs, run)
		items = items[len(run):]
		s.collapseRuns(false)
	}
	s.collapseRuns(true)
}

// countRun returns the length of the leading run, which it reverses if it descends.
func (s *sorter) countRun(items []goja.Value) int {
	if len(items) < 2 {
		return len(items)
	}
	length := 2
	descending := s.less(items[1], items[0])
	for length < len(items) && s.less(items[length], items[length-1]) == descending {
		length++
	}
	if descending {
		slices.Reverse(items[:length])
	}
	return length
}

// insertionSort sorts items by binary insertion. The first sorted items are already in order.
func (s *sorter) insertionSort(items []goja.Value, sorted int) {
	for ; sorted < len(items); sorted++ {
		pivot := items[sorted]
		index := binarySearch(0, sorted, func(i int) bool { return !s.less(pivot, items[i]) })
		copy(items[index+1:], items[index:sorted])
		items[index] = pivot
	}
}

// binarySearch returns the first index in [low, high) for which before is false, or high.
func binarySearch(low, high int, before func(int) bool) int {
	for low < high {
		if middle := low + (high-low)/2; before(middle) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// gallopSearch is [binarySearch] over [0, length), which first narrows the range from hint by steps that double.
func gallopSearch(length, hint int, before func(int) bool) int {
	last, step := 0, 1
	if before(hint) {
		for hint+step < length && before(hint+step) {
			last, step = step, 2*step+1
		}
		return binarySearch(hint+last+1, min(hint+step, length), before)
	}
	for step <= hint && !before(hint-step) {
		last, step = step, 2*step+1
	}
	return binarySearch(max(hint-step+1, 0), hint-last, before)
}

// gallopLeft and gallopRight return the insertion index of key in run: before the items equal to it, or after them.
func (s *sorter) gallopLeft(key goja.Value, run []goja.Value, hint int) int {
	return gallopSearch(len(run), hint, func(i int) bool { return s.less(run[i], key) })
}

func (s *sorter) gallopRight(key goja.Value, run []goja.Value, hint int) int {
	return gallopSearch(len(run), hint, func(i int) bool { return !s.less(key, run[i]) })
}

// collapseRuns merges until each run is longer than the next two together, or, if all is set, until one run remains.
func (s *sorter) collapseRuns(all bool) {
	balanced := func(n int) bool { return n < 2 || len(s.runs[n-2]) > len(s.runs[n-1])+len(s.runs[n]) }
	for len(s.runs) > 1 {
		n := len(s.runs) - 2
		if all || !balanced(n+1) || !balanced(n) {
			if n > 0 && len(s.runs[n-1]) < len(s.runs[n+1]) {
				n--
			}
		} else if len(s.runs[n]) > len(s.runs[n+1]) {
			return
		}
		a, b := s.runs[n], s.runs[n+1]
		s.runs = slices.Replace(s.runs, n, n+2, a[:len(a)+len(b)])
		s.mergeRuns(a, b)
	}
}

// mergeRuns merges adjacent runs. It skips the start of a and the end of b that are already in order.
func (s *sorter) mergeRuns(a, b []goja.Value) {
	a = a[s.gallopRight(b[0], a, 0):]
	if len(a) == 0 {
		return
	}
	b = b[:s.gallopLeft(a[len(a)-1], b, len(b)-1)]
	if len(b) == 0 {
		return
	}
	whole := a[:len(a)+len(b)]
	if len(a) <= len(b) {
		copy(whole, s.interleaveRuns(a, b, false))
		return
	}
	// A merge from the right is a merge of the reversed runs from the left.
	slices.Reverse(whole)
	copy(whole, s.interleaveRuns(whole[:len(b)], whole[len(b):], true))
	slices.Reverse(whole)
}

// interleaveRuns merges two runs. The first item of trailing must be the first of the result, and the last of leading its last.
func (s *sorter) interleaveRuns(leading, trailing []goja.Value, isReversed bool) []goja.Value {
	merged := make([]goja.Value, 0, len(leading)+len(trailing))
	take := func(run *[]goja.Value, count int) (more bool) {
		merged = append(merged, (*run)[:count]...)
		*run = (*run)[count:]
		return len(leading) > 1 && len(trailing) > 0
	}
	// countPreceding counts the items of leading that precede the first of trailing, or the reverse if ofLeading is false.
	countPreceding := func(ofLeading bool) int {
		run, key := trailing, leading[0]
		if ofLeading {
			run, key = leading, trailing[0]
		}
		if !isReversed {
			if ofLeading {
				return s.gallopRight(key, run, 0)
			}
			return s.gallopLeft(key, run, 0)
		}
		last := len(run) - 1
		return len(run) - gallopSearch(len(run), last, func(i int) bool {
			if ofLeading {
				return s.less(run[last-i], key)
			}
			return !s.less(key, run[last-i])
		})
	}
	isTrailingNext := func() bool {
		if isReversed {
			return s.less(leading[0], trailing[0])
		}
		return s.less(trailing[0], leading[0])
	}
	// If isReversed, trailing is the run that was on the left, which is always searched first.
	first, second := &leading, &trailing
	if isReversed {
		first, second = second, first
	}
	for more := take(&trailing, 1); more; {
		for consecutiveCount, previous := 0, false; more && consecutiveCount < s.minGallop; consecutiveCount++ {
			isFar := isTrailingNext()
			if isFar != previous {
				consecutiveCount, previous = 0, isFar
			}
			if isFar {
				more = take(&trailing, 1)
			} else {
				more = take(&leading, 1)
			}
		}
		if !more {
			break
		}
		s.minGallop++
		for isProfitable := true; more && isProfitable; {
			s.minGallop = max(s.minGallop-1, 1)
			a := countPreceding(!isReversed)
			b := 0
			more = take(first, a) && take(second, 1)
			if more {
				b = countPreceding(isReversed)
				more = take(second, b) && take(first, 1)
			}
			isProfitable = a >= initialMinGallop || b >= initialMinGallop
		}
		if more {
			s.minGallop++
		}
	}
	return append(append(merged, trailing...), leading...)
}
