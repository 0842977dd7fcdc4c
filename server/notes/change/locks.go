package change

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// lockSet names locks, and says for each whether it is held exclusively.
type lockSet map[string]bool

// locksFor shares the lock of every ancestor, so that nothing is written below a document that is being moved or removed.
func locksFor(needs []Need) lockSet {
	set := lockSet{}
	for _, need := range needs {
		for id := range strings.FieldsFuncSeq(strings.TrimSuffix(need.At.Path, ".sy"), func(r rune) bool { return r == '/' }) {
			set[id] = set[id] || id == need.At.DocumentID() && need.Use != Stays && need.Use != Appends
		}
		if need.Lock != "" {
			set[need.Lock] = true
		}
	}
	return set
}

// add reports whether the set has grown.
func (s lockSet) add(more lockSet) (grown bool) {
	for name, exclusive := range more {
		if held, has := s[name]; !has || exclusive && !held {
			s[name], grown = exclusive, true
		}
	}
	return grown
}

// namedLocks has a read-write lock for each name that is in use. The zero value is ready.
type namedLocks struct {
	lock  sync.Mutex
	inUse map[string]*namedLock
}

type namedLock struct {
	sync.RWMutex
	users int
}

// take waits for every lock, in one fixed order so that two writers cannot deadlock.
func (n *namedLocks) take(set lockSet) (release func()) {
	names := slices.Sorted(maps.Keys(set))
	locks := make([]sync.Locker, len(names))
	n.lock.Lock()
	if n.inUse == nil {
		n.inUse = map[string]*namedLock{}
	}
	for i, name := range names {
		if n.inUse[name] == nil {
			n.inUse[name] = &namedLock{}
		}
		n.inUse[name].users++
		if locks[i] = n.inUse[name]; !set[name] {
			locks[i] = n.inUse[name].RLocker()
		}
	}
	n.lock.Unlock()
	for _, lock := range locks {
		lock.Lock()
	}
	return func() {
		n.lock.Lock()
		defer n.lock.Unlock()
		for i, name := range names {
			locks[i].Unlock()
			if n.inUse[name].users--; n.inUse[name].users == 0 {
				delete(n.inUse, name)
			}
		}
	}
}

// takeOne waits for one lock, exclusively.
func (n *namedLocks) takeOne(name string) (release func()) { return n.take(lockSet{name: true}) }

// users counts those who hold or await a lock.
func (n *namedLocks) users(name string) int {
	n.lock.Lock()
	defer n.lock.Unlock()
	if lock := n.inUse[name]; lock != nil {
		return lock.users
	}
	return 0
}
