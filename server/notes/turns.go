package notes

import "sync"

// Turns makes writes that share a key wait for each other. The zero value is ready.
type Turns struct {
	lock    sync.Mutex
	waiting map[string]*turn
}

type turn struct {
	sync.Mutex
	holders int
}

// PathKey is the key under which creates at one title path take turns. A document's key is its id.
func PathKey(notebookID, titlePath string) string { return notebookID + ":" + titlePath }

// Take waits for every key, in one fixed order so that two writers cannot deadlock.
func (t *Turns) Take(keys ...string) (release func()) {
	keys = distinct(keys)
	turns := make([]*turn, len(keys))
	t.lock.Lock()
	if t.waiting == nil {
		t.waiting = map[string]*turn{}
	}
	for i, key := range keys {
		if t.waiting[key] == nil {
			t.waiting[key] = &turn{}
		}
		turns[i] = t.waiting[key]
		turns[i].holders++
	}
	t.lock.Unlock()
	for _, one := range turns {
		one.Lock()
	}
	return func() {
		t.lock.Lock()
		defer t.lock.Unlock()
		for i, one := range turns {
			one.Unlock()
			if one.holders--; one.holders == 0 {
				delete(t.waiting, keys[i])
			}
		}
	}
}
