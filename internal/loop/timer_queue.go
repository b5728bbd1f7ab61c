package loop

import (
	"container/heap"
	"iter"
	"slices"
)

// QueuedTimer is a pointer to a struct that embeds a [QueueIndex].
type QueuedTimer[T any] interface {
	// Before reports whether the timer precedes other. The result must not change while either is queued.
	Before(other T) bool
	queueIndex() *QueueIndex
}

// QueueIndex locates a timer in its [TimerQueue]. The zero value means that it is not queued.
type QueueIndex struct{ indexPlusOne int }

func (i *QueueIndex) queueIndex() *QueueIndex { return i }

// TimerQueue is a priority queue from which any timer can be removed. Real and fake timers both use it. The zero value is empty.
type TimerQueue[T QueuedTimer[T]] struct{ timers timerHeap[T] }

// Len returns the number of timers.
func (q *TimerQueue[T]) Len() int { return len(q.timers) }

// First returns the timer that precedes all others. The queue must not be empty.
func (q *TimerQueue[T]) First() T { return q.timers[0] }

// All yields the timers in an unspecified order.
func (q *TimerQueue[T]) All() iter.Seq[T] { return slices.Values(q.timers) }

// Add adds timer, which must not be queued.
func (q *TimerQueue[T]) Add(timer T) { heap.Push(&q.timers, timer) }

// Remove removes timer. It does nothing if timer is not queued.
func (q *TimerQueue[T]) Remove(timer T) {
	if index := timer.queueIndex().indexPlusOne - 1; index >= 0 {
		heap.Remove(&q.timers, index)
	}
}

// Clear removes every timer.
func (q *TimerQueue[T]) Clear() {
	for len(q.timers) > 0 {
		q.timers.Pop()
	}
}

// timerHeap is the [heap.Interface] of a queue.
type timerHeap[T QueuedTimer[T]] []T

func (h timerHeap[T]) Len() int           { return len(h) }
func (h timerHeap[T]) Less(i, j int) bool { return h[i].Before(h[j]) }

func (h timerHeap[T]) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].queueIndex().indexPlusOne = i + 1
	h[j].queueIndex().indexPlusOne = j + 1
}

func (h *timerHeap[T]) Push(timer any) {
	*h = append(*h, timer.(T))
	timer.(T).queueIndex().indexPlusOne = len(*h)
}

func (h *timerHeap[T]) Pop() any {
	last := len(*h) - 1
	timer := (*h)[last]
	timer.queueIndex().indexPlusOne = 0
	*h = slices.Delete(*h, last, last+1)
	return timer
}
