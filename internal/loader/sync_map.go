package loader

import (
	"maps"
	"sync"
)

// syncMap is a typed concurrent map for read-mostly use. Unlike sync.Map, it does not allocate to look up a struct key.
type syncMap[K comparable, V any] struct {
	mutex  sync.RWMutex
	values map[K]V
}

func (m *syncMap[K, V]) get(key K) (V, bool) {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	value, ok := m.values[key]
	return value, ok
}

func (m *syncMap[K, V]) set(key K, value V) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.values == nil {
		m.values = map[K]V{}
	}
	m.values[key] = value
}

func (m *syncMap[K, V]) delete(key K) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	delete(m.values, key)
}

func (m *syncMap[K, V]) deleteFunc(shouldDelete func(K, V) bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	maps.DeleteFunc(m.values, shouldDelete)
}

func (m *syncMap[K, V]) clear() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.values = nil
}
