package notes

import "sync"

// generationSize is how many entries a memory holds at the least.
const generationSize = 1 << 14

// memory is a map that forgets its oldest entries. The zero value is ready.
type memory[Key comparable, Value any] struct {
	lock       sync.Mutex
	young, old map[Key]Value
}

func (m *memory[Key, Value]) get(key Key) (Value, bool) {
	m.lock.Lock()
	defer m.lock.Unlock()
	if value, found := m.young[key]; found {
		return value, true
	}
	value, found := m.old[key]
	return value, found
}

func (m *memory[Key, Value]) put(key Key, value Value) {
	m.lock.Lock()
	defer m.lock.Unlock()
	if m.young == nil || len(m.young) >= generationSize {
		m.young, m.old = map[Key]Value{}, m.young
	}
	m.young[key] = value
}

func (m *memory[Key, Value]) forget(key Key) {
	m.lock.Lock()
	defer m.lock.Unlock()
	delete(m.young, key)
	delete(m.old, key)
}
